//! The `#[tool]` and `#[tools]` attributes. Their code names the `standard-tool` crate, so use them through that
//! crate, which also has their documentation, examples and tests.

mod constructor;
mod context;
mod field;
mod methods;
mod options;
mod parameters;
mod types;

use proc_macro::TokenStream;
use quote::quote;
use syn::{Error, ItemFn, ItemImpl};

/// Defined in `standard-tool-macros`.
#[proc_macro_attribute]
pub fn tool(options: TokenStream, item: TokenStream) -> TokenStream {
    let Ok(mut function) = syn::parse::<ItemFn>(item.clone()) else {
        return misplaced(
            item,
            "`#[tool]` goes on a function with a body; for an impl block, write `#[tools]`",
        );
    };
    let written = function.sig.clone();
    parameters::strip(&mut function.sig);
    let constructor = match written.receiver() {
        Some(receiver) => Err(Error::new_spanned(
            receiver,
            "to make a tool of a method, add `#[tools]` to its impl block",
        )),
        None => syn::parse(options).and_then(|options| {
            constructor::generate(&options, &function.attrs, &function.vis, &written, false)
        }),
    };
    // The function is kept after a mistake, so that its callers report nothing more.
    let constructor = constructor.unwrap_or_else(Error::into_compile_error);
    quote!(#function #constructor).into()
}

/// Defined in `standard-tool-macros`.
#[proc_macro_attribute]
pub fn tools(options: TokenStream, item: TokenStream) -> TokenStream {
    match syn::parse::<ItemImpl>(item.clone()) {
        Ok(block) => methods::expand(options.into(), block).into(),
        Err(_) => misplaced(
            item,
            "`#[tools]` goes on an impl block; for a function, write `#[tool]`",
        ),
    }
}

fn misplaced(mut item: TokenStream, message: &str) -> TokenStream {
    item.extend(TokenStream::from(
        Error::new(proc_macro2::Span::call_site(), message).into_compile_error(),
    ));
    item
}
