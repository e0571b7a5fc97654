//! Approval that outlives the process.
//!
//! ```text
//! approval hold turn.json < reply.json    saves Claude's reply, with each call as its tool sees it
//! (a person sets `approved`, and may correct `arguments`)
//! approval run turn.json                  runs what was approved, and prints the messages to add
//! ```
//!
//! Only the reply has to be kept. The same tools always bind in the same way, so a new process
//! finds the same calls in it.

use std::{env, fs, io, process::ExitCode};

use futures_executor::block_on;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use standard_tool::{BoxError, Context};
use standard_tool_providers::{Anthropic, Bound};

#[derive(Serialize, Deserialize)]
struct Held {
    decisions: Vec<Decision>,
    reply: Value,
}

#[derive(Serialize, Deserialize)]
struct Decision {
    id: Option<String>,
    tool: String,
    arguments: Value,
    approved: bool,
}

fn main() -> ExitCode {
    match dispatch(&env::args().skip(1).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn dispatch(arguments: &[String]) -> Result<(), BoxError> {
    let claude = Anthropic::new().strict(true).bind(&orders::tools()?)?;
    match arguments {
        [command, file] if command == "hold" => hold(&claude, file),
        [command, file] if command == "run" => run(&claude, file),
        _ => Err("usage: approval hold FILE < REPLY, and later approval run FILE".into()),
    }
}

fn hold(claude: &Bound, file: &str) -> Result<(), BoxError> {
    let reply: Value = serde_json::from_reader(io::stdin())?;
    let mut decisions = Vec::new();
    for call in claude.calls(&reply)? {
        // A call that is wrong needs no decision: it is answered with its error.
        let (Some(tool), Ok(arguments)) = (call.definition(), call.arguments()) else {
            continue;
        };
        decisions.push(Decision {
            id: call.id().map(str::to_owned),
            tool: tool.name().to_owned(),
            arguments: arguments.clone(),
            approved: tool.meta().read_only() == Some(true),
        });
    }
    let held = Held { decisions, reply };
    Ok(serde_json::to_writer_pretty(
        fs::File::create_new(file)?,
        &held,
    )?)
}

fn run(claude: &Bound, file: &str) -> Result<(), BoxError> {
    let text = fs::read(file).map_err(|error| format!("cannot read {file}: {error}"))?;
    let Held { decisions, reply } = serde_json::from_slice(&text)
        .map_err(|error| format!("{file} is not a held turn in plain UTF-8: {error}"))?;
    let calls = claude.calls(&reply)?;
    // Before anything runs, so that neither a second process nor a crash can run a call twice.
    fs::rename(file, format!("{file}.done"))?;

    let mut outcomes = Vec::new();
    for call in calls {
        let decision = decisions.iter().find(|it| it.id.as_deref() == call.id());
        outcomes.push(match decision {
            Some(decision) if decision.approved => {
                let edited = call.with_arguments(decision.arguments.clone());
                block_on(edited.run_approved(Context::new()))
            }
            None if call.arguments().is_err() => block_on(call.run(Context::new())),
            _ => call.deny("the user did not approve it"),
        });
    }
    let mut messages = claude.replay(&reply)?;
    messages.extend(claude.results(outcomes));
    println!("{:#}", Value::from(messages));
    Ok(())
}
