//! OpenAPI's `style` and `explode`: how a list or an object is spelt outside JSON.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use standard_tool_schema::digits;

use crate::{
    document::{entries, items},
    error::{Reason, quoted},
    location::Location,
};

pub(super) const NOT_UNRESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');
/// `allowReserved` lets through what has no meaning of its own in a query.
const NOT_IN_QUERY: &AsciiSet = &{
    let (mut set, allowed, mut index) = (NOT_UNRESERVED.union(AsciiSet::EMPTY), b":/?@!$'()*,;", 0);
    while index < allowed.len() {
        set = set.remove(allowed[index]);
        index += 1;
    }
    set
};
/// Most servers don't decode cookies, so only what could end or split one is escaped.
const NOT_IN_COOKIE: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b',')
    .add(b';')
    .add(b'\\')
    .add(b'%');
const NOT_IN_COOKIE_NAME: &AsciiSet = &NOT_IN_COOKIE.add(b'=');

#[derive(Clone, Copy)]
pub(crate) struct Style {
    kind: Kind,
    explode: bool,
    allow_reserved: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Simple,
    Label,
    Matrix,
    Form,
    /// As `Form`, with nothing percent-encoded.
    Cookie,
    Delimited(&'static str),
    DeepObject,
}

/// How data is kept apart from a style's separators.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Escape {
    Url,
    Cookie,
    /// Headers and the parts of a multipart body are not percent-encoded.
    Nothing,
}

/// A name and a value, both escaped.
pub(super) type Pair = (String, String);

impl Style {
    pub(super) const FORM: Self = Self {
        kind: Kind::Form,
        explode: true,
        allow_reserved: false,
    };

    /// Reads a Parameter or Encoding object.
    pub(crate) fn read(node: &Value, location: Location) -> Result<Self, Reason> {
        use Location::{Cookie, Header, Path, Query};
        let kind = match (node["style"].as_str(), location) {
            (None | Some("simple"), Path | Header) => Kind::Simple,
            (Some("label"), Path) => Kind::Label,
            (Some("matrix"), Path) => Kind::Matrix,
            // These are not allowed where they stand, but their meaning is plain.
            (Some("form"), Path | Header) => Kind::Simple,
            (Some("simple"), _) => {
                return Ok(Self {
                    explode: false,
                    ..Self::FORM
                });
            }
            (None | Some("form"), _) => Kind::Form,
            (Some("cookie"), Cookie) => Kind::Cookie,
            // Swagger 2.0 has these in a path and a header too, and the tab besides.
            (Some("spaceDelimited"), Query | Path | Header) => Kind::Delimited(" "),
            (Some("pipeDelimited"), Query | Path | Header) => Kind::Delimited("|"),
            (Some("tabDelimited"), Query | Path | Header) => Kind::Delimited("\t"),
            (Some("deepObject"), Query) => Kind::DeepObject,
            (Some(style), _) => {
                return Err(format!(
                    "{} is not a style for a {}",
                    quoted(style),
                    location.as_str()
                ));
            }
        };
        let explode = node["explode"]
            .as_bool()
            .unwrap_or(matches!(kind, Kind::Form | Kind::Cookie));
        Ok(Self {
            kind,
            explode,
            allow_reserved: matches!(location, Query | Path) && node["allowReserved"] == true,
        })
    }

    /// Before OpenAPI 3.2, `allowReserved` means nothing in a path.
    pub(crate) fn in_version(mut self, location: Location, is_3_2: bool) -> Self {
        self.allow_reserved &= is_3_2 || location != Location::Path;
        self
    }

