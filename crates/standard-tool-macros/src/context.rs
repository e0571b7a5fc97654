//! A `#[context]` parameter.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote_spanned};
use syn::{Error, Generics, Ident, Result, Type, TypeReference, spanned::Spanned};

use crate::types::{is_named, option_of, plain};

/// The expression that finds the parameter's value.
pub(crate) fn argument(ty: &Type, generics: &Generics, context: &Ident) -> Result<TokenStream> {
    // The span of the type puts a failed bound, such as `Send`, on the parameter.
    let span = ty.span();
    match (plain(ty), option_of(ty)) {
        (ty, _) if is_named(ty, "Context") => Ok(quote_spanned! {span=>
            ::std::clone::Clone::clone(::standard_tool::__private::require::<#ty>(&#context)?)
        }),
        (Type::Reference(shared), _) if shared.mutability.is_none() => {
            let ty = referent(shared, generics)?;
            Ok(quote_spanned!(span=> ::standard_tool::__private::require::<#ty>(&#context)?))
        }
        (_, Some(Type::Reference(shared))) if shared.mutability.is_none() => {
            let ty = referent(shared, generics)?;
            Ok(quote_spanned!(span=> ::standard_tool::__private::get::<#ty>(&#context)))
        }
        _ => Err(Error::new_spanned(
            ty,
            "context values are shared; write `&T`, or `Option<&T>` if it may be missing",
        )),
    }
}

/// The type that is looked up, unless no context could lend it.
fn referent<'a>(shared: &'a TypeReference, generics: &Generics) -> Result<&'a Type> {
    let ty = plain(&shared.elem);
    let is_static = shared
        .lifetime
        .as_ref()
        .is_some_and(|lifetime| lifetime.ident == "static");
    let message = match ty {
        Type::TraitObject(_) | Type::ImplTrait(_) => {
            "a context value is found by its exact type; name that, or write `&Arc<dyn Trait>`"
        }
        _ if is_named(ty, "str") => {
            "a context value is found by its exact type; write `&String`, or better a type of your own"
        }
        Type::Slice(_) => {
            "a context value is found by its exact type; write `&Vec<T>`, or better a type of your own"
        }
        _ if is_static => "a context value is lent for one call; remove `'static`",
        _ if names_a_lifetime(ty.to_token_stream(), generics) => {
            "a context value can't borrow; write `'static` within its type, or a type that owns its data"
        }
        _ => return Ok(ty),
    };
    Err(Error::new_spanned(shared, message))
}

/// Whether the tokens name one of the function's own lifetimes.
fn names_a_lifetime(tokens: TokenStream, generics: &Generics) -> bool {
    let mut follows_quote = false;
    for token in tokens {
        let is_found = match &token {
            TokenTree::Group(group) => names_a_lifetime(group.stream(), generics),
            TokenTree::Ident(name) if follows_quote => {
                generics.lifetimes().any(|own| own.lifetime.ident == *name)
            }
            _ => false,
        };
        if is_found {
            return true;
        }
        follows_quote = matches!(token, TokenTree::Punct(mark) if mark.as_char() == '\'');
    }
    false
}
