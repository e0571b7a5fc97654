//! What the code from `#[tool]` calls.

use std::{
    any::{Any, type_name},
    panic, thread,
};

use futures_channel::oneshot;
use schemars::{JsonSchema, Schema};
use serde::de::DeserializeOwned;
use standard_tool_schema::node;

use crate::{BoxError, Context, Error, ErrorKind, keep_null, rejection::Verbatim};

/// Joins the lines of a doc comment.
pub fn description(lines: &[&str]) -> String {
    let lines: Vec<&str> = lines.iter().flat_map(|text| text.split('\n')).collect();
    let indent = |line: &&str| line.len() - line.trim_start_matches(' ').len();
    let margin = lines
        .iter()
        .filter(|line| !line.trim().is_empty())
        .map(indent)
        .min()
        .unwrap_or(0);
    let lines: Vec<&str> = lines
        .iter()
        .map(|line| line.get(margin..).unwrap_or("").trim_end())
        .collect();
    lines.join("\n").trim().to_owned()
}

/// What a `#[context]` parameter can refer to.
#[diagnostic::on_unimplemented(
    message = "a call's context cannot hold `{Self}`",
    label = "this must be `Sized`, `Send` and `Sync`",
    note = "a value is found by its type and shared between threads; write a type of your own, with `Arc` for `Rc` and `Mutex` for a cell"
)]
pub trait ContextValue {
    /// The value of this type in the context, or the context itself.
    fn find(context: &Context) -> Result<&Self, Error>;
}

#[diagnostic::do_not_recommend]
impl<T: Send + Sync + 'static> ContextValue for T {
    fn find(context: &Context) -> Result<&T, Error> {
        // By type and not by name: `Context` may have an alias, or be a type of the user's own.
        match (context as &dyn Any).downcast_ref() {
            Some(itself) => Ok(itself),
            None => context.require(),
        }
    }
}

/// The value for a `#[context]` parameter that is not an `Option`.
pub fn require<T: ContextValue + ?Sized>(context: &Context) -> Result<&T, BoxError> {
    T::find(context).map_err(|error| Verbatim(error).into())
}

/// The value for a `#[context]` parameter that is an `Option`.
pub fn get<T: ContextValue + ?Sized>(context: &Context) -> Option<&T> {
    T::find(context).ok()
}

/// What a field of the input can be. It is here for its message.
#[diagnostic::on_unimplemented(
    message = "a model cannot send `{Self}`",
    note = "add `#[derive(Deserialize, JsonSchema)]` to the type",
    note = "or, if the value comes from the host, write `#[context] name: &Type`"
)]
pub trait Argument {}

#[diagnostic::do_not_recommend]
impl<T: DeserializeOwned + JsonSchema> Argument for T {}

/// Compiles if a model can send a `T`.
pub fn check_argument<T: Argument>() {}

/// Refuses unknown fields in the schema alone. serde's `deny_unknown_fields` would also refuse the
/// fields of a flattened enum or map.
pub fn close(schema: &mut Schema) {
    let root = schema.ensure_object();
    if node::has_any(root, &["additionalProperties", "unevaluatedProperties"]) {
        return;
    }
    let keyword = if node::has_any(root, &["$ref", "allOf", "anyOf", "oneOf", "if"]) {
        "unevaluatedProperties"
    } else {
        "additionalProperties"
    };
    root.insert(keyword.to_owned(), false.into());
}

/// [`keep_null::schema`], if `T` is an `Option<Option<_>>` under any alias.
pub fn keep_null_if_nested<T>(schema: &mut Schema) {
    let nested = type_name::<Option<Option<()>>>().trim_end_matches("()>>");
    if type_name::<T>().starts_with(nested) {
        keep_null::schema(schema);
    }
}

/// Runs a sync handler on a thread of its own. Its panic continues in the caller.
///
/// The `blocking` crate's pool would not keep that promise. A handler that has timed out still holds its thread, so
/// 500 stuck ones would leave every later call in the queue, whatever its tool. And where no thread can start, the
/// pool lets the call wait without end, while this fails it as unavailable.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, BoxError> + Send + 'static,
) -> Result<T, BoxError> {
    if cfg!(all(target_arch = "wasm32", target_os = "unknown")) {
        // The target has no other thread, and the call would always fail for want of one.
        return work();
    }
    let (sender, receiver) = oneshot::channel();
    let no_thread = |cause: BoxError| {
        Verbatim(Error::new(ErrorKind::Unavailable, "no thread is free").with_source(cause))
    };
    thread::Builder::new()
        .name("standard-tool".to_owned())
        // The receiver is gone if the call was cancelled.
        .spawn(move || drop(sender.send(panic::catch_unwind(panic::AssertUnwindSafe(work)))))
        .map_err(|error| no_thread(error.into()))?;
    receiver
        .await
        .map_err(|error| no_thread(error.into()))?
        .unwrap_or_else(|panic| panic::resume_unwind(panic))
}

/// `(&value).return_kind()` finds this first for a `Result`, whatever alias names it.
pub trait ReturnsResult {
    /// Picks the conversion.
    fn return_kind(&self) -> FromResult {
        FromResult
    }
}

impl<T, E> ReturnsResult for Result<T, E> {}

/// `(&value).return_kind()` falls back on this, one reference further out.
pub trait ReturnsValue {
    /// Picks the conversion.
    fn return_kind(&self) -> FromValue {
        FromValue
    }
}

impl<T> ReturnsValue for &T {}

/// The conversion for a function that can fail.
#[derive(Debug)]
pub struct FromResult;

impl FromResult {
    /// Boxes the error.
    pub fn convert<T, E: ToolError>(self, result: Result<T, E>) -> Result<T, BoxError> {
        result.map_err(E::boxed)
    }
}

/// The conversion for a function that can't fail.
#[derive(Debug)]
pub struct FromValue;

impl FromValue {
    /// Wraps the value.
    pub fn convert<T>(self, value: T) -> Result<T, BoxError> {
        Ok(value)
    }
}

/// `Into<BoxError>`, with a better message.
#[diagnostic::on_unimplemented(
    message = "a tool cannot fail with `{Self}`",
    note = "implement `std::error::Error` for it, or use `String`, `anyhow::Error` or `standard_tool::BoxError`"
)]
pub trait ToolError {
    /// Boxes the error.
    fn boxed(self) -> BoxError;
}

#[diagnostic::do_not_recommend]
impl<E: Into<BoxError>> ToolError for E {
    fn boxed(self) -> BoxError {
        self.into()
    }
}
