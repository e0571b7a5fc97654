//! Many servers as one: prompts are prefixed, and URIs are left alone.

use std::{collections::HashMap, sync::Arc, time::Duration};

use futures_util::future::join_all;
use serde_json::json;
use standard_tool::Context;
use tokio::time::timeout_at;

use super::{Member, Servers};
use crate::{
    ClientErrorKind,
    client::{
        pages::{self, Kind, PROMPTS, RESOURCES, TEMPLATES},
        source::Source,
    },
    rpc::{
        INVALID_PARAMS, Object, RESOURCE_NOT_FOUND, Raw, Reply, lock,
        protocol::{self, Introduction, Version},
        relay::{Caller, Upstream},
    },
};

/// How long `initialize` waits for the instructions of servers that start quickly.
const INTRODUCTION_PATIENCE: Duration = Duration::from_millis(700);

/// A client hears the capabilities once, so a server that joins late could not add one.
pub(super) fn with_every_capability(mut own: Introduction) -> Introduction {
    let all = json!({
        "tools": {"listChanged": true},
        "prompts": {"listChanged": true},
        "resources": {"listChanged": true, "subscribe": true},
        "completions": {},
        "logging": {},
    });
    own.fields.set("capabilities", &all);
    own
}

pub(super) fn advice(members: &[Member]) -> Option<String> {
    let section = |Member {
                       name,
                       prefix,
                       client,
                       ..
                   }: &Member| {
        Some(format!(
            "# {name} (the tools `{prefix}*`)\n\n{}",
            client.as_ref()?.instructions()?.trim()
        ))
    };
    let sections: Vec<String> = members.iter().filter_map(section).collect();
    (!sections.is_empty()).then(|| sections.join("\n\n"))
}

/// The field by which an entry of this list is asked for.
pub(super) fn key_of(kind: Kind) -> &'static str {
    match kind {
        PROMPTS => "name",
        RESOURCES => "uri",
        _ => "uriTemplate",
    }
}

impl Servers {
    /// Codex shows a model only the first line of the instructions.
    pub(super) async fn introduce_all(&self, own: Introduction) -> Introduction {
        if let Some((opened, _)) = self.audience.opened.get() {
            _ = timeout_at(*opened + INTRODUCTION_PATIENCE, self.settle()).await;
        }
        let members = self.members();
        let names = members.iter().map(|member| {
            let is_down =
                member.is_unusable || member.source().is_some_and(|it| it.failure().is_some());
            format!(
                "{}{}",
                member.name.replace(char::is_control, " "),
                if is_down { " (down)" } else { "" }
            )
        });
        let mut text = format!(
            "The tools of these servers: {}.",
            Vec::from_iter(names).join(", ")
        );
        let failures = members.iter().filter_map(|it| it.source()?.failure());
        // These have the `login` command, which the model can ask its user to run.
        for denial in failures.filter(|it| it.kind() == ClientErrorKind::Denied) {
            text += &format!("\n\n{denial}");
        }
        text.extend(advice(&members).map(|advice| format!("\n\n{advice}")));
        let mut own = with_every_capability(own);
        own.fields.set("instructions", &text);
        own
    }

