//! Standard output and standard error. Whatever comes from a tool or a file is printed as text, never as a command to
//! the terminal.

use std::{
    fmt::Display,
    io::{ErrorKind, IsTerminal, Write},
};

use anstyle::{AnsiColor, Style};
use serde_json::Value;
use standard_tool::Skipped;
use standard_tool_schema::digits;
use unicode_width::UnicodeWidthStr;

use crate::Failure;

pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const RED: Style = AnsiColor::Red.on_default().bold();
pub(crate) const YELLOW: Style = AnsiColor::Yellow.on_default().bold();

/// Control characters, and the marks that reorder a line.
fn is_active(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t')
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text with each active character spelled as in JSON, so JSON text keeps its meaning.
pub(crate) fn inert(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").chars() {
        if is_active(c) {
            safe.push_str(&format!("\\u{:04x}", u32::from(c)))
        } else {
            safe.push(c)
        }
    }
    safe
}

/// Someone else's text, on one line and in a style.
pub(crate) fn styled(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", one_line(text))
}

/// The columns that [`styled`] text fills. A Chinese character takes two, and a combining accent none.
pub(crate) fn width(text: &str) -> usize {
    one_line(text).width()
}

fn one_line(text: &str) -> String {
    inert(&text.split_whitespace().collect::<Vec<_>>().join(" "))
}

/// Prints text whose foreign parts are already inert. Styles reach a terminal only. A closed pipe is no failure.
pub(crate) fn print(text: &str) -> Result<(), Failure> {
    write(anstream::stdout().lock(), text)
}

/// Prints someone else's text as whole lines. A pipe or a file gets its very bytes.
pub(crate) fn print_raw(mut text: String) -> Result<(), Failure> {
    if !text.ends_with('\n') {
        text.push('\n');
    }
    let stdout = std::io::stdout();
    if stdout.is_terminal() {
        return print(&inert(&text));
    }
    write(stdout.lock(), &text)
}

fn write(mut stdout: impl Write, text: &str) -> Result<(), Failure> {
    match stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush())
    {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Failure::failed(format!("cannot print: {error}")))
        }
        _ => Ok(()),
    }
}

/// Prints indented JSON, with the digits of any stand-in.
pub(crate) fn print_json(value: &Value) -> Result<(), Failure> {
    print(&inert(&(digits::write_pretty(value) + "\n")))
}

/// Prints rows of someone else's text in aligned columns.
#[cfg(feature = "import")]
pub(crate) fn print_table<const N: usize>(rows: &[[&str; N]]) -> Result<(), Failure> {
    let widest = |column: usize| rows.iter().map(|row| width(row[column])).max();
    let widths: [usize; N] = std::array::from_fn(|column| widest(column).unwrap_or(0));
    let mut table = String::new();
    for row in rows {
        let mut line = String::new();
        for (cell, room) in row.iter().zip(widths) {
            line += &one_line(cell);
            line += &" ".repeat(room - width(cell) + 2);
        }
        table += line.trim_end();
        table.push('\n');
    }
    print(&table)
}

/// Says on standard error that something is amiss.
pub(crate) fn warn(message: impl Display) {
    say(YELLOW, "warning", &message);
}

pub(crate) fn warn_skipped(tool: &Skipped) {
    warn(format!("skipped `{}`: {}", tool.name(), tool.reason()));
}

/// Says on standard error what is going on.
pub(crate) fn note(message: impl Display) {
    say(BOLD, "note", &message);
}

pub(crate) fn error(message: impl Display) {
    say(RED, "error", &message);
}

fn say(style: Style, label: &str, message: &dyn Display) {
    // There is nowhere left to report a failure of standard error.
    _ = writeln!(
        anstream::stderr().lock(),
        "{style}{label}:{style:#} {}",
        inert(&message.to_string())
    );
}
