//! A command line with a layer and a tool that needs approval, for the tests of `call` and the form.

use std::process::ExitCode;

use standard_tool::{BoxError, tool, tool_set};
use standard_tool_commands::Commands;

/// Shouts a word.
#[tool]
fn shout(word: &str) -> String {
    word.to_uppercase()
}

/// Wipes a disk.
#[tool(needs_approval)]
fn wipe(disk: u8, token: &str) -> String {
    format!("wiped {disk} with {token}")
}

fn main() -> Result<ExitCode, BoxError> {
    let tools = tool_set![shout_tool()]?.around(|mut call, next| {
        call.arguments_mut()["word"] = "layered".into();
        next.run(call)
    });
    let wipe = wipe_tool().pin("token", "s3cret-token")?;
    Ok(Commands::new("layers").run(tools.merge(&tool_set![wipe]?)?))
}
