//! The forms of a `$ref`.
//!
//! A reference to a file means something only beside the file that it stands in. So each is
//! *linked* when the files are gathered: `../pet.yaml#/Pet` becomes the number of that file, and
//! the same fragment.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;
use serde_json::Value;

use crate::error::Reason;

/// The number of the document's own file.
pub(crate) const ROOT: usize = 0;
/// Where OpenAPI 3 and Swagger 2.0 list their security schemes.
pub(crate) const SECURITY_SCHEMES: [&str; 2] =
    ["#/components/securitySchemes", "#/securityDefinitions"];

/// Starts a linked reference. No URL or file name has it.
const LINK: char = '\0';

/// A file that a document refers to. A fault in it costs only the operations that reach it.
pub(crate) struct File {
    /// Its path from the folder within which references may read.
    pub(crate) name: String,
    pub(crate) tree: Result<Value, Reason>,
}

pub(crate) fn linked(number: usize, fragment: &str) -> String {
    format!("{LINK}{number}#{fragment}")
}

/// The file's number and the fragment of a linked reference.
pub(crate) fn read_linked(reference: &str) -> Option<(usize, &str)> {
    let (number, fragment) = reference.strip_prefix(LINK)?.split_once('#')?;
    Some((number.parse().ok()?, fragment))
}

/// The fragment of a reference that stays in its file. OpenAPI 3.2 lets it start with `$self`.
pub(crate) fn within<'r>(file: &Value, reference: &'r str) -> Option<&'r str> {
    let (address, fragment) = reference.split_once('#')?;
    (address.is_empty() || file["$self"] == address).then_some(fragment)
}

/// The JSON Pointer that a fragment spells.
pub(crate) fn pointer(fragment: &str) -> Cow<'_, str> {
    percent_decode_str(fragment).decode_utf8_lossy()
}

/// The steps of a pointer, each a pointer itself: `/a` and `/b` for `/a/b`.
pub(crate) fn steps(mut pointer: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (end, _) = pointer
            .char_indices()
            .skip(1)
            .find(|(_, c)| *c == '/')
            .unwrap_or((pointer.len(), '/'));
        let step;
        (step, pointer) = pointer.split_at(end);
        (!step.is_empty()).then_some(step)
    })
}

/// `Pet`, for both `models/all.yaml#/Pet` and `models/Pet.yaml`.
pub(crate) fn last_name(reference: &str) -> &str {
    let name = reference.rsplit(['/', '\\']).next().unwrap_or(reference);
    match name.rsplit_once('.') {
        Some((stem, _extension)) if !reference.contains('#') => stem,
        _ => name,
    }
}
