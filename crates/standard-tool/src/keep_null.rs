//! For a struct's field of type `Option<Option<T>>`, in which null and absence differ.
//!
//! An absent field is `None`, null is `Some(None)`, and a value is `Some(Some(..))`. A parameter of
//! a `#[tool]` function needs none of this: its type says enough.
//!
//! ```
//! use standard_tool::{Context, keep_null, serde_json::json, tool};
//!
//! #[derive(serde::Deserialize, schemars::JsonSchema)]
//! struct Change {
//!     /// Null removes the note. Leave it out to keep the note.
//!     #[serde(default, deserialize_with = "keep_null::deserialize")]
//!     #[schemars(transform = keep_null::schema)]
//!     note: Option<Option<String>>,
//! }
//!
//! /// Changes an order.
//! #[tool]
//! fn change(#[input] change: Change) -> String {
//!     format!("{:?}", change.note)
//! }
//!
//! # futures_executor::block_on(async {
//! assert_eq!(change_tool().call(json!({}), Context::new()).await?, "None");
//! assert_eq!(change_tool().call(json!({"note": null}), Context::new()).await?, "Some(None)");
//! # Ok::<(), standard_tool::Error>(()) }).unwrap();
//! ```

use schemars::Schema;
use serde::{Deserialize, Deserializer};

/// It lasts until the whole schema is made, since schemars may yet give the field a default.
pub(crate) const MARK: &str = "x-keep-null";

/// Reads any value that is there as `Some`, null included. The field needs `#[serde(default)]` too.
pub fn deserialize<'de, T, D>(deserializer: D) -> Result<Option<T>, D::Error>
where
    T: Deserialize<'de>,
    D: Deserializer<'de>,
{
    T::deserialize(deserializer).map(Some)
}

/// Says that null is not the same as absence, so that no provider's rewrite drops it unreported.
///
/// It suits any field that tells the two apart, whatever its type and however it is read.
pub fn schema(schema: &mut Schema) {
    schema.insert(MARK.to_owned(), true.into());
}
