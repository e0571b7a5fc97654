//! A bound on all the text that a model reads of one call.

mod error;
mod media;
mod result;

pub(crate) use self::{
    error::{LEAST_LIMIT, cut as error},
    result::cut as result,
};
