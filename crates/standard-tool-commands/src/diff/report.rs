//! The findings as text and as JSON.

use anstyle::Style;
use serde_json::{Value, json};
use standard_tool_schema::{compare::Verdict, words::phrases::cut_at};

use super::tools::Finding;
use crate::terminal::{BOLD, DIM, RED, YELLOW, inert, styled};

/// The characters of an example that the text shows. JSON has all of them.
const LONGEST_EXAMPLE: usize = 1000;

fn kind(verdict: Verdict) -> (&'static str, Style) {
    match verdict {
        Verdict::Breaking => ("breaking", RED),
        Verdict::Unproven => ("unproven", YELLOW),
        Verdict::Compatible => ("compatible", DIM),
    }
}

pub(super) fn count(findings: &[Finding], verdict: Verdict) -> usize {
    let verdicts = findings.iter().map(|finding| finding.change.verdict);
    verdicts.filter(|found| *found == verdict).count()
}

pub(super) fn json(findings: &[Finding]) -> Value {
    let entry = |Finding { tool, change }: &Finding| {
        json!({
            "tool": tool,
            "path": change.path,
            "kind": kind(change.verdict).0,
            "message": change.message,
            "example": change.example,
        })
    };
    findings.iter().map(entry).collect()
}

pub(super) fn text(findings: &[Finding]) -> String {
    if findings.is_empty() {
        return "no changes\n".to_owned();
    }
    let mut text = String::new();
    for Finding { tool, change } in findings {
        let (kind, style) = kind(change.verdict);
        text += &format!("{}: {}", styled(style, kind), styled(BOLD, tool));
        if !change.path.is_empty() {
            text += &format!(" at {}", on_one_line(&change.path));
        }
        text += &format!(": {}\n", on_one_line(&change.message));
        if let Some(example) = &change.example {
            text += &format!("    example: {}\n", shown(example));
        }
    }
    let totals = [Verdict::Breaking, Verdict::Unproven, Verdict::Compatible]
        .map(|verdict| format!("{} {}", count(findings, verdict), kind(verdict).0));
    format!("{text}\n{}\n", totals.join(", "))
}

/// Spaces are kept as they are, since they may be all that changed.
fn on_one_line(text: &str) -> String {
    inert(text).replace('\n', "\\n")
}

fn shown(example: &Value) -> String {
    let whole = example.to_string();
    let start = cut_at(&whole, LONGEST_EXAMPLE);
    if start == whole {
        return inert(&whole);
    }
    format!("{} (--json has all of it)", inert(&start))
}
