use std::{any::Any, borrow::Cow, fmt, sync::Arc};

use serde_json::Value;

use crate::{BoxFuture, Error, Json};

/// Something that validates a value, and may transform it.
pub trait StandardSchema: Send + Sync {
    /// The name of the library behind this schema.
    fn vendor(&self) -> &str;

    /// Gives the validated value, or [`Error::invalid_input`] with every issue found.
    ///
    /// A schema need not know which side of a tool it guards: the tool relabels the issues of its output. Any other
    /// kind of error means that the check itself could not be made.
    fn validate(&self, value: Json) -> BoxFuture<'_, Result<Json, Error>>;

    /// The value behind this schema, for a consumer that knows its type. Most schemas need not give one.
    fn as_any(&self) -> Option<&dyn Any> {
        None
    }
}

/// Something that describes its values as JSON Schema.
///
/// The two sides differ for a schema that transforms: one that reads `"42"` and gives `42` has a string input side
/// and an integer output side. Refuse a target that you don't know with [`ConversionError::unknown_target`].
///
/// A consumer may ask more than once, so the answer for a target must always be the same.
pub trait StandardJsonSchema: Send + Sync {
    /// The values that validation accepts.
    fn input(&self, target: &Target) -> Result<Value, ConversionError>;

    /// The values that validation gives.
    fn output(&self, target: &Target) -> Result<Value, ConversionError>;
}

/// A schema that both validates and describes itself. Implement the two parent traits and this one follows.
pub trait Schema: StandardSchema + StandardJsonSchema {}

impl<T: StandardSchema + StandardJsonSchema + ?Sized> Schema for T {}

macro_rules! forward {
    ($($pointer:ty),*) => {$(
        impl<T: StandardSchema + ?Sized> StandardSchema for $pointer {
            fn vendor(&self) -> &str {
                (**self).vendor()
            }

            fn validate(&self, value: Json) -> BoxFuture<'_, Result<Json, Error>> {
                (**self).validate(value)
            }

            fn as_any(&self) -> Option<&dyn Any> {
                (**self).as_any()
            }
        }

        impl<T: StandardJsonSchema + ?Sized> StandardJsonSchema for $pointer {
            fn input(&self, target: &Target) -> Result<Value, ConversionError> {
                (**self).input(target)
            }

            fn output(&self, target: &Target) -> Result<Value, ConversionError> {
                (**self).output(target)
            }
        }
    )*};
}

forward!(&T, Box<T>, Arc<T>);

/// A dialect of JSON Schema. The set is open: a schema may know more than the three named here.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Target(Cow<'static, str>);

impl Target {
    /// `draft-2020-12`, which consumers ask for first.
    pub const DRAFT_2020_12: Self = Self(Cow::Borrowed("draft-2020-12"));
    /// `draft-07`.
    pub const DRAFT_07: Self = Self(Cow::Borrowed("draft-07"));
    /// `openapi-3.0`: the Schema Object of OpenAPI 3.0.
    pub const OPENAPI_3_0: Self = Self(Cow::Borrowed("openapi-3.0"));

    /// The target of this name.
    pub fn new(name: impl Into<String>) -> Self {
        Self(Cow::Owned(name.into()))
    }

    /// The target's name.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Why a schema can't be written for a [`Target`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConversionError {
    target: Target,
    reason: String,
}

impl ConversionError {
    /// The target can't express the schema, for this reason.
    pub fn new(target: &Target, reason: impl Into<String>) -> Self {
        Self {
            target: target.clone(),
            reason: reason.into(),
        }
    }

    /// The schema doesn't know the target.
    pub fn unknown_target(target: &Target) -> Self {
        Self::new(target, "the target is unknown")
    }

    /// The target that was asked for.
    pub fn target(&self) -> &Target {
        &self.target
    }
}

impl fmt::Display for ConversionError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "cannot write the schema as {}: {}",
            self.target, self.reason
        )
    }
}

impl std::error::Error for ConversionError {}