    /// The `name=value` of each cookie.
    pub(super) fn cookies(self, name: &str, value: &Value) -> Result<Vec<String>, &'static str> {
        if self.kind != Kind::Cookie {
            return Ok(query(self.pairs(name, value, Escape::Cookie)));
        }
        let pairs = self.pairs(name, value, Escape::Nothing);
        let is_plain = |text: &str| {
            text.bytes()
                .all(|byte| matches!(byte, b' '..=b'~') && byte != b';')
        };
        match pairs
            .iter()
            .all(|(name, text)| is_plain(name) && !name.contains(['=', ' ']) && is_plain(text))
        {
            true => Ok(query(pairs)),
            false => Err("goes into a cookie as it is, so it must be printable ASCII without `;`"),
        }
    }

    /// Whether an object's keys become names of their own, with nothing in front.
    pub(super) fn spreads_keys(self) -> bool {
        self.explode && self.kind != Kind::DeepObject
    }

    /// The text of a path segment or a header. It is empty if the value is.
    pub(super) fn text(self, name: &str, value: &Value, escape: Escape) -> String {
        let members = self.members(value, escape);
        if members
            .iter()
            .all(|(key, text)| key.is_none() && text.is_empty())
        {
            return String::new();
        }
        if self.kind == Kind::Matrix {
            let pair = |(name, text): Pair| {
                if text.is_empty() {
                    format!(";{name}")
                } else {
                    format!(";{name}={text}")
                }
            };
            return self
                .pairs(name, value, escape)
                .into_iter()
                .map(pair)
                .collect();
        }
        let (prefix, between) = match self.kind {
            Kind::Label => (".", if self.explode { "." } else { "," }.to_owned()),
            _ => ("", self.delimiter(escape)),
        };
        format!(
            "{prefix}{}",
            join(members, if self.explode { "=" } else { "," }, &between)
        )
    }

    /// The pairs of a query, a form or a cookie header. Null and empty lists have none.
    pub(super) fn pairs(self, name: &str, value: &Value, escape: Escape) -> Vec<Pair> {
        if self.kind == Kind::DeepObject {
            let mut pairs = Vec::new();
            self.deep(name, value, escape, &mut pairs);
            return pairs;
        }
        if let (true, Value::Object(fields)) = (self.explode && self.kind == Kind::Form, value) {
            let mut pairs = Vec::new();
            fields
                .iter()
                .for_each(|(key, field)| self.spread(key, field, escape, &mut pairs));
            return pairs;
        }
        let (name, members) = (escape_name(name, escape), self.members(value, escape));
        if self.explode || members.is_empty() {
            return members
                .into_iter()
                .map(|(key, text)| (key.unwrap_or_else(|| name.clone()), text))
                .collect();
        }
        let between = self.delimiter(escape);
        vec![(name, join(members, &between, &between))]
    }

    /// What stands between the members of a value that is not exploded.
    fn delimiter(self, escape: Escape) -> String {
        match self.kind {
            Kind::Delimited(delimiter) => self.escape(delimiter, escape),
            _ => ",".to_owned(),
        }
    }

    /// OpenAPI defines one level. Deeper ones follow the convention of Rails, PHP and Stripe: `a[b][0]=c`.
    fn deep(self, name: &str, value: &Value, escape: Escape, pairs: &mut Vec<Pair>) {
        match value {
            Value::Null => {}
            Value::Object(fields) => {
                fields.iter().for_each(|(key, field)| {
                    self.deep(&format!("{name}[{key}]"), field, escape, pairs)
                });
            }
            Value::Array(list) => {
                list.iter().enumerate().for_each(|(at, item)| {
                    self.deep(&format!("{name}[{at}]"), item, escape, pairs)
                });
            }
            _ => pairs.push((
                escape_name(name, escape),
                self.escape(&plain(value), escape),
            )),
        }
    }

    /// OpenAPI defines one level of an exploded object. Deeper ones go as Spring, ASP.NET and FastAPI read them: a
    /// list of scalars repeats its name, and the rest is `a.b[0].c=d`.
    fn spread(self, name: &str, value: &Value, escape: Escape, pairs: &mut Vec<Pair>) {
        match value {
            Value::Null => {}
            Value::Object(fields) => fields.iter().for_each(|(key, field)| {
                self.spread(&format!("{name}.{key}"), field, escape, pairs)
            }),
            Value::Array(list) if list.iter().any(|item| item.is_object() || item.is_array()) => {
                list.iter().enumerate().for_each(|(at, item)| {
                    self.spread(&format!("{name}[{at}]"), item, escape, pairs)
                });
            }
            Value::Array(list) => list
                .iter()
                .for_each(|item| self.spread(name, item, escape, pairs)),
            _ => pairs.push((
                escape_name(name, escape),
                self.escape(&plain(value), escape),
            )),
        }
    }

    /// The escaped members of a value, with their keys if it is an object.
    fn members(self, value: &Value, escape: Escape) -> Vec<(Option<String>, String)> {
        let all: Vec<(Option<&String>, &Value)> = match value {
            Value::Array(list) => list.iter().map(|item| (None, item)).collect(),
            Value::Object(fields) => fields
                .iter()
                .map(|(key, field)| (Some(key), field))
                .collect(),
            _ => vec![(None, value)],
        };
        let present = all.into_iter().filter(|(_, member)| !member.is_null());
        present
            .map(|(key, member)| {
                (
                    key.map(|key| escape_name(key, escape)),
                    self.escape(&plain(member), escape),
                )
            })
            .collect()
    }

    fn escape(self, text: &str, escape: Escape) -> String {
        match escape {
            Escape::Nothing => text.to_owned(),
            Escape::Cookie => utf8_percent_encode(text, NOT_IN_COOKIE).to_string(),
            Escape::Url if self.allow_reserved => escape_keeping_reserved(text),
            Escape::Url => utf8_percent_encode(text, NOT_UNRESERVED).to_string(),
        }
    }
}

