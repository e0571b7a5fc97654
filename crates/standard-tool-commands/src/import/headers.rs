//! `--header 'Name: ${ENV_VAR}'`. A value may be a secret, so no message repeats one.

use http::{HeaderMap, HeaderName, HeaderValue};

use crate::{Failure, Flags, variables::expand};

pub(crate) fn read(flags: &Flags) -> Result<HeaderMap, Failure> {
    let mut headers = flags
        .get_all("header")
        .map(parse)
        .collect::<Result<HeaderMap, _>>()
        .map_err(Failure::usage)?;
    for header in flags.get_all("header-env") {
        let (name, variable) = header
            .split_once('=')
            .ok_or_else(|| Failure::usage("write --header-env NAME=VARIABLE"))?;
        if std::env::var_os(variable).is_some_and(|value| !value.is_empty()) {
            let (name, value) =
                parse(&format!("{name}: ${{{variable}}}")).map_err(Failure::usage)?;
            headers.append(name, value);
        }
    }
    Ok(headers)
}

pub(super) fn as_text(flags: &Flags) -> Result<Vec<(String, String)>, Failure> {
    let text = |(name, value): (&HeaderName, &HeaderValue)| {
        (
            name.to_string(),
            String::from_utf8_lossy(value.as_bytes()).into_owned(),
        )
    };
    Ok(read(flags)?.iter().map(text).collect())
}

fn parse(header: &str) -> Result<(HeaderName, HeaderValue), String> {
    let parts = header
        .split_once(':')
        .and_then(|(name, value)| Some((HeaderName::try_from(name.trim()).ok()?, value)));
    let (name, value) = parts.ok_or("write a header as --header 'Name: value'")?;
    let value = expand(value).map_err(|problem| format!("--header {name}: {problem}"))?;
    let mut value = HeaderValue::try_from(value.trim()).map_err(|_| {
        format!(
            "--header {name}: the value {}",
            standard_tool_http::NOT_A_HEADER_VALUE
        )
    })?;
    value.set_sensitive(true);
    Ok((name, value))
}
