use std::{any::Any, sync::Arc};

use crate::{BoxFuture, Context, Definition, Error, Json, Output};

/// A function that describes itself.
pub trait StandardTool: Send + Sync {
    /// The tool's name, description, schemas and metadata. It must not change between calls.
    fn definition(&self) -> &Definition;

    /// Runs the tool. Dropping the future cancels the call.
    ///
    /// `input` is the caller's raw value. Enforcing the definition's schemas is this method's job, so that a schema
    /// that transforms is applied exactly once, whoever calls.
    fn execute(&self, input: Json, context: Context) -> BoxFuture<'_, Result<Output, Error>>;

    /// The value behind this tool, for a consumer that knows its type and may use it in this tool's
    /// place. So a wrapper that adds anything must not pass this on.
    fn as_any(&self) -> Option<&dyn Any> {
        None
    }
}

macro_rules! forward {
    ($($pointer:ty),*) => {$(
        impl<T: StandardTool + ?Sized> StandardTool for $pointer {
            fn definition(&self) -> &Definition {
                (**self).definition()
            }

            fn execute(&self, input: Json, context: Context) -> BoxFuture<'_, Result<Output, Error>> {
                (**self).execute(input, context)
            }

            fn as_any(&self) -> Option<&dyn Any> {
                (**self).as_any()
            }
        }
    )*};
}

forward!(&T, Box<T>, Arc<T>);
