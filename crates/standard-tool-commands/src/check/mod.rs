//! `check`.

pub(crate) mod column;
mod table;

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashSet},
};

use anstyle::Style;
use clap::Args;
use standard_tool_providers::{FindingKind, Provider};

use self::{
    column::{Column, Row},
    table::table,
};
use crate::{
    Failure, Source,
    providers::{fail_if_refused, provider_parser},
    terminal::{self, BOLD, DIM, RED, YELLOW, styled},
};

/// The columns of a terminal that the report stays within.
const WIDTH: usize = 100;

#[derive(Debug, Args)]
pub(crate) struct Check {
    /// The provider's API; may be repeated [default: all]
    #[arg(long, value_name = "PROVIDER", value_parser = provider_parser())]
    to: Vec<Provider>,
    /// Use strict mode, on each provider that has one
    #[arg(long)]
    strict: bool,
    /// List every finding, also those that take no argument away
    #[arg(long)]
    all: bool,
    /// Print an array of {provider, tool, path, kind, message}
    #[arg(long)]
    json: bool,
}

impl Check {
    pub(crate) fn run(&self, source: &Source) -> Result<(), Failure> {
        let all =
            Provider::all().map(|provider| (self.strict && provider.supports_strict(), provider));
        let chosen: Vec<_> = if self.to.is_empty() {
            all.collect()
        } else {
            self.to.iter().map(|to| (self.strict, to.clone())).collect()
        };
        let columns: Vec<Column> = chosen
            .into_iter()
            .map(|(strict, provider)| {
                Column::new(
                    provider.strict(strict),
                    &source.list.tools,
                    &source.list.skipped,
                )
            })
            .collect();
        let rows = || columns.iter().flat_map(|column| &column.rows);
        if self.json {
            terminal::print_json(&rows().map(Row::to_json).collect())?;
        } else {
            let findings = findings(rows(), columns.len(), self.all);
            terminal::print(&(table(source, &columns) + &findings))?;
        }
        fail_if_refused(
            rows()
                .filter(|row| row.kind == FindingKind::Refused)
                .map(|row| &row.tool)
                .collect::<HashSet<_>>()
                .len(),
        )
    }
}

fn style(kind: FindingKind) -> Style {
    match kind {
        FindingKind::Refused => RED,
        FindingKind::Narrowed | FindingKind::NotStrict => YELLOW,
        FindingKind::Rewritten => DIM,
        _ => Style::new(),
    }
}

/// One line of the findings.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Line<'a> {
    kind: Reverse<FindingKind>,
    /// A tool and a path, or several tools.
    subject: String,
    message: &'a str,
    providers: Vec<&'a str>,
}

/// Worst first, with a finding that several providers share listed once. Unless `lists_all`, so is
/// one that several whole tools share.
fn lines<'a>(rows: impl Iterator<Item = &'a Row>, lists_all: bool) -> Vec<Line<'a>> {
    let mut by_place = BTreeMap::<_, Vec<&str>>::new();
    for row in rows {
        let key = (row.kind, &row.tool, &row.path, row.message.as_str());
        by_place.entry(key).or_default().push(row.provider);
    }
    let mut lines = Vec::new();
    let mut shared = BTreeMap::<_, Vec<&str>>::new();
    for ((kind, tool, path, message), providers) in by_place {
        if path.is_empty() && !lists_all && is_loss(kind) {
            shared
                .entry((kind, message, providers))
                .or_default()
                .push(tool);
            continue;
        }
        lines.push(Line {
            kind: Reverse(kind),
            subject: format!("{tool} {path}"),
            message,
            providers,
        });
    }
    for ((kind, message, providers), tools) in shared {
        let subject = match tools.as_slice() {
            [first, others @ ..] if others.len() > 2 => {
                format!("{first} and {} more tools", others.len())
            }
            few => few.join(", "),
        };
        lines.push(Line {
            kind: Reverse(kind),
            subject,
            message,
            providers,
        });
    }
    lines.sort();
    lines
}

/// Whether it costs a tool, an argument or strict mode.
fn is_loss(kind: FindingKind) -> bool {
    !matches!(kind, FindingKind::Rewritten | FindingKind::Loosened)
}

/// Unless `lists_all`, what is no loss is only counted.
fn findings<'a>(
    rows: impl Iterator<Item = &'a Row>,
    provider_count: usize,
    lists_all: bool,
) -> String {
    let mut text = String::new();
    let mut heading = None;
    let mut unlisted = BTreeMap::<FindingKind, usize>::new();
    for line in lines(rows, lists_all) {
        let Reverse(kind) = line.kind;
        if !lists_all && !is_loss(kind) {
            *unlisted.entry(kind).or_default() += 1;
            continue;
        }
        if heading.replace(kind) != Some(kind) {
            text += &format!(
                "\n{}: {}\n",
                styled(style(kind).bold(), kind.as_str()),
                meaning(kind)
            );
        }
        let subject = format!("{}:", line.subject.trim_end());
        let mut words = vec![(BOLD, subject.as_str())];
        let providers = match line.providers.len() {
            count if count == provider_count && count > 3 => "(all)".to_owned(),
            _ => format!("({})", line.providers.join(", ")),
        };
        if provider_count > 1 {
            words.extend(line.message.split(' ').map(|word| (Style::new(), word)));
            words.extend(providers.split(' ').map(|word| (DIM, word)));
            text += &wrap(words);
        } else {
            text += &format!(
                "  {} {}\n",
                styled(BOLD, &subject),
                styled(Style::new(), line.message)
            );
        }
    }
    text + &counts(&unlisted)
}

/// Indented lines of these words.
fn wrap<'a>(words: impl IntoIterator<Item = (Style, &'a str)>) -> String {
    let (mut text, mut used) = (" ".to_owned(), 1);
    for (style, word) in words {
        let width = 1 + terminal::width(word);
        if used > 3 && used + width > WIDTH {
            text += "\n   ";
            used = 3;
        }
        text += &format!(" {}", styled(style, word));
        used += width;
    }
    text + "\n"
}

fn counts(unlisted: &BTreeMap<FindingKind, usize>) -> String {
    if unlisted.is_empty() {
        return String::new();
    }
    let mut text = "\n".to_owned();
    for (kind, count) in unlisted.iter().rev() {
        text += &format!("{count} {kind}: {}\n", meaning(*kind));
    }
    text + "--all lists every finding\n"
}

fn meaning(kind: FindingKind) -> &'static str {
    match kind {
        FindingKind::Refused => "the tool can't be sent",
        FindingKind::Narrowed => "some valid argument can no longer be sent",
        FindingKind::NotStrict => "the tool is sent without strict mode",
        FindingKind::Loosened => "the model may send what the call then refuses",
        _ => "the meaning is the same",
    }
}
