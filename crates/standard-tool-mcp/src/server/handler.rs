//! From a request to its reply, on any transport.

use std::sync::Arc;

use serde_json::json;
use standard_tool::Context;

use super::{Request, call, caller::Access, listen, shared::Shared};
use crate::rpc::{
    INTERNAL_ERROR, INVALID_PARAMS, Object, Raw, Reply, UNSUPPORTED_VERSION,
    protocol::{
        self, CAPABILITIES, CLIENT_INFO, Hello, Introduction, SERVER_INFO, VERSION, Version,
    },
    relay::Caller,
};

/// A request whose client is known.
pub(super) struct Incoming {
    pub(super) id: Raw,
    pub(super) method: String,
    /// Without `_meta`, which the caller has.
    pub(super) params: Object,
    pub(super) caller: Caller,
    /// Over HTTP it is known before the message is handled, since a refusal is a status code.
    pub(super) context: Option<Context>,
    /// Stands for whoever made the request, as far as the transport tells.
    pub(super) credentials: Vec<u8>,
}

/// What the client says of itself in this request, if it does.
pub(super) fn hello(method: &str, params: &Object, meta: &Object) -> Result<Option<Hello>, Reply> {
    if method == "initialize" && meta.text(VERSION).as_deref() != Some(Version::NEW.0) {
        return Ok(Some(Hello {
            version: Version::of_handshake(params),
            capabilities: params.object("capabilities"),
            info: params.get("clientInfo").map(ToOwned::to_owned),
        }));
    }
    if !meta.has(VERSION) && method != "server/discover" {
        return Ok(None);
    }
    let named = meta.text(VERSION).ok_or_else(|| lacks(VERSION))?;
    let version = Version::known(&named).ok_or_else(|| unsupported(&named))?;
    Ok(Some(Hello {
        version,
        capabilities: meta.read(CAPABILITIES).ok_or_else(|| lacks(CAPABILITIES))?,
        info: meta.get(CLIENT_INFO).map(ToOwned::to_owned),
    }))
}

pub(super) fn lacks(key: &str) -> Reply {
    Reply::error(
        INVALID_PARAMS,
        format!("the request's `_meta` needs `{key}`"),
    )
}

pub(super) fn unsupported(version: &str) -> Reply {
    let data = json!({"requested": format!("{version:.100}"), "supported": Version::ALL});
    Reply::error_with(UNSUPPORTED_VERSION, "unsupported protocol version", data)
}

pub(super) async fn handle(shared: &Arc<Shared>, request: Incoming) -> Reply {
    let version = request.caller.hello.version;
    match (request.method.as_str(), version.is_older()) {
        ("initialize", true) => {
            let Introduction { version, fields } = introduction(shared, version).await;
            Reply::result(&fields.with("protocolVersion", version.0))
        }
        ("server/discover", _) => discover(shared).await,
        ("ping", true) => Reply::empty(),
        ("tools/list", _) => list_tools(shared, request)
            .await
            .unwrap_or_else(|refusal| refusal),
        ("tools/call", _) => call::call(shared, request)
            .await
            .unwrap_or_else(|refusal| refusal),
        ("subscriptions/listen", false) => listen::listen(shared, request).await,
        ("subscriptions/listen", true)
        | (
            "initialize"
            | "ping"
            | "logging/setLevel"
            | "resources/subscribe"
            | "resources/unsubscribe",
            false,
        ) => Reply::unknown_method(&request.method),
        _ => forward(shared, request)
            .await
            .unwrap_or_else(|refusal| refusal),
    }
}

/// What the server says of itself to a client of this version.
pub(super) async fn introduction(shared: &Shared, version: Version) -> Introduction {
    let tools = match shared.current.changes() {
        Some(_) => json!({"listChanged": true}),
        None => json!({}),
    };
    let fields = Object::default()
        .with("capabilities", &json!({"tools": tools}))
        .with(
            "serverInfo",
            &json!({"name": shared.info.name, "version": shared.info.version}),
        );
    let mut introduction = Introduction { version, fields };
    if let Some(upstream) = &shared.upstream {
        introduction = upstream.introduce(introduction).await;
    }
    if let Some(instructions) = &shared.info.instructions {
        introduction.fields.set("instructions", instructions);
    }
    introduction
}

async fn discover(shared: &Shared) -> Reply {
    let mut fields = introduction(shared, Version::NEW).await.fields;
    let info = fields.take("serverInfo");
    fields.edit("_meta", |meta| meta.set(SERVER_INFO, &info));
    fields.take("protocolVersion");
    protocol::complete(
        fields.with("supportedVersions", &Version::ALL),
        "server/discover",
        Version::NEW,
    )
}

/// The request's context. On standard input, only requests that need one are checked.
pub(super) async fn context(shared: &Shared, request: &mut Incoming) -> Result<Context, Reply> {
    if let Some(context) = request.context.take() {
        return Ok(context);
    }
    let describe = || Request::with_meta(&request.caller.meta);
    shared
        .hooks
        .context(describe)
        .await
        .map_err(|refusal| refusal.to_reply())
}

pub(super) fn access(shared: &Shared, context: &Context) -> Result<Access, Reply> {
    shared
        .hooks
        .access(shared.current.catalog(), context)
        .map_err(|refusal| refusal.to_reply())
}

async fn list_tools(shared: &Shared, mut request: Incoming) -> Result<Reply, Reply> {
    let context = context(shared, &mut request).await?;
    if request
        .params
        .text("cursor")
        .is_some_and(|cursor| !cursor.is_empty())
    {
        return Err(Reply::error(
            INVALID_PARAMS,
            "unknown cursor: this server lists its tools on one page",
        ));
    }
    shared.settle().await;
    shared.current.mark_listed();
    let Access { catalog, tools } = access(shared, &context)?;
    let version = request.caller.hello.version;
    let entries = tools
        .iter()
        .map(|tool| catalog.listing(tool).map(|it| it.entry(version)));
    let entries: Result<Vec<Raw>, _> = entries.collect();
    let entries = entries.map_err(|error| Reply::error(INTERNAL_ERROR, error))?;
    // A list that is chosen for its caller must not be cached as the server's own is.
    let upstream = shared
        .upstream
        .as_ref()
        .filter(|_| shared.hooks.tools.is_none());
    let mut fields = upstream.map(|it| it.list_fields()).unwrap_or_default();
    if version.is_older() {
        protocol::for_older(&mut fields);
    }
    Ok(protocol::complete(
        fields.with("tools", &entries),
        "tools/list",
        version,
    ))
}

async fn forward(shared: &Shared, mut request: Incoming) -> Result<Reply, Reply> {
    // A lenient server could read another spelling as a call, which would pass by every check.
    let is_about_tools = request.method.trim().to_lowercase().starts_with("tools");
    let upstream = shared.upstream.as_ref().filter(|_| !is_about_tools);
    let upstream = upstream.ok_or_else(|| Reply::unknown_method(&request.method))?;
    let context = context(shared, &mut request).await?;
    let caller = Arc::new(request.caller);
    let context = call::reporting(context, &caller).with(caller.clone());
    let forward = async |context| {
        upstream
            .forward(&request.method, request.params, &context)
            .await
    };
    #[cfg(feature = "tracing")]
    let forward = |context| crate::trace::follow(&caller.meta, context, forward);
    Ok(forward(context).await)
}
