//! Writes the `name_tool` function.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::{
    Attribute, Error, Ident, Meta, ReceiverKind, Result, ReturnType, Safety, Signature, Type,
    Visibility, ext::IdentExt, spanned::Spanned,
};

use crate::{options::Options, parameters};

pub(crate) fn name(function: &Ident) -> Ident {
    format_ident!("{}_tool", function.unraw(), span = function.span())
}

pub(crate) fn generate(
    options: &Options,
    attributes: &[Attribute],
    visibility: &Visibility,
    signature: &Signature,
    in_impl: bool,
) -> Result<TokenStream> {
    check(options, signature)?;
    let function = &signature.ident;
    let [input, context, this, returned] =
        ["input", "context", "this", "returned"].map(|n| Ident::new(n, Span::mixed_site()));
    let parameters::Parameters {
        fields,
        checks,
        has_flattened,
        whole,
        arguments,
    } = parameters::read(signature, &input, &context)?;

    let closed = if has_flattened {
        quote!(#[schemars(transform = ::standard_tool::__private::close)])
    } else {
        quote!(#[serde(deny_unknown_fields)])
    };
    let input_struct = whole.is_none().then(|| {
        quote! {
            #[derive(::standard_tool::serde::Deserialize, ::standard_tool::schemars::JsonSchema)]
            #[serde(crate = "::standard_tool::serde")]
            #[schemars(crate = "::standard_tool::schemars")]
            #closed
            struct __ToolInput { #(#fields),* }
        }
    });
    let input_type = whole.unwrap_or(quote!(__ToolInput));

    let has_self = signature.receiver().is_some();
    let receiver = has_self.then(|| quote!(self: &::std::sync::Arc<Self>));
    let capture = has_self.then(|| quote!(let #this = ::std::sync::Arc::clone(self);));
    let this_argument = has_self.then(|| quote!(&#this,));
    let owner = in_impl.then(|| quote!(Self::));
    let wait = signature.asyncness.map(|_| quote!(.await));

    // Spans on the return type put "cannot return" and "cannot fail with" there.
    let span = match &signature.output {
        ReturnType::Type(_, ty) => ty.span(),
        ReturnType::Default => function.span(),
    };
    let convert = quote_spanned!(span=> (&#returned).return_kind().convert(#returned));
    let mut body = quote! {
        #[allow(unused_imports)]
        use ::standard_tool::__private::{ReturnsResult as _, ReturnsValue as _};
        let _ = (&#input, &#context);
        #[allow(clippy::let_unit_value, deprecated)]
        let #returned = #owner #function(#this_argument #(#arguments),*) #wait;
        #convert
    };
    if options.blocking.is_some() {
        body = quote!(::standard_tool::__private::blocking(move || { #body }).await);
    }
    let handler = quote_spanned!(span=> handler);

    let tool_name = options
        .name
        .as_ref()
        .map_or_else(|| function.unraw().to_string(), syn::LitStr::value);
    let description = description(options, attributes, function)?;
    let title = options.title.iter();
    let meta = options
        .meta
        .iter()
        .map(|(key, value)| quote!(.with(#key, #value)));
    let conditions = attributes
        .iter()
        .filter(|attribute| attribute.path().is_ident("cfg"));
    let constructor = name(function);
    let doc = format!("`{}` as a tool.", function.unraw());
    Ok(quote! {
        #(#conditions)*
        #[doc = #doc]
        #visibility fn #constructor(#receiver) -> ::standard_tool::Tool {
            #(#checks)*
            #input_struct
            #capture
            ::standard_tool::Tool::builder(#tool_name, #description)
                #(.title(#title))*
                .meta(::standard_tool::Meta::new() #(#meta)*)
                .#handler(move |#input: #input_type, #context: ::standard_tool::Context| async move { #body })
                .erase()
        }
    })
}

fn description(
    options: &Options,
    attributes: &[Attribute],
    function: &Ident,
) -> Result<TokenStream> {
    let docs = attributes
        .iter()
        .filter_map(|attribute| match &attribute.meta {
            Meta::NameValue(doc) if doc.path.is_ident("doc") => Some(&doc.value),
            _ => None,
        });
    let docs: Vec<_> = docs.collect();
    match &options.description {
        Some(description) => Ok(quote!(#description)),
        None if docs.is_empty() => Err(Error::new(
            function.span(),
            "a model chooses a tool by its description; add a `///` comment, or `#[tool(description = \"..\")]`",
        )),
        None => Ok(quote!(::standard_tool::__private::description(&[#(#docs),*]))),
    }
}

fn check(options: &Options, signature: &Signature) -> Result<()> {
    if let (Some(span), Some(_)) = (options.blocking, signature.asyncness) {
        return Err(Error::new(
            span,
            "`blocking` is for a sync function; remove either it or `async`",
        ));
    }
    if let Safety::Unsafe(keyword) = &signature.safety {
        return Err(Error::new_spanned(
            keyword,
            "a model can't uphold a safety contract; make the function safe",
        ));
    }
    if signature.generics.lifetimes().count() != signature.generics.params.len() {
        let message = "a schema needs concrete types; wrap this function in a tool that names them";
        return Err(Error::new_spanned(&signature.generics, message));
    }
    if let ReturnType::Type(_, ty) = &signature.output
        && matches!(**ty, Type::ImplTrait(_))
    {
        let message = "a schema needs one concrete type; name it here, and write `async fn` if it is a future";
        return Err(Error::new_spanned(ty, message));
    }
    match signature.receiver() {
        Some(receiver) if !matches!(receiver.kind, ReceiverKind::Reference(_, _, None)) => {
            Err(Error::new_spanned(
                receiver,
                "calls may run at the same time; write `&self`, and keep what changes in a `Mutex`",
            ))
        }
        _ => Ok(()),
    }
}
