//! A command line whose one tool has a layer, for the tests of `call` and the form.

use std::process::ExitCode;

use standard_tool::{BoxError, tool, tool_set};
use standard_tool_commands::Commands;

/// Shouts a word.
#[tool]
fn shout(word: &str) -> String {
    word.to_uppercase()
}

fn main() -> Result<ExitCode, BoxError> {
    let tools = tool_set![shout_tool()]?.around(|mut call, next| {
        call.arguments_mut()["word"] = "layered".into();
        next.run(call)
    });
    Ok(Commands::new("layers").run(tools))
}
