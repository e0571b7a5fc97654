//! Names for the two trait objects that signatures use.

/// The future that the traits return. Dropping it cancels the work.
pub type BoxFuture<'a, T> = std::pin::Pin<Box<dyn Future<Output = T> + Send + 'a>>;

/// Any error that can cross threads.
pub type BoxError = Box<dyn std::error::Error + Send + Sync>;
