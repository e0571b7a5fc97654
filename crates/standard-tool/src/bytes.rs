use std::{borrow::Cow, fmt, ops::Deref};

use base64::{
    Engine, alphabet,
    engine::{GeneralPurpose, general_purpose::PAD_INDIFFERENT},
    prelude::BASE64_STANDARD,
};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

const STANDARD: GeneralPurpose = GeneralPurpose::new(&alphabet::STANDARD, PAD_INDIFFERENT);
const URL_SAFE: GeneralPurpose = GeneralPurpose::new(&alphabet::URL_SAFE, PAD_INDIFFERENT);

/// Bytes that travel as a Base64 string, where a `Vec<u8>` would be an array of numbers.
///
/// It reads the standard alphabet or the URL-safe one, with or without padding and line breaks. It
/// writes the standard one, padded.
///
/// ```
/// use standard_tool::{Base64, Context, serde_json::json, tool};
///
/// /// Reverses a file.
/// #[tool]
/// fn reverse(file: Base64) -> Base64 {
///     let mut bytes = Vec::from(file);
///     bytes.reverse();
///     bytes.into()
/// }
///
/// # futures_executor::block_on(async {
/// assert_eq!(reverse_tool().call(json!({"file": "YWJj"}), Context::new()).await?, "Y2Jh");
/// # Ok::<(), standard_tool::Error>(()) }).unwrap();
/// ```
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Base64(Vec<u8>);

impl From<Vec<u8>> for Base64 {
    fn from(bytes: Vec<u8>) -> Self {
        Self(bytes)
    }
}

impl From<&[u8]> for Base64 {
    fn from(bytes: &[u8]) -> Self {
        Self(bytes.to_vec())
    }
}

impl From<Base64> for Vec<u8> {
    fn from(bytes: Base64) -> Self {
        bytes.0
    }
}

impl Deref for Base64 {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl AsRef<[u8]> for Base64 {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

/// Shows the length alone, since a file may be large or private.
impl fmt::Debug for Base64 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Base64({} bytes)", self.0.len())
    }
}

impl Serialize for Base64 {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64_STANDARD.encode(&self.0))
    }
}

impl<'de> Deserialize<'de> for Base64 {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut text = String::deserialize(deserializer)?;
        if text.starts_with("data:") {
            return Err(de::Error::custom(
                "must be Base64 alone, so leave out the `data:` prefix up to its comma",
            ));
        }
        text.retain(|character| !character.is_ascii_whitespace());
        let bytes = STANDARD.decode(&text).or_else(|_| URL_SAFE.decode(&text));
        bytes
            .map(Self)
            .map_err(|_| de::Error::custom("must be whole and valid Base64, such as aGVsbG8="))
    }
}

impl JsonSchema for Base64 {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Base64".into()
    }

    fn schema_id() -> Cow<'static, str> {
        "standard_tool::Base64".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "contentEncoding": "base64"})
    }
}
