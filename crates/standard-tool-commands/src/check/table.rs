//! Each tool's largest declaration, and its worst finding for each provider.

use std::collections::HashMap;

use anstyle::Style;
use standard_tool_providers::FindingKind;

use super::{WIDTH, column::Column, style, wrap};
use crate::{
    Source,
    terminal::{self, BOLD, DIM, styled},
};

/// `None` is a tool without findings.
const VERDICTS: [Option<FindingKind>; 6] = [
    None,
    Some(FindingKind::Rewritten),
    Some(FindingKind::Loosened),
    Some(FindingKind::NotStrict),
    Some(FindingKind::Narrowed),
    Some(FindingKind::Refused),
];

type Cell = (Style, String);

/// A column for each provider or, where those don't fit, one for each verdict that counts the providers.
pub(super) fn table(source: &Source, columns: &[Column]) -> String {
    let mut worst = HashMap::new();
    for row in columns.iter().flat_map(|column| &column.rows) {
        let kind = worst
            .entry((row.provider, row.tool.as_str()))
            .or_insert(row.kind);
        *kind = row.kind.max(*kind);
    }
    let loaded = source.list.tools.iter().map(|tool| tool.name());
    let names = loaded.chain(source.list.skipped.iter().map(|tool| tool.name()));
    let longest = names.clone().map(terminal::width).max().unwrap_or(0).max(4);
    let room = |widths: &[usize]| {
        WIDTH.saturating_sub(9 + widths.iter().map(|width| width + 2).sum::<usize>())
    };

    let mut heads: Vec<&str> = columns.iter().map(|column| column.provider).collect();
    let mut widths: Vec<usize> = heads.iter().map(|head| head.len().max(10)).collect();
    let counts = room(&widths) < longest.min(32);
    if counts {
        heads = VERDICTS.into_iter().map(name_of).collect();
        widths = heads.iter().map(|head| head.len()).collect();
    }
    let name_width = longest.min(room(&widths));
    let line = |name: Cell, size: String, cells: Vec<Cell>| {
        // A name that is too long gets a line of its own.
        let name = match name_width.checked_sub(terminal::width(&name.1)) {
            Some(_) => padded(&name, name_width),
            None => format!("{}\n{:name_width$}", styled(name.0, &name.1), ""),
        };
        let cells = cells
            .iter()
            .zip(&widths)
            .map(|(cell, width)| format!("  {}", padded(cell, *width)));
        format!("{name}  {size:>7}{}", cells.collect::<String>())
            .trim_end()
            .to_owned()
            + "\n"
    };

    let bold = |text: &str| (BOLD, text.to_owned());
    let mut text = line(
        bold("tool"),
        "bytes".to_owned(),
        heads.into_iter().map(bold).collect(),
    );
    let mut total = 0;
    for name in names {
        let declarations = columns.iter().filter_map(|column| column.declaration(name));
        let size = declarations
            .map(|declaration| declaration.to_string().len())
            .max();
        total += size.unwrap_or(0);
        let verdicts = columns
            .iter()
            .map(|column| worst.get(&(column.provider, name)).copied());
        let cells = if counts {
            let count = |verdict| match verdicts.clone().filter(|it| *it == verdict).count() {
                0 => (DIM, "-".to_owned()),
                count => (verdict.map_or(DIM, style), count.to_string()),
            };
            VERDICTS.into_iter().map(count).collect()
        } else {
            verdicts
                .map(|it| (it.map_or(DIM, style), name_of(it).to_owned()))
                .collect()
        };
        let size = size.map_or("-".to_owned(), |size| size.to_string());
        text += &line((Style::new(), name.to_owned()), size, cells);
    }
    text += &line(bold("all"), total.to_string(), Vec::new());
    if counts {
        text += "\nEach number counts providers, and --to shows some by name:\n";
        text += &wrap(columns.iter().map(|column| (DIM, column.provider)));
    }
    text
}

fn name_of(verdict: Option<FindingKind>) -> &'static str {
    verdict.map_or("ok", FindingKind::as_str)
}

fn padded((style, text): &Cell, width: usize) -> String {
    let pad = width.saturating_sub(terminal::width(text));
    format!("{}{:pad$}", styled(*style, text), "")
}
