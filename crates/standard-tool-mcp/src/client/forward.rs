//! A caller's request on its way to a server, which may be of the other era.

use std::{sync::Arc, time::Duration};

use serde_json::json;
use standard_tool::{__private::Redactor, Context};
use tokio::time::Instant;

use super::{
    ClientError, ClientErrorKind,
    hub::Role,
    link::{Link, Options},
    replies::{self, Ending},
    source::Source,
};
use crate::rpc::{
    INTERNAL_ERROR, INVALID_PARAMS, Object, Reply, lock,
    protocol::{self, CAPABILITIES, CLIENT_INFO, Hello, LOG_LEVEL, Version},
    relay::Caller,
};

/// How often one request may be answered with `input_required`.
const MOST_ROUNDS: u32 = 10;

/// How long a new connection waits for each of the settings that it inherits.
const SETTING_TIMEOUT: Duration = Duration::from_secs(2);

/// How many of a server's links are remembered, and of how many bytes.
const MOST_LINKS: usize = 10_000;
const LONGEST_LINK: usize = 2048;

pub(super) struct Answer {
    pub(super) reply: Reply,
    pub(super) ending: Ending,
    pub(super) version: Version,
}

/// A client's or a server's capabilities, without either design of tasks.
pub(super) fn without_tasks(mut capabilities: Object) -> Object {
    capabilities.take("tasks");
    if capabilities.object("extensions").has(protocol::TASKS) {
        capabilities.edit("extensions", |all| drop(all.take(protocol::TASKS)));
    }
    capabilities
}

impl Source {
    /// What a server is told of its client.
    pub(super) fn hello(&self) -> Hello {
        let audience = &self.hub.audience;
        let Some(client) = audience.client() else {
            let mut hello = Hello::anonymous(Version::NEW);
            if audience.is_proxied() {
                // Any of the clients may show views, and the others pass them over.
                let views = json!({"io.modelcontextprotocol/ui": {"mimeTypes": ["text/html;profile=mcp-app"]}});
                hello.capabilities.set("extensions", &views);
            }
            return hello;
        };
        let mut hello = client.hello.clone();
        if self.role() != Role::Single {
            hello.capabilities = without_tasks(hello.capabilities);
        }
        hello
    }

    /// The two eras have different tasks, and an older server would list them to every client.
    pub(super) fn carries_tasks(&self, client: Version, server: Version) -> bool {
        let is_private = !server.is_older() || self.hub.audience.client().is_some();
        self.role() == Role::Single && client.is_older() == server.is_older() && is_private
    }

    /// Sends a request, and again for as long as the server asks for input that we can get.
    pub(super) async fn send(
        self: &Arc<Self>,
        method: &str,
        params: Object,
        options: Options<'_>,
    ) -> Result<Answer, ClientError> {
        let answered = self.send_rounds(method, params, options).await;
        if !answered
            .as_ref()
            .is_ok_and(|it| it.ending != Ending::Failed)
            && method == "tools/call"
        {
            self.doubt_listing();
        }
        answered.map_err(|error| {
            if error.kind() == ClientErrorKind::Unavailable && self.role() != Role::Once {
                self.hub.mark_stale();
            }
            error.redacted(&self.hub.secrets()).about(&self.label)
        })
    }

    async fn send_rounds(
        self: &Arc<Self>,
        method: &str,
        mut params: Object,
        mut options: Options<'_>,
    ) -> Result<Answer, ClientError> {
        let busy = |_| {
            ClientError::new(
                ClientErrorKind::Unavailable,
                "it has too many calls running",
            )
            .harmless()
        };
        let _slot = self.slots.try_acquire().map_err(busy)?;
        if self.is_lazy {
            lock(&self.state).last_use = Some(Instant::now());
        }
        let link = self
            .link_for_request()
            .await
            .map_err(ClientError::harmless)?;
        let (version, caller) = (link.version(), options.context.and_then(Caller::of));
        let pins = options.context.map(Redactor::of).unwrap_or_default();
        if let Some(caller) = caller {
            // A task's result is fetched by other requests, from which no secret pin would be taken out.
            let carries_tasks =
                self.carries_tasks(caller.hello.version, version) && pins.is_empty();
            if !carries_tasks {
                params.take("task");
            }
            options.meta = self.meta(caller, &link, carries_tasks);
        }
        #[cfg(feature = "tracing")]
        if let Some(context) = options.context {
            crate::trace::pass_on(context, &mut options.meta);
        }
        options.timeout = self.timeout;
        for round in 0..MOST_ROUNDS {
            let mut reply = link.request(method, &mut params, &options).await?;
            let ending = Ending::of(&reply);
            // A client of 2026-07-28 takes the next round by itself, unless this request waits here for it.
            let is_passed_on =
                caller.is_some_and(|it| !it.hello.version.is_older() && !it.has_asked());
            match &reply {
                Reply::Result(asked) if ending == Ending::InputRequired && !is_passed_on => {
                    let asked = Object::parse(asked).unwrap_or_default();
                    prepare_retry(&mut params, asked, caller, &pins, round).await?;
                    continue;
                }
                _ if ending == Ending::Failed => {
                    reply = replies::redact(&self.hub.secrets(), reply)
                }
                Reply::Result(result) if self.role() == Role::Merged => self.note_links(result),
                _ => {}
            }
            return Ok(Answer {
                reply,
                ending,
                version,
            });
        }
        Err(ClientError::protocol(format!(
            "it still asks for input after {MOST_ROUNDS} rounds"
        )))
    }

