//! Where each parameter of a tool function gets its value.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::{
    Attribute, Error, FnArg, GenericArgument, Ident, Pat, PatType, PathArguments, Result,
    Signature, Type, spanned::Spanned,
};

/// The attributes that pass to a field of the input.
const FIELD_ATTRIBUTES: [&str; 3] = ["doc", "schemars", "serde"];

#[derive(Default)]
pub(crate) struct Parameters {
    /// The fields of the generated input struct.
    pub(crate) fields: Vec<TokenStream>,
    /// The type of the `#[input]` parameter.
    pub(crate) whole: Option<TokenStream>,
    /// An expression for each parameter, in order.
    pub(crate) arguments: Vec<TokenStream>,
}

/// Removes the attributes that Rust doesn't allow on a parameter.
pub(crate) fn strip(signature: &mut Signature) {
    for parameter in &mut signature.inputs {
        if let FnArg::Typed(parameter) = parameter {
            let ours = ["input", "context", "garde", "validate"];
            parameter.attrs.retain(|attribute| {
                !is_any(attribute, &FIELD_ATTRIBUTES) && !is_any(attribute, &ours)
            });
        }
    }
}

fn is_any(attribute: &Attribute, names: &[&str]) -> bool {
    names.iter().any(|name| attribute.path().is_ident(name))
}

pub(crate) fn read(signature: &Signature, input: &Ident, context: &Ident) -> Result<Parameters> {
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
        if let (Some(_), Some(rule)) = (
            marked(&["input", "context"]),
            marked(&["schemars", "serde"]),
        ) {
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
            (None, Some(_)) => from_context(&parameter.ty, context)?,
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
                parameters
                    .fields
                    .push(quote!(#(#attributes)* #name: #owned));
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

fn from_context(ty: &Type, context: &Ident) -> Result<TokenStream> {
    // The span of the type puts a failed bound, such as `Send`, on the parameter.
    let span = ty.span();
    match (plain(ty), option_of(ty)) {
        (ty, _) if is_named(ty, "Context") => Ok(quote!(::std::clone::Clone::clone(&#context))),
        (Type::Reference(shared), _) if shared.mutability.is_none() => {
            Ok(match plain(&shared.elem) {
                ty if is_named(ty, "Context") => quote!(&#context),
                ty => quote_spanned!(span=> ::standard_tool::__private::require::<#ty>(&#context)?),
            })
        }
        (_, Some(Type::Reference(shared))) if shared.mutability.is_none() => {
            let ty = &shared.elem;
            Ok(quote_spanned!(span=> #context.get::<#ty>()))
        }
        _ => Err(Error::new_spanned(
            ty,
            "context values are shared; write `&T`, or `Option<&T>` if it may be missing",
        )),
    }
}

/// Looks through the invisible group that `macro_rules!` puts around a type.
fn plain(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => plain(&group.elem),
        Type::Paren(inner) => plain(&inner.elem),
        _ => ty,
    }
}

fn is_named(ty: &Type, name: &str) -> bool {
    matches!(ty, Type::Path(path) if path.path.segments.last().is_some_and(|last| last.ident == name))
}

fn option_of(ty: &Type) -> Option<&Type> {
    let Type::Path(path) = plain(ty) else {
        return None;
    };
    let last = path
        .path
        .segments
        .last()
        .filter(|last| last.ident == "Option")?;
    let PathArguments::AngleBracketed(arguments) = &last.arguments else {
        return None;
    };
    match arguments.args.first()? {
        GenericArgument::Type(inner) => Some(plain(inner)),
        _ => None,
    }
}
