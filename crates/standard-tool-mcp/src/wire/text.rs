//! JSON that is passed on as text.

use serde::{Deserialize, Deserializer};

/// A message as one line. In JSON, a line break can only be white space.
pub(crate) fn into_line(json: String) -> Vec<u8> {
    let mut json = json.into_bytes();
    if memchr::memchr2(b'\n', b'\r', &json).is_some() {
        let breaks = json.iter_mut().filter(|byte| matches!(byte, b'\n' | b'\r'));
        breaks.for_each(|byte| *byte = b' ');
    }
    json.push(b'\n');
    json
}

/// For a field in which null differs from absence.
pub(crate) fn even_null<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    field: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(field).map(Some)
}
