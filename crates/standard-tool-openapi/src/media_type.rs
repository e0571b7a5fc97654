//! What a media type says about its content.

use mime::Mime;

/// In the order that a request body prefers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Format {
    Json,
    /// JSON with a more particular name, such as `application/merge-patch+json`.
    JsonDialect,
    Form,
    Multipart,
    /// `*/*` and `application/*`.
    Any,
    Text,
    Bytes,
}

const TEXT_SUBTYPES: &[&str] = &[
    "graphql",
    "javascript",
    "json-seq",
    "jsonl",
    "jwt",
    "ndjson",
    "sdp",
    "sql",
    "toml",
    "xml",
    "yaml", //
];

impl Format {
    pub(crate) fn of(media_type: &str) -> Self {
        let Ok(mime) = media_type.trim().parse::<Mime>() else {
            return Self::Bytes;
        };
        let suffix = mime.suffix().map(|suffix| suffix.as_str());
        match (mime.type_().as_str(), mime.subtype().as_str()) {
            ("application", "json") => Self::Json,
            ("text", "json") => Self::JsonDialect,
            _ if suffix == Some("json") => Self::JsonDialect,
            ("application", "x-www-form-urlencoded") => Self::Form,
            ("multipart", "form-data") => Self::Multipart,
            ("*" | "application", "*") => Self::Any,
            ("text", _) => Self::Text,
            (_, subtype)
                if TEXT_SUBTYPES.contains(&suffix.unwrap_or(subtype.trim_start_matches("x-"))) =>
            {
                Self::Text
            }
            _ => Self::Bytes,
        }
    }

    pub(crate) fn is_json(self) -> bool {
        matches!(self, Self::Json | Self::JsonDialect)
    }
}

/// The first type of a list such as `image/png, image/*` that can stand in a `Content-Type` header.
pub(crate) fn concrete(media_types: &str) -> Option<&str> {
    let usable = |one: &&str| {
        !one.contains(|c: char| c == '*' || c.is_control()) && one.parse::<Mime>().is_ok()
    };
    media_types.split(',').map(str::trim).find(usable)
}
