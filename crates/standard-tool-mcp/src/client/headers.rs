//! The headers that go to a server at a URL. Each value is treated as a secret.

use http::{
    HeaderMap, HeaderName, HeaderValue,
    header::{AUTHORIZATION, COOKIE},
};
use standard_tool::{__private::Redactor, Context, Error, ErrorKind};

use super::{ClientError, ClientErrorKind};

type Compute = Box<dyn Fn(&Context) -> Result<String, Error> + Send + Sync>;

#[derive(Default)]
pub(super) struct Headers {
    fixed: HeaderMap,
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

    pub(super) fn fixed(&self) -> Result<HeaderMap, ClientError> {
        match &self.mistake {
            Some(mistake) => Err(ClientError::new(ClientErrorKind::InvalidConfig, mistake)),
            None => Ok(self.fixed.clone()),
        }
    }

    pub(super) fn differ_by_caller(&self) -> bool {
        !self.computed.is_empty()
    }

    pub(super) fn add_credentials_to(&self, secrets: &mut Redactor) {
        if let Some(Ok(value)) = self.fixed.get(AUTHORIZATION).map(HeaderValue::to_str) {
            secrets.add(&value.rsplit(' ').next().into());
        }
    }

    pub(super) fn computed(&self, context: &Context) -> Result<HeaderMap, Error> {
        let mut table = HeaderMap::new();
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

/// Many servers read only one line of a name, so several values are joined.
fn append(table: &mut HeaderMap, name: HeaderName, value: &str) -> Result<(), String> {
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
