//! Operations on schemas.

pub mod annotations;
pub mod argument;
pub mod close;
pub mod equality;
pub mod keys;
pub mod merge;
pub mod names;
pub mod nullable;
pub mod object_root;
pub mod rule_names;
