use std::fmt;

use serde::de::DeserializeOwned;
use standard_tool::{BoxError, Error, ErrorKind};

/// The second argument of a JavaScript call to `execute`, for the `context` function of [`export!`](crate::export).
///
/// Only the fields that are asked for are read, so the others may hold anything: functions, cycles, a whole chat.
pub struct JsContext<'a> {
    read: &'a dyn Fn(&str) -> Result<Option<String>, BoxError>,
}

impl<'a> JsContext<'a> {
    /// `read` gives a field as JSON text.
    pub(crate) fn new(read: &'a dyn Fn(&str) -> Result<Option<String>, BoxError>) -> Self {
        Self { read }
    }

    /// One field, by way of JSON. It is `None` if the field is absent or null, or if the call has no context.
    ///
    /// A field that is not a `T` is an internal error, since the host supplied it and not the model.
    pub fn get<T: DeserializeOwned>(&self, field: &str) -> Result<Option<T>, Error> {
        // The reason may quote the value, which may be a secret, so it goes in the source.
        let unreadable = |reason: BoxError| {
            Error::new(
                ErrorKind::Internal,
                format!("cannot read `{field}` of the call's context"),
            )
            .with_source(reason)
        };
        let text = (self.read)(field).map_err(unreadable)?;
        text.map(|text| serde_json::from_str(&text).map_err(|error| unreadable(error.into())))
            .transpose()
    }
}

impl fmt::Debug for JsContext<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("JsContext").finish_non_exhaustive()
    }
}
