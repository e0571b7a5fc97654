//! OpenAPI's schemas as JSON Schema 2020-12.
//!
//! Each schema of the document is converted once, into a [`Fragment`] that every operation shares.
//! A tool holds only an [`Outline`], and its whole schema is put together from the fragments when
//! somebody asks for it. What each keyword means is left to `standard_tool_schema`.

mod check;
mod convert;
mod converter;
mod family;
mod files;
mod fragment;
mod lazy;
mod outline;
mod satisfiable;
mod subtypes;

pub(crate) use converter::Converter;
pub(crate) use family::{branches, without_null};
pub(crate) use files::{fields_hold_file, holds_file, is_file};
pub(crate) use fragment::{Fragment, Mode, Stock};
pub(crate) use lazy::LazySchema;
pub(crate) use outline::{Field, Outline, Rest};
pub(crate) use subtypes::Hierarchy;
