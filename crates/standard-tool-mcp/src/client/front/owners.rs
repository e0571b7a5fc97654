//! Which of several servers a prompt or a resource belongs to.

use std::sync::Arc;

use super::{Member, Servers, merged::key_of};
use crate::{
    client::{
        pages::{Kind, PROMPTS, RESOURCES, TEMPLATES},
        source::Source,
    },
    rpc::{Object, lock},
};

impl Servers {
    /// It also takes the prefix off the name.
    pub(super) async fn prompt_owner(&self, params: &mut Object) -> Result<Arc<Source>, String> {
        let name = params.text("name").unwrap_or_default();
        let is_it = |member: &Member, own: &str| name.strip_prefix(&member.prefix) == Some(own);
        let mut owners = self.owners(PROMPTS, false, is_it).await;
        if owners.is_empty() {
            owners = self.owners(PROMPTS, true, is_it).await;
        }
        if let Some(own) = owners
            .first()
            .and_then(|member| name.strip_prefix(&member.prefix))
        {
            params.set("name", own);
        }
        self.only(&name, &owners)
            .unwrap_or_else(|| Err(format!("unknown prompt: {name:.200}")))
    }

    /// A URI is looked for in the lists, among the links that results have held, and then in the templates.
    pub(super) async fn resource_owner(&self, params: &Object) -> Result<Arc<Source>, String> {
        let (uri, members) = (params.text("uri").unwrap_or_default(), self.members());
        let those = |is_it: &dyn Fn(&Source) -> bool| {
            Vec::from_iter(
                members
                    .iter()
                    .filter(|it| it.source().is_some_and(|it| is_it(it)))
                    .cloned(),
            )
        };
        for is_fresh in [false, true] {
            let mut owners = self
                .owners(RESOURCES, is_fresh, |_, listed| listed == uri)
                .await;
            if owners.is_empty() {
                owners = those(&|source| source.has_mentioned(&uri));
            }
            if owners.is_empty() {
                owners = self
                    .owners(TEMPLATES, is_fresh, |_, template| {
                        template == uri || fits(template, &uri)
                    })
                    .await;
            }
            if let Some(owner) = self.only(&uri, &owners) {
                return owner;
            }
        }
        // A URI that stood in prose can only be placed if one server has resources at all.
        match &those(&|source| {
            lock(&source.state)
                .listing
                .as_ref()
                .is_some_and(|it| it.introduction.capability("resources").is_some())
        })[..]
        {
            [only] => only.source().cloned(),
            _ => None,
        }
        .ok_or_else(|| format!("no server lists the resource {uri:.200}"))
    }

    async fn owners(
        &self,
        kind: Kind,
        is_fresh: bool,
        is_it: impl Fn(&Member, &str) -> bool,
    ) -> Vec<Member> {
        let mut lists = self.lists(kind, is_fresh).await;
        lists.retain(|(member, list)| {
            let mut ids = list
                .iter()
                .filter_map(|entry| Object::parse(entry)?.text(key_of(kind)));
            ids.any(|id| is_it(member, &id))
        });
        lists.into_iter().map(|(member, _)| member).collect()
    }

    /// To guess between two would give one server's data for another's.
    fn only(&self, id: &str, owners: &[Member]) -> Option<Result<Arc<Source>, String>> {
        match owners {
            [] => None,
            [owner] => owner.source().cloned().map(Ok),
            _ => Some(Err(self.clash(
                id,
                &Vec::from_iter(owners.iter().map(|it| it.name.as_str())),
            ))),
        }
    }

    pub(super) fn clash(&self, id: &str, servers: &[&str]) -> String {
        let servers = servers.join("` and `");
        let message = format!(
            "the servers `{servers}` each have {id:.200?}, so it is left out; give each its own entry in the client"
        );
        let mut reported = lock(&self.clashes);
        if reported.len() < 1000 && reported.insert(message.clone()) {
            tracing::warn!("{message}");
        }
        message
    }
}

impl Source {
    /// Whether the URI stood in a result as a link, or stands in a tool's entry as its view.
    fn has_mentioned(&self, uri: &str) -> bool {
        let (state, quoted) = (lock(&self.state), crate::rpc::raw(uri));
        let mut tools = state.listing.iter().flat_map(|listing| &listing.tools);
        state.links.iter().any(|link| link == uri)
            || tools.any(|tool| {
                Object::parse(tool).is_some_and(|it| {
                    it.get("_meta")
                        .is_some_and(|meta| meta.get().contains(quoted.get()))
                })
            })
    }
}

/// Whether a URI could be an expansion of a template: it has the template's own text, in order.
fn fits(template: &str, uri: &str) -> bool {
    let mut parts =
        template
            .split('{')
            .enumerate()
            .map(|(index, part)| match part.split_once('}') {
                Some((_, text)) if index > 0 => text,
                _ => part,
            });
    let rest = uri.strip_prefix(parts.next().unwrap_or_default());
    let parts: Vec<&str> = parts.collect();
    let Some((last, between)) = parts.split_last() else {
        return rest == Some("");
    };
    let rest = rest.and_then(|rest| {
        between
            .iter()
            .try_fold(rest, |rest, text| Some(rest.split_once(text)?.1))
    });
    rest.is_some_and(|rest| rest.ends_with(last))
}
