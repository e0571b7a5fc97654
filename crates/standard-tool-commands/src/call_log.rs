//! `serve --log`. A line holds no arguments and no result, which may be private.

use std::{
    collections::HashMap,
    fs::{File, OpenOptions},
    io::Write,
    path::Path,
    sync::Arc,
    time::Instant,
};

use jiff::Timestamp;
use serde_json::json;
use standard_tool::{Error, Output, ToolSet};
use standard_tool_mcp::__private::UNFINISHED;

use crate::{Failure, terminal};

#[derive(Clone)]
pub(crate) struct CallLog {
    file: Arc<File>,
    /// What is written as the server of a tool that is the program's own.
    program: Arc<str>,
}

impl CallLog {
    pub(crate) fn open(path: &Path, program: &str) -> Result<Self, Failure> {
        let file = OpenOptions::new().create(true).append(true).open(path);
        let file = file.map_err(|error| {
            Failure::usage(format!("--log: cannot open {}: {error}", path.display()))
        })?;
        Ok(Self {
            file: Arc::new(file),
            program: program.into(),
        })
    }

    pub(crate) fn add_to(&self, tools: &ToolSet, servers: HashMap<String, String>) -> ToolSet {
        let (log, servers) = (self.clone(), Arc::new(servers));
        tools.around(move |call, next| async move {
            let tool = call.definition().name().to_owned();
            let server = servers.get(&tool).map_or(&*log.program, String::as_str);
            let mut line = Line {
                file: &log.file,
                server,
                tool,
                start: (Timestamp::now(), Instant::now()),
                outcome: "cancelled".into(),
                bytes: 0,
            };
            let outcome = next.run(call).await;
            (line.outcome, line.bytes) = summary(&outcome);
            outcome
        })
    }
}

fn summary(outcome: &Result<Output, Error>) -> (String, usize) {
    match outcome {
        Ok(output) => {
            let media = output.media().iter().map(|it| it.bytes().len());
            let json = output
                .json()
                .as_text()
                .map_or_else(|| output.json().to_string().len(), str::len);
            (
                "ok".into(),
                json + output.text().map_or(0, str::len) + media.sum::<usize>(),
            )
        }
        Err(error) => {
            let unfinished = error
                .metadata()
                .find(|(key, _)| *key == UNFINISHED)
                .and_then(|(_, what)| what.as_str());
            (
                unfinished.unwrap_or(error.kind().as_str()).into(),
                error.to_string().len(),
            )
        }
    }
}

/// It is written when it is dropped, so that a cancelled call has one too.
struct Line<'a> {
    file: &'a File,
    server: &'a str,
    tool: String,
    start: (Timestamp, Instant),
    outcome: String,
    bytes: usize,
}

impl Drop for Line<'_> {
    fn drop(&mut self) {
        let line = json!({
            "time": format!("{:.3}", self.start.0),
            "server": self.server,
            "tool": self.tool,
            "outcome": self.outcome,
            "milliseconds": self.start.1.elapsed().as_millis(),
            "bytes": self.bytes,
        });
        // One write, so that the lines of several processes don't mix.
        if let Err(error) = self.file.write_all(format!("{line}\n").as_bytes()) {
            terminal::warn(format!("--log: {error}"));
        }
    }
}
