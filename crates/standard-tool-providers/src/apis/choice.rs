//! A choice of tools, before a provider spells it.

/// The names are those that the model sees.
pub(crate) enum Wanted<'a> {
    Auto,
    None,
    Required,
    Tool(&'a str),
    Subset {
        names: Vec<&'a str>,
        /// Whether the model must call one of them, and may not answer in words.
        is_required: bool,
    },
}
