//! A parameter as a field of the generated input struct.

use proc_macro2::{TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::{Attribute, Ident, Meta, Type, spanned::Spanned};

use crate::types::option_of;

/// With one of these, serde reads the field in the author's own way, or not at all.
const OWN_READING: [&str; 5] = [
    "with",
    "deserialize_with",
    "flatten",
    "skip",
    "skip_deserializing",
];

pub(crate) struct Field<'a> {
    name: &'a Ident,
    written: &'a Type,
    /// The type that is deserialised: `String` where `&str` is written.
    owned: TokenStream,
    attributes: Vec<&'a Attribute>,
}

impl<'a> Field<'a> {
    pub(crate) fn new(
        name: &'a Ident,
        written: &'a Type,
        owned: TokenStream,
        attributes: Vec<&'a Attribute>,
    ) -> Self {
        Self {
            name,
            written,
            owned,
            attributes,
        }
    }

    pub(crate) fn declaration(&self) -> TokenStream {
        let Self {
            name,
            owned,
            attributes,
            ..
        } = self;
        let null = self.null_attributes();
        quote!(#(#attributes)* #null #name: #owned)
    }

    /// A field with options may be read and described by other types, so it gets no check.
    pub(crate) fn check(&self) -> Option<TokenStream> {
        let owned = &self.owned;
        let is_doc = |attribute: &&Attribute| attribute.path().is_ident("doc");
        self.attributes.iter().all(is_doc).then(|| {
            quote_spanned!(self.written.span()=> ::standard_tool::__private::check_argument::<#owned>();)
        })
    }

    pub(crate) fn is_flattened(&self) -> bool {
        self.has("serde", &["flatten"])
    }

    /// What makes an `Option<Option<T>>` tell null from absence, and say so in its schema.
    fn null_attributes(&self) -> TokenStream {
        let owned = &self.owned;
        let mut attributes = TokenStream::new();
        // schemars would make a `required` field optional for its default, and serialise that.
        let needs_reader = option_of(self.written).and_then(option_of).is_some()
            && !self.has("serde", &OWN_READING)
            && !self.has("serde", &["serialize_with"])
            && !self.has("schemars", &["required"]);
        if needs_reader {
            attributes.extend(
                quote!(#[serde(deserialize_with = "::standard_tool::keep_null::deserialize")]),
            );
            if !self.has("serde", &["default"]) {
                attributes.extend(quote!(#[serde(default)]));
            }
        }
        if needs_reader || self.has("serde", &["with", "deserialize_with"]) {
            attributes.extend(quote!(#[schemars(transform = ::standard_tool::__private::keep_null_if_nested::<#owned>)]));
        }
        attributes
    }

    /// Whether an attribute of this name, such as `#[serde(..)]`, has one of these keys.
    fn has(&self, name: &str, keys: &[&str]) -> bool {
        for attribute in &self.attributes {
            let Meta::List(list) = &attribute.meta else {
                continue;
            };
            let mut starts_option = list.path.is_ident(name);
            for token in list.tokens.clone() {
                // From `macro_rules!`, a whole `key = value` may come as one token.
                let text = token.to_string();
                let key = text.split(['=', '(']).next().unwrap_or_default().trim();
                if starts_option && keys.contains(&key) {
                    return true;
                }
                starts_option = list.path.is_ident(name)
                    && matches!(token, TokenTree::Punct(mark) if mark.as_char() == ',');
            }
        }
        false
    }
}
