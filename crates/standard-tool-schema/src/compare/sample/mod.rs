//! Values that a schema accepts, the plainest first, and then those at the edges of its bounds.

mod arrays;
mod numbers;
mod objects;
mod pattern;
mod sampler;
mod strings;

pub(super) use pattern::matching;
pub(super) use sampler::{Fill, Sampler, Wish};
