//! The headers that go to a server at a URL. Each value is treated as a secret.

use std::collections::HashMap;

use http::{HeaderName, HeaderValue, header::COOKIE};
use standard_tool::{Context, Error, ErrorKind};

use super::{ClientBuilder, ClientError, ClientErrorKind};

pub(super) type HeaderTable = HashMap<HeaderName, HeaderValue>;
type Compute = Box<dyn Fn(&Context) -> Result<String, Error> + Send + Sync>;

#[derive(Default)]
pub(super) struct Headers {
    fixed: HeaderTable,
    computed: Vec<(HeaderName, Compute)>,
    /// The first mistake, kept for `connect` so that the setters can be chained.
    mistake: Option<String>,
}

impl ClientBuilder {
    /// Sends a header with every request to a URL. A command has no use for one.
    pub fn header(mut self, name: impl AsRef<str>, value: impl AsRef<str>) -> Self {
        let added = parse_name(name.as_ref())
            .and_then(|name| append(&mut self.headers.fixed, name, value.as_ref()));
        self.headers.mistake = self.headers.mistake.or(added.err());
        self
    }

    /// Sends a header that is computed from each call's context, such as the caller's own credential.
    ///
    /// It replaces a fixed [header](Self::header) of that name. Connecting and listing belong to no call, and have the
    /// fixed ones alone. If the function fails, so does the call, and nothing is sent.
    pub fn header_with(
        mut self,
        name: impl AsRef<str>,
        value: impl Fn(&Context) -> Result<String, Error> + Send + Sync + 'static,
    ) -> Self {
        let added = parse_name(name.as_ref())
            .map(|name| self.headers.computed.push((name, Box::new(value))));
        self.headers.mistake = self.headers.mistake.or(added.err());
        self
    }
}

impl Headers {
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
    name.parse().map_err(|_| {
        "a header's name may hold letters, digits and dashes, and no space or colon".into()
    })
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