    fn note_links(&self, result: &serde_json::value::RawValue) {
        if memchr::memmem::find(result.get().as_bytes(), b"\"uri\"").is_none() {
            return;
        }
        let tree: serde_json::Value = serde_json::from_str(result.get()).unwrap_or_default();
        let blocks = ["content", "contents", "messages"]
            .into_iter()
            .filter_map(|key| tree[key].as_array())
            .flatten();
        let uris = blocks.filter_map(|block| {
            [
                "/uri",
                "/resource/uri",
                "/content/uri",
                "/content/resource/uri",
            ]
            .iter()
            .find_map(|at| block.pointer(at)?.as_str())
        });
        let links = &mut lock(&self.state).links;
        links.extend(
            uris.filter(|uri| uri.len() <= LONGEST_LINK)
                .map(str::to_owned),
        );
        links.drain(..links.len().saturating_sub(MOST_LINKS));
    }

    fn meta(&self, caller: &Caller, link: &Link, carries_tasks: bool) -> Object {
        let mut meta = caller.meta.clone();
        if link.version().is_older() {
            return meta;
        }
        let capabilities = caller.hello.capabilities.clone();
        meta.set(
            CAPABILITIES,
            &if carries_tasks {
                capabilities
            } else {
                without_tasks(capabilities)
            },
        );
        meta.set_raw(CLIENT_INFO, caller.hello.info());
        // An older client gets every log message until it sets a level.
        let unasked = || {
            lock(&self.state)
                .log_level
                .clone()
                .unwrap_or_else(|| "debug".to_owned())
        };
        let level = caller
            .log_level
            .clone()
            .or_else(|| (caller.hello.version.is_older() && link.has("logging")).then(unasked));
        if let Some(level) = level {
            meta.set(LOG_LEVEL, &level);
        }
        meta
    }

    /// Any request but those about tools, with the reply in the caller's era.
    pub(super) async fn forward(
        self: &Arc<Self>,
        method: &str,
        params: Object,
        context: &Context,
    ) -> Reply {
        let forwarded = match method {
            "resources/subscribe" | "resources/unsubscribe" => {
                self.subscribe(method, params, context).await
            }
            "logging/setLevel" => self.set_level(params, context).await,
            _ => self.pass(method, params, context).await,
        };
        forwarded.unwrap_or_else(|error| Reply::error(INTERNAL_ERROR, error))
    }

    async fn pass(
        self: &Arc<Self>,
        method: &str,
        params: Object,
        context: &Context,
    ) -> Result<Reply, ClientError> {
        let options = self
            .options(context)
            .map_err(|error| ClientError::new(ClientErrorKind::Denied, error.to_string()))?;
        let answer = self.send(method, params, options).await?;
        let version = Caller::of(context).map_or(answer.version, |it| it.hello.version);
        Ok(protocol::translate(
            answer.reply,
            method,
            answer.version,
            version,
        ))
    }

