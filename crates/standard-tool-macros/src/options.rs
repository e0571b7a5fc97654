//! What stands inside `#[tool(..)]` and `#[tools(..)]`.

use proc_macro2::Span;
use syn::{
    Error, Expr, Ident, LitStr, Result, Token,
    ext::IdentExt,
    parenthesized,
    parse::{Parse, ParseStream},
    parse_quote,
};

const HINTS: [(&str, &str); 4] = [
    ("read_only", "readOnly"),
    ("destructive", "destructive"),
    ("idempotent", "idempotent"),
    ("open_world", "openWorld"),
];

const NEEDS_APPROVAL: &str = "needsApproval";

#[derive(Default)]
pub(crate) struct Options {
    pub(crate) name: Option<LitStr>,
    pub(crate) title: Option<Expr>,
    pub(crate) description: Option<Expr>,
    pub(crate) meta: Vec<(String, Expr)>,
    pub(crate) blocking: Option<Span>,
}

impl Parse for Options {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let mut options = Self::default();
        let mut seen = Vec::new();
        while !input.is_empty() {
            let key = Ident::parse_any(input).map_err(|error| unknown(error.span()))?;
            if seen.contains(&key) {
                return Err(Error::new(
                    key.span(),
                    format!("`{key}` is given twice; remove one"),
                ));
            }
            match key.to_string().as_str() {
                "name" => options.name = Some(value(input, &key)?),
                "title" => options.title = Some(value(input, &key)?),
                "description" => options.description = Some(value(input, &key)?),
                "blocking" => options.blocking = Some(key.span()),
                "needs_approval" => options
                    .meta
                    .push((NEEDS_APPROVAL.to_owned(), parse_quote!(true))),
                "meta" => {
                    let entries;
                    parenthesized!(entries in input);
                    // First, so that no entry can unset `needs_approval`.
                    options
                        .meta
                        .splice(..0, entries.parse_terminated(meta_entry, Token![,])?);
                }
                hint if HINTS.iter().any(|(known, _)| *known == hint) => {
                    return Err(Error::new(key.span(), format!("write `meta({hint})`")));
                }
                _ => return Err(unknown(key.span())),
            }
            seen.push(key);
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        match &options.name {
            Some(name) if name.value().trim().is_empty() => {
                Err(Error::new(name.span(), "a tool's name can't be empty"))
            }
            _ => Ok(options),
        }
    }
}

#[derive(Default)]
pub(crate) struct BlockOptions {
    /// The method that gives the set, in place of `tools`.
    pub(crate) name: Option<Ident>,
}

impl Parse for BlockOptions {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        if input.is_empty() {
            return Ok(Self::default());
        }
        let message = "the one option of `#[tools]` is `name = \"more_tools\"`, for the method that gives the set; \
                       the others go in each method's `#[tool(..)]`";
        let span = input.span();
        block_name(input)
            .map(|name| Self { name: Some(name) })
            .map_err(|_| Error::new(span, message))
    }
}

fn block_name(input: ParseStream<'_>) -> Result<Ident> {
    let key: Ident = input.parse()?;
    let name: LitStr = value(input, &key)?;
    input.parse::<Option<Token![,]>>()?;
    if key != "name" || !input.is_empty() {
        return Err(input.error("unknown option"));
    }
    name.parse()
}

fn unknown(span: Span) -> Error {
    Error::new(
        span,
        "the options are `name = \"..\"`, `title = \"..\"`, `description = \"..\"`, `meta(..)`, `needs_approval` and `blocking`",
    )
}

fn value<T: Parse>(input: ParseStream<'_>, key: &Ident) -> Result<T> {
    let parsed = input.parse::<Token![=]>().and_then(|_| input.parse());
    parsed.map_err(|_| Error::new(key.span(), format!("write `{key} = \"..\"`")))
}

fn meta_entry(input: ParseStream<'_>) -> Result<(String, Expr)> {
    let span = input.span();
    let key = if input.peek(LitStr) {
        input.parse::<LitStr>()?.value()
    } else {
        Ident::parse_any(input)?.unraw().to_string()
    };
    // Under its Rust spelling it would be a label that guards nothing.
    let hint = HINTS
        .iter()
        .chain(&[("needs_approval", NEEDS_APPROVAL)])
        .find(|(known, _)| *known == key)
        .map(|(_, hint)| (*hint).to_owned());
    if input.parse::<Option<Token![=]>>()?.is_some() {
        return Ok((hint.unwrap_or(key), input.parse()?));
    }
    let message = format!(
        "the hints are `read_only`, `destructive`, `idempotent` and `open_world`; for a key of your own, write `{key} = ..`"
    );
    Ok((
        hint.ok_or_else(|| Error::new(span, message))?,
        parse_quote!(true),
    ))
}
