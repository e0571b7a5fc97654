//! Rust tools as JavaScript objects, in the Node.js process.
//!
//! Put one line in a crate whose `crate-type` is `["cdylib"]`, build it with plain `cargo build`, and give the library
//! a name that ends in `.node`. It exports `tools`, an array of `StandardToolV0` objects.
//!
//! ```
//! use standard_tool::{tool, tool_set};
//!
//! /// Greets someone.
//! #[tool]
//! fn greet(name: String) -> String {
//!     format!("Hello, {name}")
//! }
//!
//! standard_tool_node::export!(tool_set![greet_tool()]);
//! # fn main() {}
//! ```
//!
//! Calls run on a Tokio runtime that the addon starts, so neither async nor sync handlers block the event loop.

mod addon;
mod context;
mod reply;
mod runtime;

pub use context::JsContext;

/// Makes this library a Node.js addon that exports `tools`. Use it once, outside any function.
///
/// The argument is a [`ToolSet`](standard_tool::ToolSet) or a `Result` of one. It is evaluated when the addon is first
/// loaded, with the Tokio runtime entered, and every worker thread shares the tools. An error or a panic is thrown
/// from the `require`.
///
/// `context` is a function that makes each call's [`Context`](standard_tool::Context) from the second argument of
/// `execute`. It runs on the JavaScript thread, so it should be quick. Its error rejects the call. Without it,
/// tools get an empty context.
///
/// ```
/// use standard_tool::{Context, Error, ErrorKind, tool, tool_set};
/// use standard_tool_node::JsContext;
///
/// struct User(String);
///
/// /// Names the signed-in user.
/// #[tool]
/// fn whoami(#[context] user: &User) -> String {
///     user.0.clone()
/// }
///
/// fn context(js: &JsContext) -> Result<Context, Error> {
///     let user = js.get("user")?.ok_or_else(|| Error::new(ErrorKind::Denied, "sign in first"))?;
///     Ok(Context::new().with(User(user)))
/// }
///
/// standard_tool_node::export!(tool_set![whoami_tool()], context = context);
/// # fn main() {}
/// ```
#[macro_export]
macro_rules! export {
    ($tools:expr $(,)?) => {
        $crate::export!($tools, context = $crate::__private::empty_context);
    };
    ($tools:expr, context = $context:expr $(,)?) => {
        // The loader runs what is in this section. The `ctor` crate would put it there too, but with an `allow` that
        // fails in a crate that forbids unsafe code. The name makes a second `export!` beside this one an error.
        #[used]
        #[cfg_attr(
            target_vendor = "apple",
            unsafe(link_section = "__DATA,__mod_init_func,mod_init_funcs")
        )]
        #[cfg_attr(windows, unsafe(link_section = ".CRT$XCU"))]
        #[cfg_attr(
            not(any(target_vendor = "apple", windows)),
            unsafe(link_section = ".init_array")
        )]
        static STANDARD_TOOL_NODE_EXPORT: extern "C" fn() = {
            extern "C" fn __on_load() {
                $crate::__private::register(
                    || $crate::__private::IntoToolSet::into_tool_set($tools),
                    $context,
                );
            }
            __on_load
        };
    };
}

/// What `export!` expands to. It is not part of the API.
#[doc(hidden)]
pub mod __private {
    use standard_tool::{BoxError, Context, Error, ToolSet};

    use crate::JsContext;
    pub use crate::addon::register;

    #[diagnostic::on_unimplemented(
        message = "`export!` takes a `ToolSet` or a `Result` of one, not `{Self}`",
        note = "make one with `standard_tool::tool_set![first_tool(), second_tool()]`"
    )]
    pub trait IntoToolSet {
        fn into_tool_set(self) -> Result<ToolSet, BoxError>;
    }

    impl IntoToolSet for ToolSet {
        fn into_tool_set(self) -> Result<ToolSet, BoxError> {
            Ok(self)
        }
    }

    impl<E: Into<BoxError>> IntoToolSet for Result<ToolSet, E> {
        fn into_tool_set(self) -> Result<ToolSet, BoxError> {
            self.map_err(Into::into)
        }
    }

    pub fn empty_context(_: &JsContext) -> Result<Context, Error> {
        Ok(Context::new())
    }
}
