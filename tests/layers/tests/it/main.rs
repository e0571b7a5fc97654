//! Layers and spans, with tower's own layers, a real exporter and each consumer.
//!
//! They are a binary of their own, since `tracing` takes one subscriber for a whole process.
#![allow(
    clippy::unwrap_used,
    clippy::panic,
    reason = "helpers of tests fail as tests do"
)]

mod consumers;
mod searchable;
mod services;
mod spans;
mod support;
mod traceparent;
