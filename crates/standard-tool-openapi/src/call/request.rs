//! Builds a request from validated arguments.

use std::collections::HashMap;

use http::{
    HeaderMap, HeaderName, HeaderValue,
    header::{ACCEPT, ACCEPT_ENCODING, CONTENT_LENGTH, CONTENT_TYPE, COOKIE, RANGE},
};
use reqwest::{Method, Url};
use serde_json::Value;
use standard_tool::{__private::Redactor, Context, Error, ErrorKind};
use standard_tool_http::NOT_A_HEADER_VALUE;
use standard_tool_schema::digits;

use super::{
    Endpoint, Parameter, credentials, is_read, query_string,
    style::{self, Escape},
    values::Values,
};
use crate::{location::Location, settings::Settings};

pub(super) struct Request {
    pub(super) url: Url,
    pub(super) headers: HeaderMap,
    pub(super) body: Option<Vec<u8>>,
    /// Its credentials, and the secret pins of the call.
    pub(super) secrets: Redactor,
}

/// The parameters, written out.
#[derive(Default)]
struct Parts<'e> {
    path: HashMap<&'e str, String>,
    query: Vec<String>,
    cookies: Vec<String>,
    headers: HeaderMap,
}

impl<'e> Parts<'e> {
    fn add(&mut self, parameter: &'e Parameter, value: &Value) -> Result<(), &'static str> {
        let Parameter { name, style, .. } = parameter;
        match parameter.location {
            Location::Path => drop(self.path.insert(name, style.text(name, value, Escape::Url))),
            Location::Cookie => self.cookies.extend(style.cookies(name, value)?),
            Location::Query | Location::QueryString | Location::Body => self
                .query
                .extend(style::query(style.pairs(name, value, Escape::Url))),
            Location::Header => {
                let text = HeaderValue::from_str(&style.text(name, value, Escape::Nothing));
                let text = text.map_err(|_| NOT_A_HEADER_VALUE)?;
                self.headers
                    .extend(name.parse::<HeaderName>().ok().map(|name| (name, text)));
            }
        }
        Ok(())
    }
}

pub(super) fn build(
    endpoint: &Endpoint,
    settings: &Settings,
    input: Value,
    context: &Context,
) -> Result<Request, Error> {
    let mut values = Values::new(&endpoint.slots, settings, input);
    let (mut parts, mut secrets) = (Parts::default(), Redactor::of(context));
    for parameter in &endpoint.parameters {
        let (location, slot) = (parameter.location, parameter.slot);
        let Some(mut value) = values.take(slot) else {
            continue;
        };
        // Without one of its filters, a write reaches more than its caller meant.
        let is_filter = !is_read(&endpoint.method) && location == Location::Query;
        if value.is_null() && !parameter.required && (!is_filter || parameter.defaults_to_null) {
            continue;
        }
        if parameter.as_json {
            value = digits::write(&value).into();
        }
        let would_vanish = match location {
            Location::Path => false,
            Location::Header => value.is_null(),
            _ => {
                (parameter.required && style::is_blank(&value))
                    || (is_filter && style::has_blank_part(&value))
            }
        };
        if would_vanish {
            return Err(Error::invalid_input([
                values.issue(slot, style::why_blank(parameter.required))
            ]));
        }
        if matches!(location, Location::Query | Location::Cookie) {
            let checked = values.check_keys(parameter.style, &value, |key| {
                endpoint.reserved.contains(location, key)
            });
            checked.map_err(|message| Error::invalid_input([values.issue(slot, &message)]))?;
        }
        parts
            .add(parameter, &value)
            .map_err(|message| Error::invalid_input([values.issue(slot, message)]))?;
    }
    parts
        .query
        .extend(query_string::write(endpoint, &mut values)?);
    let (path, fixed_query) = endpoint.template.fill(&parts.path).map_err(|name| {
        let culprits = endpoint
            .parameters
            .iter()
            .filter(|one| one.location == Location::Path && one.name == name);
        Error::invalid_input(
            culprits.map(|one| values.issue(one.slot, "must not be empty, `.` or `..`")),
        )
    })?;
    let body = endpoint
        .body
        .as_ref()
        .map(|body| body.write(&mut values))
        .transpose()?
        .flatten();

    let mut url = endpoint.server.clone().map_err(|reason| {
        Error::new(
            ErrorKind::Unavailable,
            format!("there is nowhere to send the request: {reason}"),
        )
    })?;
    credentials::add_url(&mut secrets, &url);
    url.set_path(&format!("{}{path}", url.path().trim_end_matches('/')));
    let query = [url.query().unwrap_or_default().to_owned(), fixed_query]
        .into_iter()
        .chain(parts.query);
    let query = query
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join("&");
    url.set_query(Some(query.as_str()).filter(|query| !query.is_empty()));

    let mut headers = parts.headers;
    set(&mut headers, ACCEPT, &endpoint.accept)?;
    let supplied = supplied_headers(settings, context)?;
    supplied.values().for_each(|value| {
        credentials::add_header(&mut secrets, &String::from_utf8_lossy(value.as_bytes()))
    });
    headers.extend(supplied);
    // A range of a compressed body can't be decoded.
    if !headers.contains_key(RANGE) {
        headers
            .entry(ACCEPT_ENCODING)
            .or_insert(standard_tool_http::ACCEPT_ENCODING);
    }
    if !parts.cookies.is_empty() {
        let supplied = headers
            .get_all(COOKIE)
            .iter()
            .map(|line| String::from_utf8_lossy(line.as_bytes()).into_owned());
        let line = supplied.chain(parts.cookies).collect::<Vec<_>>().join("; ");
        set(&mut headers, COOKIE, &line)?;
    }
    match &body {
        Some((content_type, _)) => set(&mut headers, CONTENT_TYPE, content_type)?,
        // Some servers answer 411 to a POST that gives no length.
        None if [Method::POST, Method::PUT, Method::PATCH].contains(&endpoint.method) => {
            set(&mut headers, CONTENT_LENGTH, "0")?;
        }
        None => {}
    }
    Ok(Request {
        url,
        headers,
        body: body.map(|(_, bytes)| bytes),
        secrets,
    })
}

fn supplied_headers(settings: &Settings, context: &Context) -> Result<HeaderMap, Error> {
    let mut headers = settings.headers.clone();
    for (name, value) in &settings.computed_headers {
        set(&mut headers, name.clone(), &value(context)?)?;
    }
    headers
        .values_mut()
        .for_each(|value| value.set_sensitive(true));
    Ok(headers)
}

fn set(headers: &mut HeaderMap, name: HeaderName, value: &str) -> Result<(), Error> {
    let value = HeaderValue::from_str(value).map_err(|_| {
        Error::new(
            ErrorKind::Internal,
            format!("the header `{name}` {NOT_A_HEADER_VALUE}"),
        )
    })?;
    headers.insert(name, value);
    Ok(())
}
