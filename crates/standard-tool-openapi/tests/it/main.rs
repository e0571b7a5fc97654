//! Every request of these tests goes to a server that the test starts on loopback.
#![allow(clippy::unwrap_used, clippy::panic)]

mod arguments;
mod bodies;
mod corpus;
mod credentials;
mod documents;
mod files;
mod generated;
mod limits;
mod meant;
mod numbers;
mod outcomes;
mod responses;
mod schemas;
mod secrets;
mod styles;
mod support;
mod swagger;
mod version_3_2;
