//! Writes the parameter that is the whole query: OpenAPI 3.2's `in: querystring`.

use percent_encoding::{percent_decode_str, percent_encode};
use standard_tool::Error;

use super::{
    Endpoint,
    body::Encoding,
    style::{self, NOT_UNRESERVED},
    values::Values,
};
use crate::location::Location;

pub(super) fn write(endpoint: &Endpoint, values: &mut Values<'_>) -> Result<Option<String>, Error> {
    let Some(parameter) = &endpoint.query_string else {
        return Ok(None);
    };
    let Some((_, bytes)) = parameter.write(values)? else {
        return Ok(None);
    };
    if parameter.encoding != Encoding::Form {
        return Ok(Some(percent_encode(&bytes, NOT_UNRESERVED).to_string()));
    }
    if bytes.is_empty() && parameter.required {
        return Err(parameter.issue(values, None, style::why_blank(true)));
    }
    let query = String::from_utf8_lossy(&bytes).into_owned();
    for (key, _) in query.split('&').filter_map(|pair| pair.split_once('=')) {
        let key = percent_decode_str(key).decode_utf8_lossy();
        let is_reserved = endpoint.reserved.contains(Location::Query, &key);
        values
            .check_key(&key, is_reserved)
            .map_err(|message| parameter.issue(values, None, &message))?;
    }
    Ok(Some(query))
}
