//! The findings as text, and as JSON.

use anstyle::Style;
use serde_json::{Value, json};
use standard_tool_providers::Provider;
use standard_tool_schema::words::phrases::count;

use super::findings::Finding;
use crate::terminal::{BOLD, DIM, RED, YELLOW, inert, styled};

pub(super) fn json(findings: &[Finding]) -> Value {
    let written = |found: &Finding| {
        json!({
            "rule": found.fault.rule.name,
            "severity": found.severity(),
            "tool": found.tool,
            "path": found.fault.path,
            "providers": found.providers,
            "message": found.fault.message,
            "fix": found.fault.fix,
        })
    };
    findings.iter().map(written).collect()
}

/// Each tool's findings under its name, and then the totals.
pub(super) fn text(findings: &[Finding], tools: usize, providers: &[Provider]) -> String {
    let mut text = String::new();
    for of_one_tool in findings.chunk_by(|one, next| one.tool == next.tool) {
        let heading = match of_one_tool[0].tool.as_str() {
            "" => "(the whole list)",
            name => name,
        };
        text += &format!("{}\n", styled(BOLD, heading));
        for found in of_one_tool {
            text += &lines(found, providers.len());
        }
        text += "\n";
    }
    let errors = findings.iter().filter(|found| found.is_error()).count();
    let names: Vec<&str> = providers.iter().map(Provider::name).collect();
    text + &format!(
        "{} and {} in {}, for {}\n",
        count(errors, "error"),
        count(findings.len() - errors, "warning"),
        count(tools, "tool"),
        names.join(", "),
    )
}

fn lines(found: &Finding, provider_count: usize) -> String {
    let fault = &found.fault;
    let style = if found.is_error() { RED } else { YELLOW };
    let mut line = styled(style, &format!("{}[{}]", found.severity(), fault.rule.name));
    if !fault.path.is_empty() {
        line += &format!(" {}", styled(BOLD, &fault.path));
    }
    line += &format!(": {}", styled(Style::new(), &fault.message));
    // If it concerns all of them, the last line names them.
    if (1..provider_count).contains(&found.providers.len()) {
        let names = format!("({})", found.providers.join(", "));
        line += &format!(" {}", styled(DIM, &names));
    }
    // White space within a fix may be part of a value.
    let fix = inert(&fault.fix).replace('\n', "\\n");
    format!("  {line}\n    fix: {fix}\n")
}
