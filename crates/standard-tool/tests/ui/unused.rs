#![deny(unused_must_use)]

use standard_tool::{ReshapeError, Tool, ToolSet};

fn guard(tool: &Tool, tools: &ToolSet) -> Result<(), ReshapeError> {
    tool.pin("tenant", "acme")?;
    tools.restrict("region", ["eu"])?;
    Ok(())
}

fn main() {}
