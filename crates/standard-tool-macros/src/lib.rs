//! The `#[tool]` and `#[tools]` attributes. Use them through the `standard-tool` crate, which their code names.
//!
//! ```
//! /// Adds two numbers.
//! #[standard_tool::tool]
//! fn add(a: i32, b: i32) -> i64 {
//!     i64::from(a) + i64::from(b)
//! }
//!
//! assert_eq!(add_tool().name(), "add");
//! ```

mod constructor;
mod methods;
mod options;
mod parameters;

use proc_macro::TokenStream;
use quote::quote;
use syn::{Error, ItemFn, ItemImpl};

/// Makes a tool of a sync or async function.
///
/// The function stays as it is. Beside `fn name`, a new `fn name_tool() -> Tool` gives the tool. The doc comment is
/// its description, and the return type gives its output schema. The function may return a value, `()`, `Media`, or
/// a `Result` of one under any alias.
///
/// | Parameter | Meaning |
/// |---|---|
/// | `city: String` | A field of the input. It takes a doc comment, `#[schemars(..)]` and `#[serde(..)]`. `&str`, `&[T]` and `&T` work too. Unknown fields are refused |
/// | `#[input] query: Query` | The whole input, in place of fields |
/// | `#[context] user: &User` | A value from the call's `Context`. With `Option<&User>` it may be missing |
/// | `#[context] context: &Context` | The call's `Context` itself |
///
/// | Option | Meaning |
/// |---|---|
/// | `name = ".."` | The tool's name, in place of the function's |
/// | `title = ".."` | A name for people |
/// | `description = ".."` | The description, in place of the doc comment |
/// | `meta(read_only, open_world = false, team = "billing")` | Static facts. The hints are `read_only`, `destructive`, `idempotent` and `open_world`; any other key needs a value |
/// | `blocking` | Runs a sync function on a thread of its own, not inline |
///
/// ```
/// use standard_tool::tool;
///
/// struct Locale(&'static str);
///
/// /// Greets a person.
/// #[tool(title = "Greeting", meta(read_only))]
/// async fn greet(
///     /// The person's first name.
///     #[schemars(length(min = 1))]
///     name: &str,
///     #[context] locale: Option<&Locale>,
/// ) -> String {
///     match locale {
///         Some(Locale("fr")) => format!("Bonjour, {name}"),
///         _ => format!("Hello, {name}"),
///     }
/// }
///
/// assert_eq!(greet_tool().name(), "greet");
/// ```
#[proc_macro_attribute]
pub fn tool(options: TokenStream, item: TokenStream) -> TokenStream {
    let Ok(mut function) = syn::parse::<ItemFn>(item.clone()) else {
        return misplaced(item, "`#[tool]` goes on a function with a body; for an impl block, write `#[tools]`");
    };
    let written = function.sig.clone();
    parameters::strip(&mut function.sig);
    let constructor = match written.receiver() {
        Some(receiver) => {
            Err(Error::new_spanned(receiver, "to make a tool of a method, add `#[tools]` to its impl block"))
        }
        None => syn::parse(options)
            .and_then(|options| constructor::generate(&options, &function.attrs, &function.vis, &written, false)),
    };
    // The function is kept after a mistake, so that its callers report nothing more.
    let constructor = constructor.unwrap_or_else(Error::into_compile_error);
    quote!(#function #constructor).into()
}

/// Makes tools of the `#[tool]` methods in an impl block, which share the value's state.
///
/// It adds `fn tools(self: &Arc<Self>) -> Result<ToolSet, ToolSetError>`, and a `name_tool` for each method. The
/// fields of `self` never appear in a schema, so that is the place for clients and secrets.
///
/// ```
/// use std::sync::{Arc, atomic::{AtomicU32, Ordering}};
///
/// #[derive(Default)]
/// struct Counter(AtomicU32);
///
/// #[standard_tool::tools]
/// impl Counter {
///     /// Gives the next number.
///     #[tool]
///     fn next(&self) -> u32 {
///         self.0.fetch_add(1, Ordering::Relaxed)
///     }
/// }
///
/// let tools = Arc::new(Counter::default()).tools()?;
/// assert!(tools.get("next").is_some());
/// # Ok::<(), standard_tool::ToolSetError>(())
/// ```
#[proc_macro_attribute]
pub fn tools(options: TokenStream, item: TokenStream) -> TokenStream {
    match syn::parse::<ItemImpl>(item.clone()) {
        Ok(block) => methods::expand(&options.into(), block).into(),
        Err(_) => misplaced(item, "`#[tools]` goes on an impl block; for a function, write `#[tool]`"),
    }
}

fn misplaced(mut item: TokenStream, message: &str) -> TokenStream {
    item.extend(TokenStream::from(Error::new(proc_macro2::Span::call_site(), message).into_compile_error()));
    item
}
