//! Each page becomes the documentation of a module, so that its Rust samples run as doctests.

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
mod readme {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/architecture.md")]
mod architecture {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/command-line.md")]
mod command_line {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/diff.md")]
mod diff {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/form.md")]
mod form {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/gateway.md")]
mod gateway {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/javascript.md")]
mod javascript {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/layers.md")]
mod layers {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/limits.md")]
mod limits {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/lint.md")]
mod lint {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/mcp.md")]
mod mcp {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/openapi.md")]
mod openapi {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/providers.md")]
mod providers {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/recipes.md")]
mod recipes {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/reshaping.md")]
mod reshaping {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/rig.md")]
mod rig {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/search.md")]
mod search {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/streams.md")]
mod streams {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/tools.md")]
mod tools {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/turns.md")]
mod turns {}
