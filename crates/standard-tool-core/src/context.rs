use std::{
    any::{Any, TypeId, type_name},
    fmt,
    sync::Arc,
};

use crate::{Error, ErrorKind};

/// Values that belong to one call, looked up by type: the locale, the signed-in user, a progress listener.
///
/// A context is never validated and never appears in a schema, so a model can neither see nor set it. Clones are
/// cheap and share their values; a change to one clone leaves the others alone.
///
/// ```
/// use standard_tool_core::Context;
///
/// struct User(&'static str);
///
/// let context = Context::new().with(User("ada"));
/// assert_eq!(context.require::<User>()?.0, "ada");
/// assert!(context.get::<u32>().is_none());
/// # Ok::<(), standard_tool_core::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Context(Option<Arc<Vec<Entry>>>);

#[derive(Clone)]
struct Entry {
    id: TypeId,
    name: &'static str,
    value: Arc<dyn Any + Send + Sync>,
}

struct Listener(Box<dyn Fn(Progress) + Send + Sync>);

impl Context {
    /// An empty context.
    pub const fn new() -> Self {
        Self(None)
    }

    /// Adds a value, in place of any other of its type.
    #[must_use]
    pub fn with<T: Send + Sync + 'static>(mut self, value: T) -> Self {
        self.insert(value);
        self
    }

    /// Adds a value, in place of any other of its type.
    pub fn insert<T: Send + Sync + 'static>(&mut self, value: T) {
        let entries = Arc::make_mut(self.0.get_or_insert_default());
        entries.retain(|entry| entry.id != TypeId::of::<T>());
        entries.push(Entry {
            id: TypeId::of::<T>(),
            name: type_name::<T>(),
            value: Arc::new(value),
        });
    }

    /// Takes away the value of this type, if there is one.
    pub fn remove<T: Send + Sync + 'static>(&mut self) {
        if let Some(entries) = &mut self.0 {
            Arc::make_mut(entries).retain(|entry| entry.id != TypeId::of::<T>());
        }
    }

    /// The value of this type, if there is one.
    pub fn get<T: Send + Sync + 'static>(&self) -> Option<&T> {
        self.entries()
            .find(|entry| entry.id == TypeId::of::<T>())?
            .value
            .downcast_ref()
    }

    /// The value of this type, or an internal error that names the type. Its source is a
    /// [`MissingContext`], so it stays internal when a handler passes it on with `?`.
    pub fn require<T: Send + Sync + 'static>(&self) -> Result<&T, Error> {
        self.get().ok_or_else(|| {
            let name = type_name::<T>();
            Error::new(
                ErrorKind::Internal,
                format!("the call's context has no `{name}`; the host must supply one"),
            )
            .with_source(MissingContext)
        })
    }

    /// Sets the function that hears of the tool's progress. It must not block.
    #[must_use]
    pub fn on_progress(self, listener: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.with(Listener(Box::new(listener)))
    }

    /// Tells the caller how far the call has come. It does nothing if nobody listens.
    pub fn report_progress(&self, progress: Progress) {
        if let Some(Listener(listener)) = self.get() {
            listener(progress);
        }
    }

    fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.0.iter().flat_map(|entries| entries.iter())
    }
}

/// Shows the types alone, since the values may be secrets.
impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Context ")?;
        f.debug_set()
            .entries(self.entries().map(|entry| entry.name))
            .finish()
    }
}

/// The cause of an error from [`Context::require`]: the host's fault, and not the tool's.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MissingContext;

impl fmt::Display for MissingContext {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value is added with `Context::with`, and found by its exact type")
    }
}

impl std::error::Error for MissingContext {}

/// How far a call has come.
#[derive(Clone, Debug, PartialEq)]
pub struct Progress {
    done: f64,
    total: Option<f64>,
    message: Option<String>,
}

impl Progress {
    /// This much is done, in any unit. It should grow with each report.
    pub fn new(done: f64) -> Self {
        Self {
            done,
            total: None,
            message: None,
        }
    }

    /// Sets how much there is to do in all.
    #[must_use]
    pub fn with_total(mut self, total: f64) -> Self {
        self.total = Some(total);
        self
    }

    /// Sets a line for a person to read.
    #[must_use]
    pub fn with_message(mut self, message: impl Into<String>) -> Self {
        self.message = Some(message.into());
        self
    }

    /// How much is done.
    pub fn done(&self) -> f64 {
        self.done
    }

    /// How much there is to do in all, if that is known.
    pub fn total(&self) -> Option<f64> {
        self.total
    }

    /// A line for a person to read.
    pub fn message(&self) -> Option<&str> {
        self.message.as_deref()
    }
}