    pub(super) fn options<'a>(
        &self,
        context: &'a Context,
    ) -> Result<Options<'a>, standard_tool::Error> {
        Ok(Options {
            context: Some(context),
            #[cfg(feature = "http-client")]
            headers: self.headers.computed(context)?,
            ..Options::default()
        })
    }

    /// Over HTTP the level would be every client's, so there it is left as it is.
    async fn set_level(
        self: &Arc<Self>,
        params: Object,
        context: &Context,
    ) -> Result<Reply, ClientError> {
        if self.hub.audience.client().is_none() {
            return Ok(Reply::empty());
        }
        lock(&self.state).log_level = params.text("level");
        match self.current().filter(|link| link.version().is_older()) {
            Some(_) => self.pass("logging/setLevel", params, context).await,
            None => Ok(Reply::empty()),
        }
    }

    async fn subscribe(
        self: &Arc<Self>,
        method: &str,
        params: Object,
        context: &Context,
    ) -> Result<Reply, ClientError> {
        let Some(uri) = params.text("uri") else {
            return Ok(Reply::error(INVALID_PARAMS, "a subscription needs a `uri`"));
        };
        // An older client asks for itself. A newer one's `subscriptions/listen` is counted, and asks without a caller.
        let is_counted = Caller::of(context).is_none();
        if !is_counted && self.hub.audience.client().is_none() {
            let why = "a client of a protocol before 2026-07-28 can't hear of updates over HTTP, where this server keeps no session";
            return Ok(Reply::error(crate::rpc::METHOD_NOT_FOUND, why));
        }
        let is_new = method == "resources/subscribe";
        if !is_new {
            let subscribed = &mut lock(&self.state).subscribed;
            if let Some(left @ 1..) = subscribed.remove(&uri).map(|count| count - 1) {
                subscribed.insert(uri, left);
                return Ok(Reply::empty());
            }
        }
        let link = self
            .link_for_request()
            .await
            .map_err(|error| error.about(&self.label))?;
        let reply = match link.version().is_older() {
            true => self.pass(method, params, context).await?,
            false => Reply::empty(),
        };
        if is_new && matches!(reply, Reply::Result(_)) {
            let subscribed = &mut lock(&self.state).subscribed;
            let count = subscribed.entry(uri).or_default();
            *count = if is_counted { *count + 1 } else { 1 };
        }
        link.subscribe(&self.subscribed()).await;
        Ok(reply)
    }

    pub(super) fn subscribed(&self) -> Vec<String> {
        lock(&self.state).subscribed.keys().cloned().collect()
    }

    /// Gives a new connection to an older server the log level and the subscriptions of the last.
    pub(super) fn restore_settings(&self, link: Arc<Link>) -> impl Future<Output = ()> + use<> {
        // Newer clients each choose a level, so we take every message and filter them here.
        let audience = &self.hub.audience;
        let filters = audience.is_proxied()
            && !audience
                .client()
                .is_some_and(|it| it.hello.version.is_older());
        let level = lock(&self.state)
            .log_level
            .clone()
            .or(filters.then(|| "debug".to_owned()));
        let level = level
            .filter(|_| link.has("logging"))
            .map(|level| ("logging/setLevel", Object::default().with("level", &level)));
        let resources = self
            .subscribed()
            .into_iter()
            .map(|uri| ("resources/subscribe", Object::default().with("uri", &uri)));
        let requests: Vec<_> = level
            .into_iter()
            .chain(resources)
            .filter(|_| link.version().is_older())
            .collect();
        async move {
            let sent = requests
                .into_iter()
                .map(|(method, params)| link.result(method, params));
            _ = tokio::time::timeout(SETTING_TIMEOUT, futures_util::future::join_all(sent)).await;
        }
    }
}

/// Gets the answers that a server asks for, and puts them in the request with the server's state.
async fn prepare_retry(
    params: &mut Object,
    mut asked: Object,
    caller: Option<&Caller>,
    pins: &Redactor,
    round: u32,
) -> Result<(), ClientError> {
    params.retain(|key| !["inputResponses", "requestState"].contains(&key));
    if let Some(state) = asked.take("requestState") {
        params.set_raw("requestState", state);
    }
    let requests = replies::without_whole_secrets(pins, asked.object("inputRequests"));
    if requests.is_empty() {
        // The server only wants to be asked again, perhaps because it is busy.
        tokio::time::sleep(Duration::from_millis(50) * round).await;
        return Ok(());
    }
    let responses = match caller {
        Some(caller) => caller.ask(requests).await,
        None => Err("there is no MCP client here to ask".to_owned()),
    };
    params.set(
        "inputResponses",
        &responses.map_err(|why| ClientError::protocol(format!("it asks for input, and {why}")))?,
    );
    Ok(())
}
