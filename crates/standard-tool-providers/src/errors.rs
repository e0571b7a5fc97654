use std::fmt;

macro_rules! errors {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq)]
        pub struct $name(pub(crate) String);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&self.0)
            }
        }

        impl std::error::Error for $name {}
    )*};
}

errors! {
    /// A set can't be declared: it has too many tools, or a tool was refused.
    BindError,
    /// A value is not a whole response of this provider, or it reports that the request failed.
    ResponseError,
    /// No provider has this name.
    UnknownProvider,
}
