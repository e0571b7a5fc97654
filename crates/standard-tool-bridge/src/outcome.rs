//! How a call ended, as it crosses in both directions: `{value, text?, media?}` or `{error}`.

use serde::Deserialize;
use serde_json::{Value, json, value::RawValue};
use standard_tool::{Error, Issue, Output};
use standard_tool_schema::digits;

use crate::{Failure, host_error, media};

#[derive(Deserialize)]
struct Written<'a> {
    #[serde(borrow)]
    value: Option<&'a RawValue>,
    #[serde(borrow)]
    error: Option<&'a RawValue>,
}

/// Reads an outcome that the host wrote.
pub fn read(text: &str) -> Result<Output, Error> {
    let unreadable = |reason: &dyn std::fmt::Display| {
        Error::invalid_output([Issue::new(format!("the content can't be read: {reason}"))])
    };
    let written: Written<'_> = serde_json::from_str(text).map_err(|error| unreadable(&error))?;
    match written.error {
        Some(error) => Err(host_error::read(error.get())),
        None => media::read_output(written.value.map_or("null", RawValue::get), text)
            .map_err(|error| unreadable(&error)),
    }
}

pub(crate) fn write(result: Result<&Output, &Error>) -> String {
    match result {
        Ok(output) => {
            let value = match output
                .json()
                .as_text()
                .filter(|text| serde_json::from_str::<&RawValue>(text).is_ok())
            {
                Some(text) => text.to_owned(),
                None => digits::write(&digits::read_output(output.json())),
            };
            let blocks = Value::from_iter(output.media().iter().map(media::block));
            format!(
                r#"{{"value":{value},"text":{},"media":{blocks}}}"#,
                json!(output.text())
            )
        }
        Err(error) => {
            let mut failure = json!(Failure::from(error));
            failure["data"] = error.data_json().as_ref().map(digits::read_output).into();
            failure["cause"] = std::error::Error::source(error)
                .map(ToString::to_string)
                .into();
            digits::write(&json!({"error": failure}))
        }
    }
}
