use super::{
    field::Field,
    notation::ROOT,
    outline::{Outline, Section},
};
use crate::{Meta, StandardTool, Tool, ToolSet};

/// A reference page: each tool with the type, limits, default and description of every field, in and out.
///
/// Names and descriptions stay text: they can add no HTML, link, image or heading. Their code spans are kept.
pub fn markdown(tools: &ToolSet) -> String {
    let mut blocks = vec!["# Tools".to_owned()];
    tools.iter().for_each(|tool| add_tool(tool, &mut blocks));
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n") + "\n"
}

fn add_tool(tool: &Tool, blocks: &mut Vec<String>) {
    let definition = tool.definition();
    blocks.push(format!("## {}", code(definition.name())));
    let title = definition.title().filter(|title| !title.trim().is_empty());
    let facts = title
        .map(|title| format!("**{}**", line(title)))
        .into_iter();
    blocks.push(
        facts
            .chain(hints(definition.meta()).map(str::to_owned))
            .collect::<Vec<_>>()
            .join(" · "),
    );
    blocks.push(paragraphs(definition.description()));
    for (heading, schema) in [
        ("Input", tool.input_json_schema()),
        ("Output", tool.output_json_schema()),
    ] {
        let failure = schema.as_ref().err().map(|error| line(&error.to_string()));
        let Some(outline) = Outline::new(schema) else {
            blocks.extend(failure.map(|failure| format!("### {heading}\n\n{failure}")));
            continue;
        };
        blocks.push(format!("### {heading}"));
        add_section(&outline.root, blocks);
        let sections = || outline.types.iter().chain([&outline.root]);
        if sections()
            .flat_map(|section| &section.fields)
            .any(|field| field.kind.contains(ROOT))
        {
            blocks.push(format!("`{ROOT}` is the whole {}.", heading.to_lowercase()));
        }
        for section in &outline.types {
            blocks.push(format!("#### {}", code(&section.summary.name)));
            add_section(section, blocks);
        }
    }
}

/// The hints that are set, in words.
pub fn hints(meta: &Meta) -> impl Iterator<Item = &'static str> {
    let hints = [
        meta.read_only(),
        // What is only assumed of an imported tool is not its claim.
        meta.destructive()
            .filter(|_| meta.get(Meta::DESTRUCTIVE).is_some()),
        meta.idempotent(),
        meta.open_world(),
        Some(meta.needs_approval()),
    ];
    let words = [
        "read-only",
        "destructive",
        "idempotent",
        "open-world",
        "needs approval",
    ];
    hints
        .into_iter()
        .zip(words)
        .filter_map(|(hint, word)| hint?.then_some(word))
}

fn add_section(Section { summary, fields }: &Section, blocks: &mut Vec<String>) {
    blocks.push(paragraphs(&summary.description));
    match (summary.kind.as_str(), summary.notes()) {
        ("object", notes) if notes.is_empty() && fields.is_empty() => {
            blocks.push("No fields.".to_owned())
        }
        ("object", notes) if notes.is_empty() => {}
        (kind, notes) if notes.is_empty() => blocks.push(code(kind)),
        (kind, notes) => blocks.push(format!("{}, {}", code(kind), escape(&one_line(&notes)))),
    }
    if !fields.is_empty() {
        let head = "| Field | Type | Required | Limits | Default | Description |\n|---|---|---|---|---|---|";
        blocks.push(
            fields
                .iter()
                .map(row)
                .fold(head.to_owned(), |table, row| table + "\n" + &row),
        );
    }
}

fn row(field: &Field) -> String {
    let required = match (&field.when, field.required) {
        (None, true) => "yes".to_owned(),
        (None, false) => "no".to_owned(),
        (Some(when), true) => line(when),
        (Some(when), false) => format!("no, and only {}", line(when)),
    };
    let limits = field
        .limits
        .iter()
        .map(|limit| match limit.strip_prefix("matches ") {
            Some(pattern) => format!("matches {}", code(pattern)),
            None => line(limit),
        });
    let limits = limits.collect::<Vec<_>>().join(", ");
    let default = field.default.as_deref().map(code).unwrap_or_default();
    let cells = [
        code(&field.name),
        code(&field.kind),
        required,
        limits,
        default,
        line(&field.description),
    ];
    format!(
        "| {} |",
        cells.map(|cell| cell.replace('|', "\\|")).join(" | ")
    )
}

pub(super) fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn code(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, pad) = (
        "`".repeat(longest + 1),
        if longest > 0 || text.is_empty() {
            " "
        } else {
            ""
        },
    );
    format!(
        "{fence}{pad}{}{pad}{fence}",
        text.replace(['\n', '\r'], " ")
    )
}

fn paragraphs(text: &str) -> String {
    let starts_block = |line: &str| {
        line.starts_with(['#', '=', '~', '|']) || line.starts_with("--") || line == "-"
    };
    let lines = text.trim().lines().map(line).map(|line| {
        if starts_block(&line) {
            format!("\\{line}")
        } else {
            line
        }
    });
    lines.collect::<Vec<_>>().join("\n")
}

/// One line, with its plain code spans kept.
fn line(text: &str) -> String {
    let text = one_line(text);
    let pieces: Vec<&str> = text.split('`').collect();
    // Two backticks in a row would open a span of another length, so then none is trusted.
    let inner = pieces.get(1..pieces.len() - 1).unwrap_or_default();
    if pieces.len().is_multiple_of(2) || inner.contains(&"") {
        return escape(&text);
    }
    let pieces = pieces.iter().enumerate();
    pieces
        .map(|(index, piece)| {
            if index % 2 == 1 {
                code(piece)
            } else {
                escape(piece)
            }
        })
        .collect()
}

fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '<' => escaped.push_str("&lt;"),
            '&' => escaped.push_str("&amp;"),
            '\\' | '`' | '[' | ']' | '*' => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}