/// Whether a query or a form would have nothing of a value.
pub(super) fn is_blank(value: &Value) -> bool {
    match value {
        Value::Array(list) => list.iter().all(is_blank),
        Value::Object(fields) => fields.values().all(is_blank),
        _ => value.is_null(),
    }
}

/// The same, for the value or any list or object within it.
pub(super) fn has_blank_part(value: &Value) -> bool {
    let within = |part: &Value| !part.is_null() && has_blank_part(part);
    is_blank(value)
        || items(value).iter().any(within)
        || entries(value).any(|(_, field)| within(field))
}

pub(super) fn why_blank(is_required: bool) -> &'static str {
    match is_required {
        true => {
            "null and an empty list or object can't be sent here, and the API requires this; give a value"
        }
        false => {
            "null and an empty list or object can't be sent here; give a value, or leave it out to send none"
        }
    }
}

/// With `allowReserved`, a `%2F` that the caller wrote is already an escape.
fn escape_keeping_reserved(text: &str) -> String {
    let mut escaped = String::new();
    for (index, part) in text.split('%').enumerate() {
        if index > 0 {
            let is_escape = part
                .as_bytes()
                .get(..2)
                .is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit));
            escaped.push_str(if is_escape { "%" } else { "%25" });
        }
        escaped.extend(utf8_percent_encode(part, NOT_IN_QUERY));
    }
    escaped
}

fn escape_name(name: &str, escape: Escape) -> String {
    match escape {
        Escape::Nothing => name.to_owned(),
        Escape::Cookie => utf8_percent_encode(name, NOT_IN_COOKIE_NAME).to_string(),
        Escape::Url => utf8_percent_encode(name, NOT_UNRESERVED).to_string(),
    }
}

fn join(members: Vec<(Option<String>, String)>, after_key: &str, between: &str) -> String {
    let member = |(key, text): (Option<String>, String)| match key {
        Some(key) => format!("{key}{after_key}{text}"),
        None => text,
    };
    members
        .into_iter()
        .map(member)
        .collect::<Vec<_>>()
        .join(between)
}

pub(super) fn query(pairs: impl IntoIterator<Item = Pair>) -> Vec<String> {
    pairs
        .into_iter()
        .map(|(name, text)| format!("{name}={text}"))
        .collect()
}

/// A string as itself, and anything else as JSON.
pub(super) fn plain(value: &Value) -> Cow<'_, str> {
    match value {
        Value::String(text) => digits::of(value).unwrap_or(text).into(),
        // `5.0` is an integer to a schema, but not to a server that parses the text.
        Value::Number(number) if number.is_f64() => {
            number.as_f64().unwrap_or_default().to_string().into()
        }
        _ => digits::write(value).into(),
    }
}
