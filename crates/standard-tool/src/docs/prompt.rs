use super::{field::Field, markdown::one_line, outline::Outline};
use crate::{Definition, StandardTool, Tool, ToolSet};

/// A compact list for a prompt: each tool's signature and description, and a line for each field that needs one.
///
/// Only a tool's signature starts at the margin, so no description can pose as another tool.
pub fn prompt(tools: &ToolSet) -> String {
    let for_model = tools
        .iter()
        .filter(|tool| tool.definition().meta().is_for_model());
    for_model.map(entry).collect::<Vec<_>>().join("\n")
}

fn entry(tool: &Tool) -> String {
    let input = Outline::new(tool.input_json_schema()).unwrap_or_default();
    entry_with(tool.definition(), &input)
}

pub(crate) fn entry_with(tool: &Definition, input: &Outline) -> String {
    let mut lines = vec![
        format!("{}({})", tool.name(), input.parameters()),
        tool.description().to_owned(),
    ];
    let says_more = |field: &&Field| {
        field.is_nested || !field.description.is_empty() || !field.notes().is_empty()
    };
    lines.extend(
        input
            .root
            .fields
            .iter()
            .filter(says_more)
            .map(|field| row("", field, field.is_nested)),
    );
    for section in &input.types {
        let name = &section.summary.name;
        if section.summary.kind != "object" {
            lines.push(format!("- {name} is {}", section.summary.kind));
        }
        lines.extend(
            section
                .fields
                .iter()
                .map(|field| row(&format!("{name}."), field, true)),
        );
    }
    let lines: Vec<String> = lines
        .iter()
        .map(|line| one_line(line))
        .filter(|line| !line.is_empty())
        .collect();
    lines.join("\n  ") + "\n"
}

/// A top-level field's type is in the signature already.
fn row(owner: &str, field: &Field, with_type: bool) -> String {
    let kind = with_type.then(|| field.kind.clone());
    let facts: Vec<String> = kind
        .into_iter()
        .chain([field.notes()])
        .filter(|fact| !fact.is_empty())
        .collect();
    let facts = if facts.is_empty() {
        String::new()
    } else {
        format!(" ({})", facts.join(", "))
    };
    let colon = if field.description.is_empty() {
        ""
    } else {
        ": "
    };
    format!(
        "- {owner}{}{facts}{colon}{}",
        field.label(),
        field.description
    )
}
