//! The library. What depends on the environment or on a child runs through the binary, in
//! `tests/mcp`.
#![allow(clippy::unwrap_used)]

mod connecting;
mod installing;
mod reading;
