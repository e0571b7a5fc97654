//! Tools that put a transport or a client to the test.

use std::{
    sync::{
        OnceLock,
        atomic::{AtomicBool, AtomicU32, Ordering},
    },
    time::Duration,
};

use serde_json::{Value, json};
use standard_tool::{BoxError, Definition, Output, RawSchema, Tool, ToolSet, tool};
use standard_tool_mcp::Updater;

pub(crate) static SERVED: OnceLock<(Updater, ToolSet)> = OnceLock::new();
static STARTED: AtomicU32 = AtomicU32::new(0);
static ENDED: AtomicU32 = AtomicU32::new(0);

/// Counts a call's end, be it finished or dropped.
struct Running;

impl Drop for Running {
    fn drop(&mut self) {
        ENDED.fetch_add(1, Ordering::SeqCst);
    }
}

/// Waits, and gives back `id` with the server's process.
#[tool]
async fn work(id: u32, milliseconds: Option<u64>, panics: Option<bool>) -> Value {
    STARTED.fetch_add(1, Ordering::SeqCst);
    let _running = Running;
    assert!(panics != Some(true), "a secret of call {id}");
    tokio::time::sleep(Duration::from_millis(milliseconds.unwrap_or(0))).await;
    json!({"id": id, "process": std::process::id()})
}

/// How many calls of `work` have started, and how many have ended.
#[tool]
fn counts() -> (u32, u32) {
    (STARTED.load(Ordering::SeqCst), ENDED.load(Ordering::SeqCst))
}

/// The length of a text, unless it is empty.
#[tool]
fn length(text: String) -> Option<usize> {
    Some(text.len()).filter(|length| *length > 0)
}

/// Takes anything, and gives nothing.
#[tool]
fn ignore(anything: Value) {
    drop(anything);
}

/// Serves every tool but this one.
#[tool]
fn withdraw(name: String) -> Result<(), BoxError> {
    let (updater, all) = SERVED.get().ok_or("the server has not started")?;
    Ok(updater.replace(all.filter(|tool| tool.name() != name))?)
}

/// Changes the list, for the conformance suite.
#[tool]
fn test_trigger_tool_change() -> Result<(), BoxError> {
    static IS_WITHDRAWN: AtomicBool = AtomicBool::new(false);
    let was_withdrawn = IS_WITHDRAWN.fetch_not(Ordering::Relaxed);
    withdraw(if was_withdrawn { "" } else { "ignore" }.to_owned())
}

/// Ends the server.
#[tool]
fn crash() {
    std::process::exit(7)
}

pub(crate) fn tools() -> Result<Vec<Tool>, BoxError> {
    let nested = RawSchema::new(
        json!({"type": "array", "items": {"anyOf": [{"type": "integer"}, {"$ref": "#"}]}}),
    )?;
    let mirror = Definition::new("mirror", "Gives back nested lists of numbers.");
    let mirror = mirror
        .with_input_schema(nested.clone())
        .with_output_schema(nested);
    let mirror = Tool::from_definition(mirror, |input, _| async { Ok(Output::new(input)) });
    let echo = Definition::new("echo", "Gives back its arguments.");
    let echo = Tool::from_definition(echo, |input, _| async { Ok(Output::new(input)) });
    Ok(vec![
        work_tool(),
        counts_tool(),
        length_tool(),
        ignore_tool(),
        withdraw_tool(),
        test_trigger_tool_change_tool(),
        crash_tool(),
        mirror,
        echo,
    ])
}
