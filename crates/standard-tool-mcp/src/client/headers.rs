//! The headers that go to a server at a URL. Each value is treated as a secret.

use std::collections::HashMap;

use http::{HeaderName, HeaderValue, header::COOKIE};
use standard_tool::{Context, Error, ErrorKind};

use super::{ClientError, ClientErrorKind};

pub(super) type HeaderTable = HashMap<HeaderName, HeaderValue>;
type Compute = Box<dyn Fn(&Context) -> Result<String, Error> + Send + Sync>;

#[derive(Default)]
pub(super) struct Headers {
    fixed: HeaderTable,
    computed: Vec<(HeaderName, Compute)>,
    /// The first mistake, kept for `connect` so that the setters can be chained.
    mistake: Option<String>,
}

impl Headers {
    pub(super) fn add_fixed(&mut self, name: &str, value: &str) {
        let added = parse_name(name).and_then(|name| append(&mut self.fixed, name, value));
        if let Err(mistake) = added {
            self.mistake.get_or_insert(mistake);
        }
    }

    pub(super) fn add_computed(&mut self, name: &str, value: Compute) {
        match parse_name(name) {
            Ok(name) => self.computed.push((name, value)),
            Err(mistake) => {
                self.mistake.get_or_insert(mistake);
            }
        }
    }

    pub(super) fn fixed(&self) -> Result<HeaderTable, ClientError> {
        match &self.mistake {
            Some(mistake) => Err(ClientError::new(ClientErrorKind::InvalidConfig, mistake)),
            None => Ok(self.fixed.clone()),
        }
    }

    pub(super) fn computed(&self, context: &Context) -> Result<HeaderTable, Error> {
        let mut table = HeaderTable::new();
        for (name, value) in &self.computed {
            append(&mut table, name.clone(), &value(context)?)
                .map_err(|why| Error::new(ErrorKind::Internal, why))?;
        }
        Ok(table)
    }
}

/// The name is not quoted, since a slip can put the value there.
fn parse_name(name: &str) -> Result<HeaderName, String> {
    let name: HeaderName = name.parse().map_err(
        |_| "a header's name may hold letters, digits and dashes, and no space or colon",
    )?;
    match name.as_str() {
        "accept" | "mcp-session-id" | "last-event-id" => {
            Err(format!("the header `{name}` is MCP's own to set"))
        }
        _ => Ok(name),
    }
}

/// rmcp takes one value for a name, so several are joined.
fn append(table: &mut HeaderTable, name: HeaderName, value: &str) -> Result<(), String> {
    let separator: &[u8] = if name == COOKIE { b"; " } else { b", " };
    let values: Vec<_> = table
        .get(&name)
        .map(HeaderValue::as_bytes)
        .into_iter()
        .chain([value.as_bytes()])
        .collect();
    let mut value = HeaderValue::from_bytes(&values.join(separator)).map_err(|_| {
        format!("the value of the header `{name}` has a line break or a control character")
    })?;
    value.set_sensitive(true);
    table.insert(name, value);
    Ok(())
}
