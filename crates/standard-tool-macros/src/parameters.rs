//! Where each parameter of a tool function gets its value.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Attribute, Error, FnArg, Ident, Pat, PatType, Result, Signature, Type};

use crate::{
    context,
    field::Field,
    types::{is_named, option_of, plain},
};

/// The attributes that pass to a field of the input.
const FIELD_ATTRIBUTES: [&str; 3] = ["doc", "schemars", "serde"];

/// The attributes that say where a value comes from.
const MARKS: [&str; 2] = ["input", "context"];

#[derive(Default)]
pub(crate) struct Parameters {
    /// The fields of the generated input struct.
    pub(crate) fields: Vec<TokenStream>,
    /// Statements that compile if a model can send each field, and else say what to write.
    pub(crate) checks: Vec<TokenStream>,
    pub(crate) has_flattened: bool,
    /// The type of the `#[input]` parameter.
    pub(crate) whole: Option<TokenStream>,
    /// An expression for each parameter, in order.
    pub(crate) arguments: Vec<TokenStream>,
}

/// Removes the attributes that Rust doesn't allow on a parameter.
pub(crate) fn strip(signature: &mut Signature) {
    for parameter in &mut signature.inputs {
        match parameter {
            FnArg::Typed(parameter) => parameter.attrs.retain(|attribute| {
                !is_any(attribute, &FIELD_ATTRIBUTES)
                    && !is_any(attribute, &MARKS)
                    && !is_any(attribute, &["garde", "validate"])
            }),
            FnArg::Receiver(this) => this.attrs.retain(|attribute| !is_any(attribute, &MARKS)),
        }
    }
}

/// The first `#[input]` or `#[context]` among the parameters.
pub(crate) fn first_mark(signature: &Signature) -> Option<&Attribute> {
    let mut attributes = signature
        .inputs
        .iter()
        .flat_map(|parameter| match parameter {
            FnArg::Typed(parameter) => &parameter.attrs,
            FnArg::Receiver(this) => &this.attrs,
        });
    attributes.find(|attribute| is_any(attribute, &MARKS))
}

fn is_any(attribute: &Attribute, names: &[&str]) -> bool {
    names.iter().any(|name| attribute.path().is_ident(name))
}

pub(crate) fn read(signature: &Signature, input: &Ident, context: &Ident) -> Result<Parameters> {
    if let Some(this) = signature.receiver()
        && let Some(mark) = this
            .attrs
            .iter()
            .find(|attribute| is_any(attribute, &MARKS))
    {
        let message = "`self` is the value that `tools()` was called on; remove this";
        return Err(Error::new_spanned(mark, message));
    }
    let mut parameters = Parameters::default();
    for parameter in &signature.inputs {
        let FnArg::Typed(parameter) = parameter else {
            continue;
        };
        let marked = |names: &[&str]| {
            parameter
                .attrs
                .iter()
                .find(|attribute| is_any(attribute, names))
        };
        if let Some(rule) = marked(&["garde", "validate"]) {
            let message =
                "this rule would not be checked; write `#[schemars(..)]`, which is enforced";
            return Err(Error::new_spanned(rule, message));
        }
        if let (Some(_), Some(rule)) = (marked(&MARKS), marked(&["schemars", "serde"])) {
            return Err(Error::new_spanned(
                rule,
                "this has no effect here; put it on the type or on one of its fields",
            ));
        }
        let argument = match (marked(&["input"]), marked(&["context"])) {
            (Some(_), Some(second)) => {
                return Err(Error::new_spanned(
                    second,
                    "keep either `#[input]` or `#[context]`",
                ));
            }
            (None, Some(_)) => context::argument(&parameter.ty, &signature.generics, context)?,
            (Some(_), None) if parameters.whole.is_none() && parameters.fields.is_empty() => {
                let (owned, argument) = owned(&parameter.ty, quote!(#input))?;
                parameters.whole = Some(owned);
                argument
            }
            (None, None) if parameters.whole.is_none() => {
                let name = field_name(parameter)?;
                let (owned, argument) = owned(&parameter.ty, quote!(#input.#name))?;
                let attributes = parameter
                    .attrs
                    .iter()
                    .filter(|attribute| is_any(attribute, &FIELD_ATTRIBUTES));
                let field = Field::new(name, &parameter.ty, owned, attributes.collect());
                parameters.fields.push(field.declaration());
                parameters.checks.extend(field.check());
                parameters.has_flattened |= field.is_flattened();
                argument
            }
            _ => {
                let message = "`#[input]` is the whole input, so any other parameter must be `#[context]`; \
                               move the others into its type, or remove `#[input]`";
                return Err(Error::new_spanned(&parameter.pat, message));
            }
        };
        parameters.arguments.push(argument);
    }
    Ok(parameters)
}

fn field_name(parameter: &PatType) -> Result<&Ident> {
    match &*parameter.pat {
        Pat::Ident(pattern) => Ok(&pattern.ident),
        pattern => Err(Error::new_spanned(
            pattern,
            "a parameter's name is its field's name, so write `name: Type`, or mark the whole input with `#[input]`",
        )),
    }
}

/// The type to deserialise for a parameter, and how to pass the value at `place`.
fn owned(ty: &Type, place: TokenStream) -> Result<(TokenStream, TokenStream)> {
    let inner = option_of(ty);
    match (plain(ty), inner) {
        (Type::ImplTrait(_), _) => Err(Error::new_spanned(
            ty,
            "a schema needs one concrete type; name it here",
        )),
        (Type::Reference(reference), _) | (_, Some(Type::Reference(reference))) => {
            if reference.mutability.is_some() {
                return Err(Error::new_spanned(
                    ty,
                    "a tool can't change its caller's value; take it by value",
                ));
            }
            let (owned, borrow) = match plain(&reference.elem) {
                Type::Slice(slice) => (slice.elem.to_token_stream(), quote!(as_deref)),
                ty if is_named(ty, "str") => (quote!(::std::string::String), quote!(as_deref)),
                ty if is_named(ty, "Path") => (quote!(::std::path::PathBuf), quote!(as_deref)),
                ty => (ty.to_token_stream(), quote!(as_ref)),
            };
            let is_slice = matches!(plain(&reference.elem), Type::Slice(_));
            let owned = if is_slice {
                quote!(::std::vec::Vec<#owned>)
            } else {
                owned
            };
            Ok(match inner {
                Some(_) => (
                    quote!(::std::option::Option<#owned>),
                    quote!(#place.#borrow()),
                ),
                None => (owned, quote!(&#place)),
            })
        }
        _ => Ok((ty.to_token_stream(), place)),
    }
}
