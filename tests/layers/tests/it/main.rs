//! Layers and spans, with tower's own layers, a real exporter and each consumer.
//!
//! They are a binary of their own, since `tracing` takes one subscriber for a whole process.
#![allow(
    clippy::unwrap_used,
    clippy::panic,
    reason = "helpers of tests fail as tests do"
)]

mod approval;
mod bank;
mod consumers;
mod hidden;
mod order;
mod searchable;
mod secrets;
mod services;
mod shuffled;
mod spans;
mod stages;
mod support;
mod traceparent;
mod undeclared;
