//! `list`, `show` and `docs`.

use anstyle::Style;
use clap::{Args, ValueEnum};
use standard_tool::{
    __private::{Field, Outline, Section, hints},
    StandardTool, Tool, docs,
};
use standard_tool_schema::words::phrases::cut_at;

use crate::{
    Failure, Source, example,
    identity::Identity,
    terminal::{BOLD, DIM, inert, print, print_json, styled},
};

/// In a list, a signature or description is cut after this many characters. `show` has the rest.
const LONGEST_LINE: usize = 240;

#[derive(Debug, Args)]
pub(crate) struct List {
    /// Print an MCP tools/list result, which `standard-tool --from` reads
    #[arg(long)]
    json: bool,
}

#[derive(Debug, Args)]
pub(crate) struct Show {
    /// The tool's name
    tool: String,
}

#[derive(Debug, Args)]
pub(crate) struct Docs {
    /// Who will read it
    #[arg(long, value_enum, default_value_t = Format::Markdown)]
    format: Format,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Format {
    /// Reference pages, for people
    Markdown,
    /// A compact list, for a model
    Prompt,
}

impl List {
    pub(crate) fn run(&self, source: &Source) -> Result<(), Failure> {
        if self.json {
            return print_json(
                &standard_tool_mcp::list::to_json(&source.list.tools).map_err(Failure::failed)?,
            );
        }
        let entry = |tool: &Tool| {
            let parameters = tool
                .input_json_schema()
                .ok()
                .flatten()
                .map(Outline::signature)
                .unwrap_or_default();
            let summary = tool
                .definition()
                .description()
                .trim()
                .split("\n\n")
                .next()
                .unwrap_or_default();
            let (parameters, summary) = (
                plain(&cut_at(&parameters, LONGEST_LINE)),
                plain(&cut_at(summary, LONGEST_LINE)),
            );
            format!(
                "{}({parameters}){}\n    {summary}\n",
                styled(BOLD, tool.name()),
                badges(tool)
            )
        };
        print(&source.list.tools.iter().map(entry).collect::<String>())
    }
}

impl Show {
    pub(crate) fn run(&self, source: &Source, identity: &Identity) -> Result<(), Failure> {
        let tool = source.find(&self.tool)?;
        let title = tool
            .definition()
            .title()
            .map(|title| format!(": {}", plain(title)))
            .unwrap_or_default();
        let mut page = format!("{}{title}{}\n", styled(BOLD, tool.name()), badges(tool));
        page += &indented(tool.definition().description(), 2);
        for (heading, schema) in [
            ("Input", tool.input_json_schema()),
            ("Result", tool.output_json_schema()),
        ] {
            match Outline::new(schema) {
                Some(Outline { root, types }) => {
                    page += &section(heading, &root);
                    page.extend(
                        types
                            .iter()
                            .map(|named| section(&named.summary.name, named)),
                    );
                }
                None => page += &format!("\n{}\n  not described\n", styled(BOLD, heading)),
            }
        }
        let call = [
            identity.name.clone(),
            "call".to_owned(),
            shell_words::quote(tool.name()).into_owned(),
        ];
        let example = call
            .into_iter()
            .chain(example::arguments(tool))
            .collect::<Vec<_>>()
            .join(" ");
        print(&format!(
            "{page}\n{}\n  {}\n",
            styled(BOLD, "Example"),
            inert(&example)
        ))
    }
}

impl Docs {
    pub(crate) fn run(&self, source: &Source) -> Result<(), Failure> {
        print(&inert(&match self.format {
            Format::Markdown => docs::markdown(&source.list.tools),
            Format::Prompt => docs::prompt(&source.list.tools),
        }))
    }
}

fn section(heading: &str, Section { summary, fields }: &Section) -> String {
    let kind = if summary.kind == "object" {
        String::new()
    } else {
        format!(": {}", plain(&summary.kind))
    };
    let none = if summary.kind == "object" && fields.is_empty() {
        "  no fields\n"
    } else {
        ""
    };
    let head = format!(
        "\n{}{kind}{}\n{}",
        styled(BOLD, heading),
        notes(summary),
        indented(&summary.description, 2)
    );
    fields.iter().fold(head + none, |text, field| {
        let (label, kind, description) = (
            plain(&field.label()),
            plain(&field.kind),
            indented(&field.description, 6),
        );
        text + &format!("  {label}: {kind}{}\n{description}", notes(field))
    })
}

fn notes(field: &Field) -> String {
    Some(field.notes())
        .filter(|notes| !notes.is_empty())
        .map(|n| format!("  {}", styled(DIM, &format!("({n})"))))
        .unwrap_or_default()
}

fn badges(tool: &Tool) -> String {
    hints(tool.definition().meta())
        .map(|hint| format!(" {}", styled(DIM, &format!("[{hint}]"))))
        .collect()
}

fn plain(text: &str) -> String {
    styled(Style::new(), text)
}

fn indented(text: &str, margin: usize) -> String {
    inert(text.trim())
        .lines()
        .map(|line| format!("{:margin$}{line}\n", ""))
        .collect()
}
