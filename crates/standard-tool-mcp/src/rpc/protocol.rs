//! MCP's versions, and what differs between its two eras: those that begin with `initialize`, which
//! we call older, and 2026-07-28, where each request introduces its client.

use serde_json::json;

use super::{INVALID_PARAMS, Object, RESOURCE_NOT_FOUND, Raw, Reply, raw};

pub(crate) const VERSION: &str = "io.modelcontextprotocol/protocolVersion";
pub(crate) const CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";
pub(crate) const CLIENT_INFO: &str = "io.modelcontextprotocol/clientInfo";
pub(crate) const SERVER_INFO: &str = "io.modelcontextprotocol/serverInfo";
pub(crate) const LOG_LEVEL: &str = "io.modelcontextprotocol/logLevel";
pub(crate) const TASKS: &str = "io.modelcontextprotocol/tasks";
pub(crate) const SUBSCRIPTION: &str = "io.modelcontextprotocol/subscriptionId";

/// The keys of a request's `_meta` that describe one connection, and would be false on the next.
pub(crate) const HOP_KEYS: [&str; 5] = [
    VERSION,
    CAPABILITIES,
    CLIENT_INFO,
    LOG_LEVEL,
    "progressToken",
];

/// Each list that may change: its capability, its key in a subscription, and its notification.
pub(crate) const CHANGES: [(&str, &str, &str); 3] = [
    (
        "tools",
        "toolsListChanged",
        "notifications/tools/list_changed",
    ),
    (
        "prompts",
        "promptsListChanged",
        "notifications/prompts/list_changed",
    ),
    (
        "resources",
        "resourcesListChanged",
        "notifications/resources/list_changed",
    ),
];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Version(pub(crate) &'static str);

impl Version {
    pub(crate) const ALL: [&str; 5] = [
        "2024-11-05",
        "2025-03-26",
        "2025-06-18",
        "2025-11-25",
        "2026-07-28",
    ];
    /// That of a request that names none.
    pub(crate) const ASSUMED: Self = Self("2025-03-26");
    pub(crate) const WITH_AUDIO: Self = Self("2025-03-26");
    pub(crate) const WITH_LINKS: Self = Self("2025-06-18");
    pub(crate) const LAST_OLDER: Self = Self("2025-11-25");
    pub(crate) const NEW: Self = Self("2026-07-28");

    pub(crate) fn known(text: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|known| *known == text).map(Self)
    }

    /// The version of an `initialize` request or result. One that we don't know counts as our latest.
    pub(crate) fn of_handshake(fields: &Object) -> Self {
        let named = fields
            .text("protocolVersion")
            .and_then(|text| Self::known(&text));
        named.map_or(Self::LAST_OLDER, |named| named.min(Self::LAST_OLDER))
    }

    pub(crate) fn is_older(self) -> bool {
        self < Self::NEW
    }
}

/// What a client says of itself.
#[derive(Clone)]
pub(crate) struct Hello {
    pub(crate) version: Version,
    pub(crate) capabilities: Object,
    pub(crate) info: Option<Raw>,
}

impl Hello {
    pub(crate) fn anonymous(version: Version) -> Self {
        Self {
            version,
            capabilities: Object::default(),
            info: None,
        }
    }

    /// The client's name and version, or else ours.
    pub(crate) fn info(&self) -> Raw {
        let ours = || raw(&json!({"name": "standard-tool", "version": env!("CARGO_PKG_VERSION")}));
        self.info.clone().unwrap_or_else(ours)
    }

    /// Whether the client has declared that it answers a server's request of this method.
    pub(crate) fn answers(&self, method: &str) -> bool {
        let capability = method.split('/').next().unwrap_or_default();
        self.capabilities.has(capability)
    }
}

/// What a server says of itself.
#[derive(Clone)]
pub(crate) struct Introduction {
    pub(crate) version: Version,
    /// As in the result of `initialize`: `capabilities`, `serverInfo`, `instructions` and any other.
    pub(crate) fields: Object,
}

impl Introduction {
    pub(crate) fn capability(&self, name: &str) -> Option<Object> {
        self.fields.object("capabilities").read(name)
    }

    /// Whether a capability has this switch on, as `resources` may have `subscribe`.
    pub(crate) fn offers(&self, capability: &str, switch: &str) -> bool {
        self.capability(capability)
            .is_some_and(|it| it.read(switch) == Some(true))
    }
}

/// The reply of a server of one era, for a client of the other.
pub(crate) fn translate(reply: Reply, method: &str, from: Version, to: Version) -> Reply {
    let (Reply::Result(body) | Reply::Error(body)) = &reply;
    let fields = (from.is_older() != to.is_older()).then(|| Object::parse(body));
    let Some(mut fields) = fields.flatten() else {
        return reply;
    };
    if let Reply::Error(_) = reply {
        if !to.is_older() && reply.code() == Some(RESOURCE_NOT_FOUND) {
            fields.set("code", &INVALID_PARAMS);
        }
        return Reply::Error(raw(&fields));
    }
    if to.is_older() {
        for_older(&mut fields);
        return Reply::result(&fields);
    }
    complete(fields, method, to)
}

/// Takes out of a result what only 2026-07-28 has.
pub(crate) fn for_older(fields: &mut Object) {
    fields.retain(|key| !["resultType", "ttlMs", "cacheScope"].contains(&key));
    if fields.object("_meta").has(SERVER_INFO) {
        fields.edit("_meta", |meta| drop(meta.take(SERVER_INFO)));
    }
}

/// A result, with what this version asks of each.
pub(crate) fn complete(mut fields: Object, method: &str, version: Version) -> Reply {
    if !version.is_older() {
        fields.set("resultType", "complete");
        let is_cacheable =
            method.ends_with("/list") || matches!(method, "resources/read" | "server/discover");
        if is_cacheable && !fields.has("ttlMs") {
            fields.set("ttlMs", &0);
            fields.set("cacheScope", "private");
        }
    }
    Reply::result(&fields)
}

/// Whether a log message is at least as severe as a level.
pub(crate) fn is_as_severe(level: &str, least: &str) -> bool {
    const LEVELS: [&str; 8] = [
        "debug",
        "info",
        "notice",
        "warning",
        "error",
        "critical",
        "alert",
        "emergency",
    ];
    let rank = |name| LEVELS.iter().position(|known| *known == name);
    rank(level) >= rank(least)
}
