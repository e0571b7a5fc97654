//! OpenAPI's schemas as JSON Schema 2020-12.
//!
//! Each schema of the document is converted once, into a [`Fragment`] that every operation shares. A tool holds only
//! a [`Shape`], and its whole schema is put together from the fragments when somebody asks for it.

mod convert;
mod files;
mod fragments;
mod keywords;
mod lazy;
mod shape;

pub(crate) use files::{fields_hold_file, holds_file, is_file};
pub(crate) use fragments::{Converter, Fragment, FragmentId, Mode, Stock};
pub(crate) use lazy::LazySchema;
pub(crate) use shape::{Field, Shape};
