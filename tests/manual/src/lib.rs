//! Each page becomes the documentation of a module, so that its Rust samples run as doctests.

#[cfg(doctest)]
include!(concat!(env!("OUT_DIR"), "/pages.rs"));