    pub(super) async fn route(&self, method: &str, mut params: Object, context: &Context) -> Reply {
        let version = Caller::of(context).map_or(Version::NEW, |it| it.hello.version);
        if let Some(kind) = [PROMPTS, RESOURCES, TEMPLATES]
            .into_iter()
            .find(|kind| kind.0 == method)
        {
            return protocol::complete(
                Object::default().with(kind.1, &self.merge(kind).await),
                method,
                version,
            );
        }
        let mut reference = params.object("ref");
        let owner = match method {
            "logging/setLevel" => {
                let sources = self.sources();
                join_all(sources.iter().map(|source| {
                    timeout_at(
                        self.deadline(source),
                        source.forward(method, params.clone(), context),
                    )
                }))
                .await;
                return Reply::empty();
            }
            "prompts/get" => self.prompt_owner(&mut params).await,
            "resources/read" | "resources/subscribe" | "resources/unsubscribe" => {
                self.resource_owner(&params).await
            }
            "completion/complete" if reference.has("uri") => self.resource_owner(&reference).await,
            "completion/complete" => {
                let owner = self.prompt_owner(&mut reference).await;
                params.set("ref", &reference);
                owner
            }
            _ => return Reply::unknown_method(method),
        };
        let source = match owner {
            Ok(source) => source,
            Err(why) => {
                let code = if method.starts_with("resources/") && version.is_older() {
                    RESOURCE_NOT_FOUND
                } else {
                    INVALID_PARAMS
                };
                let data = params
                    .get("uri")
                    .map_or_else(|| json!({}), |uri| json!({"uri": uri}));
                return Reply::error_with(code, why, data);
            }
        };
        if method == "completion/complete"
            && source.current().is_some_and(|link| {
                !link.has("completions") && link.version() > Version("2024-11-05")
            })
        {
            return protocol::complete(
                Object::default().with("completion", &json!({"values": []})),
                method,
                version,
            );
        }
        source.forward(method, params, context).await
    }

    /// Every member's list of a kind. Unless it `is_fresh`, it is the one that was last read.
    pub(super) async fn lists(&self, kind: Kind, is_fresh: bool) -> Vec<(Member, Arc<[Raw]>)> {
        let list = async |member: &Member| {
            let source = member.source()?;
            let known = || lock(&source.state).others.get(&kind).cloned();
            if is_fresh || known().is_none() {
                self.read_list(source, kind).await;
            }
            Some((member.clone(), known()?))
        };
        join_all(self.members().iter().map(list))
            .await
            .into_iter()
            .flatten()
            .collect()
    }

    async fn read_list(&self, source: &Arc<Source>, kind: Kind) {
        let capability = kind.0.split('/').next().unwrap_or_default();
        let (is_known, is_offered) = {
            let state = lock(&source.state);
            (
                state.others.contains_key(&kind),
                state
                    .listing
                    .as_ref()
                    .map(|it| it.introduction.capability(capability).is_some()),
            )
        };
        let read = async {
            // The cache answers for a server that is not running, so that a lazy one stays stopped.
            if source.current().is_none() && (is_known || is_offered == Some(false)) {
                return None;
            }
            let link = source.link_for_request().await.ok()?;
            match link.has(capability) {
                true => Some(
                    pages::read(&link, kind)
                        .await
                        .ok()?
                        .unwrap_or_default()
                        .entries,
                ),
                false => Some(Vec::new()),
            }
        };
        let entries = timeout_at(self.deadline(source), read).await.ok().flatten();
        let mut state = lock(&source.state);
        let Some(entries) = entries else {
            state.owes_others |= is_offered != Some(false);
            return;
        };
        if state
            .others
            .get(&kind)
            .is_none_or(|old| !pages::are_equal(old, &entries))
        {
            state.others.insert(kind, entries.into());
            source.save(&state);
        }
    }

    /// Of two entries with one name or URI, neither is listed.
    async fn merge(&self, kind: Kind) -> Vec<Object> {
        let (key, lists) = (key_of(kind), self.lists(kind, true).await);
        let mut entries = Vec::new();
        let mut owners: HashMap<String, Vec<&str>> = HashMap::new();
        for (member, list) in &lists {
            for mut entry in list.iter().filter_map(|entry| Object::parse(entry)) {
                let Some(mut id) = entry.text(key) else {
                    continue;
                };
                if kind == PROMPTS {
                    id.insert_str(0, &member.prefix);
                    entry.set(key, &id);
                }
                let names = owners.entry(id.clone()).or_default();
                if !names.contains(&&*member.name) {
                    names.push(&member.name);
                }
                entries.push((id, entry));
            }
        }
        for (id, names) in owners.iter().filter(|(_, names)| names.len() > 1) {
            self.clash(id, names);
        }
        entries
            .into_iter()
            .filter(|(id, _)| owners[id].len() == 1)
            .map(|(_, entry)| entry)
            .collect()
    }
}
