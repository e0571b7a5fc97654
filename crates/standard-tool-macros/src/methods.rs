//! Expands `#[tools]`.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Attribute, Error, Ident, ImplItem, ImplItemFn, ItemImpl, Meta, Result};

use crate::{
    constructor,
    options::{BlockOptions, Options},
    parameters,
};

pub(crate) fn expand(options: TokenStream, mut block: ItemImpl) -> TokenStream {
    let (mut constructors, mut pushes, mut errors) = (Vec::new(), Vec::new(), Vec::new());
    for item in &mut block.items {
        let ImplItem::Fn(method) = item else { continue };
        let is_tool = |attribute: &Attribute| {
            attribute
                .path()
                .segments
                .last()
                .is_some_and(|last| last.ident == "tool")
        };
        let Some(position) = method.attrs.iter().position(is_tool) else {
            // Another attribute may be a macro that gives these marks a meaning of its own.
            let mut others = method.attrs.iter().chain(&block.attrs);
            if others.all(|attribute| attribute.path().is_ident("doc"))
                && let Some(mark) = parameters::first_mark(&method.sig)
            {
                let message = "only a tool's parameter takes this; add `#[tool]` to the method";
                errors.push(Error::new_spanned(mark, message));
                parameters::strip(&mut method.sig);
            }
            continue;
        };
        let attribute = method.attrs.remove(position);
        match generate(&attribute, method) {
            Ok((constructor, push)) => {
                constructors.push(constructor);
                pushes.push(push);
            }
            Err(error) => errors.push(error),
        }
        parameters::strip(&mut method.sig);
    }
    let BlockOptions { name } = syn::parse2(options).unwrap_or_else(|error| {
        errors.push(error);
        BlockOptions::default()
    });
    if let Some((name, _)) = &block.trait_ {
        errors.push(Error::new_spanned(
            name,
            "`#[tools]` goes on the type's own impl block, not on a trait's",
        ));
    }
    if constructors.is_empty() && errors.is_empty() {
        errors.push(Error::new(
            Span::call_site(),
            "there is no tool here; add `#[tool]` to each method that is one",
        ));
    }
    let errors = errors.into_iter().map(Error::into_compile_error);
    // A macro can't see another block. When two clash, this name is how rustc's error gives advice.
    let advice = name.is_none().then(|| {
        quote!(
            const _GIVE_EACH_FURTHER_TOOLS_BLOCK_THE_OPTION_NAME: () = ();
        )
    });
    let name = name.unwrap_or_else(|| Ident::new("tools", Span::call_site()));
    let (generics, _, bounds) = block.generics.split_for_impl();
    let ty = &block.self_ty;
    quote! {
        #block
        #(#errors)*

        impl #generics #ty #bounds {
            #advice
            #(#constructors)*

            /// This value's tools, in the order they are written.
            ///
            /// # Errors
            ///
            /// If two of them have one name.
            pub fn #name(
                self: &::std::sync::Arc<Self>,
            ) -> ::std::result::Result<::standard_tool::ToolSet, ::standard_tool::ToolSetError> {
                #[allow(unused_mut)]
                let mut set = ::standard_tool::ToolSet::new();
                #(#pushes)*
                ::std::result::Result::Ok(set)
            }
        }
    }
}

/// The method's constructor, and the statement that adds its tool to the set.
fn generate(attribute: &Attribute, method: &ImplItemFn) -> Result<(TokenStream, TokenStream)> {
    let options = match attribute.meta {
        Meta::Path(_) => Options::default(),
        _ => attribute.parse_args()?,
    };
    let constructor =
        constructor::generate(&options, &method.attrs, &method.vis, &method.sig, true)?;
    let name = constructor::name(&method.sig.ident);
    let receiver = method.sig.receiver().map(|_| quote!(self));
    let conditions = method
        .attrs
        .iter()
        .filter(|attribute| attribute.path().is_ident("cfg"));
    Ok((
        constructor,
        quote!(#(#conditions)* set.push(Self::#name(#receiver))?;),
    ))
}
