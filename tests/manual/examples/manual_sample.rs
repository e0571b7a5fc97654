//! Runs the `no_run` sample that `SAMPLE` names: `mcp_2` is the second of docs/mcp.md.
//!
//! scripts/suites/manual gives each one what it needs.

use std::{
    env,
    process::{ExitCode, Termination},
};

include!(concat!(env!("OUT_DIR"), "/samples.rs"));

fn main() -> ExitCode {
    run(&env::var("SAMPLE").unwrap_or_default()).unwrap_or_else(|| {
        eprintln!("set SAMPLE to the name of a sample, such as mcp_2");
        ExitCode::FAILURE
    })
}
