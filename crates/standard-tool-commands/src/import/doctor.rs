//! `doctor`: starts each server as its client would, and says what is wrong and what to do.

use std::{path::Path, time::Instant};

use clap::Args;
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use standard_tool_config::{App, Config, ConfigErrorKind, ServerEntry};
use standard_tool_mcp::__private::Snapshot;
use standard_tool_providers::{Fitter, Portable, Provider};
use standard_tool_schema::words::phrases::{count, names};

use super::{
    clients::{Clients, Origin, check_servers},
    gateway::failure,
};
use crate::{
    Failure, Flags, Source, approval, lint,
    terminal::{self, BOLD, RED, inert, styled},
};

/// More at once would slow one another, and their times would mislead.
const AT_ONCE: usize = 4;

/// Codex gives up on a server after 10 seconds.
const SLOW_MILLISECONDS: u128 = 10_000;

/// About 10,000 tokens, which each request carries.
const LARGE_BYTES: usize = 40_000;

#[derive(Debug, Args)]
pub(crate) struct Doctor {
    #[command(flatten)]
    clients: Clients,
    /// Print an array of {file, server, status, wrapped, milliseconds, tools, bytes, refusedAsWritten, notes, problems}
    #[arg(long)]
    json: bool,
}

#[derive(Default)]
struct Report {
    file: String,
    server: String,
    status: &'static str,
    is_wrapped: bool,
    /// The time to start and list, the number of tools, and the size of their declarations.
    figures: Option<(u128, usize, usize)>,
    /// The tools that only the wrapper gets past a provider.
    mended: Vec<String>,
    notes: Vec<String>,
    /// Each with its fix.
    problems: Vec<(String, String)>,
}

impl Doctor {
    pub(super) async fn run(&self, flags: &Flags) -> Result<(), Failure> {
        let (mut reports, mut configs) = (Vec::new(), Vec::new());
        for file in self.clients.files(flags)? {
            match Config::from_file(&file.path) {
                Ok(config) => configs.push((
                    file,
                    super::timeout(flags)?
                        .into_iter()
                        .fold(config, Config::timeout),
                )),
                Err(error) if file.origin == Origin::Named => return Err(failure(&[error])),
                Err(error) if error.is_without_servers() => {}
                Err(error) => {
                    let problems = vec![(error.to_string(), "correct the file".into())];
                    reports.push(Report {
                        file: file.path.display().to_string(),
                        status: "failed",
                        problems,
                        ..Report::default()
                    });
                }
            }
        }
        check_servers(
            flags,
            &Vec::from_iter(
                configs
                    .iter()
                    .flat_map(|(_, config)| config.servers())
                    .map(ServerEntry::name),
            ),
        )?;
        for (file, config) in configs {
            let config = config.filter(|entry| {
                !flags.is_set("server") || flags.get_all("server").any(|name| name == entry.name())
            });
            let may_start = announce(&file.path, &config, file.origin);
            let examined = config
                .servers()
                .iter()
                .map(|entry| examine(&file.path, &config, entry, may_start));
            reports.extend(
                stream::iter(examined)
                    .buffered(AT_ONCE)
                    .collect::<Vec<_>>()
                    .await,
            );
        }
        match self.json {
            true => terminal::print_json(&reports.iter().map(Report::json).collect())?,
            false if reports.is_empty() => terminal::note("the clients' files list no servers"),
            false => terminal::print(&text(&reports))?,
        }
        match reports.iter().map(|report| report.problems.len()).sum() {
            0 => Ok(()),
            problems => Err(Failure::failed(format!(
                "doctor found {}",
                count(problems, "problem")
            ))),
        }
    }
}

/// Names what will run, and says whether it may.
fn announce(file: &Path, config: &Config, origin: Origin) -> bool {
    let config = config
        .clone()
        .unwrapped()
        .filter(|entry| entry.is_enabled() && !entry.is_gateway() && entry.problem().is_none());
    let programs = Vec::from_iter(
        config
            .servers()
            .iter()
            .map(|entry| format!("{} ({})", entry.name(), entry.target().unwrap_or("-"))),
    )
    .join(", ");
    if programs.is_empty() {
        return true;
    } else if origin == Origin::Project {
        return approval::confirm(&format!(
            "{} belongs to this project. Start {programs}?",
            file.display()
        )) == Some(true);
    }
    terminal::note(format!(
        "starting the servers of {}: {programs}",
        file.display()
    ));
    true
}

async fn examine(file: &Path, config: &Config, entry: &ServerEntry, may_start: bool) -> Report {
    let mut report = Report {
        file: file.display().to_string(),
        server: entry.name().to_owned(),
        status: "skipped",
        is_wrapped: entry.is_wrapped(),
        ..Report::default()
    };
    let config = config
        .clone()
        .filter(|it| it.name() == entry.name())
        .unwrapped();
    let lacks_program = config.servers().iter().any(ServerEntry::lacks_program);
    let install = shell_words::join(
        ["standard-tool", "install", &report.file]
            .into_iter()
            .chain(["--server", entry.name()]),
    );
    match entry.problem() {
        _ if !entry.is_enabled() => report.notes.push("it is switched off".into()),
        _ if entry.is_gateway() => report.notes.push("it is a gateway to this same file".into()),
        Some(problem) if problem.kind() == ConfigErrorKind::Unsupported => report.notes.push(format!("only its client can start it: {}", problem.reason())),
        Some(problem) => report.fail(problem.reason(), "correct its entry, as the message says"),
        None if lacks_program => report.fail("its program can't be found", "install it, or give its whole path in `command`"),
        None if entry.lacks_program() => report.fail("the standard-tool in its `command` can't be found", &format!("run `{install}`")),
        None if !may_start => report.notes.push(format!("a project's servers start only if you agree, or name its file: `standard-tool doctor {}`", shell_words::quote(&report.file))),
        None => {
            let started = Instant::now();
            let is_url = config.servers().iter().any(|it| it.transport() == Some("http"));
            let gateway = config.connect().await;
            let (milliseconds, view) = (started.elapsed().as_millis(), gateway.view());
            gateway.shutdown().await;
            match view.servers.into_iter().find_map(|server| server.failure) {
                Some(failure) => report.failed_to_start(failure.reason(), is_url),
                None => report.judge(view.snapshot, milliseconds, entry, &install),
            }
        }
    }
    report
}

impl Report {
    fn fail(&mut self, problem: &str, fix: &str) {
        self.status = "failed";
        self.problems.push((problem.to_owned(), fix.to_owned()));
    }

    fn failed_to_start(&mut self, reason: &str, is_url: bool) {
        match reason.split_once("needs a sign-in; ") {
            // The client keeps its own tokens, which we don't read.
            Some((_, login)) if !self.is_wrapped => self.notes.push(format!("it needs a sign-in, which its client may have; to check it here, {login}")),
            Some((_, login)) => self.fail("it needs a sign-in", login),
            None if reason == "it offers no tools" => {
                self.status = "ok";
                return self.notes.push(reason.to_owned());
            }
            None if is_url => return self.fail(reason, "check its URL and its headers"),
            None => return self.fail(reason, "run its command in a terminal, and check its `args` and `env`; a client passes on little of your shell's environment"),
        }
        self.status = "needs-sign-in";
    }

    fn judge(&mut self, list: Snapshot, milliseconds: u128, entry: &ServerEntry, install: &str) {
        self.status = "ok";
        let entries = list.raw.iter().flat_map(|raw| raw.entries());
        let bytes = entries
            .map(|(_, entry)| {
                ["name", "description", "inputSchema"]
                    .map(|key| entry[key].to_string().len())
                    .iter()
                    .sum::<usize>()
            })
            .sum();
        self.figures = Some((milliseconds, list.tools.len(), bytes));
        if milliseconds > SLOW_MILLISECONDS {
            self.problems.push((
                "it takes over 10 s to start, and some clients give up by then".into(),
                "install its package, so that no start downloads it, or raise the client's timeout"
                    .into(),
            ));
        }
        if bytes > LARGE_BYTES {
            self.notes.push("its declarations are large; in a wrapped entry, `--only GLOB` or `--search` before the `--` makes them smaller".into());
        }
        for tool in &list.tools {
            let (name, most) = App::tool_name(entry.app(), entry.name(), tool.name());
            if let Some(excess @ 1..) = name.chars().count().checked_sub(most) {
                let fix = match excess < entry.name().chars().count() {
                    true => format!("shorten the entry's name by {}", count(excess, "character")),
                    false => "wrap the entry without `--keep-names`, which shortens the name, or leave the tool out".into(),
                };
                self.problems.push((
                    format!(
                        "the client calls a tool `{name}`, which is longer than {most} characters"
                    ),
                    fix,
                ));
            }
        }

        let fitted = Fitter::new(
            Provider::from(Portable::new())
                .skip_refused(true)
                .keep_names(true),
        )
        .fit(&list.tools)
        .map(|(tools, _)| tools)
        .unwrap_or_default();
        let remaining = lint::refusals(&Source::new(fitted.clone()));
        let mut providers = Vec::new();
        for refusal in lint::refusals(&Source::of(list)) {
            if fitted.get(&refusal.tool).is_some()
                && !remaining.iter().any(|it| it.tool == refusal.tool)
            {
                providers.extend(refusal.providers);
                self.mended.push(refusal.tool);
            } else {
                self.problems.push((
                    format!(
                        "`{}` is refused, also when wrapped: {}",
                        refusal.tool, refusal.message
                    ),
                    format!("tell the server's author: {}", refusal.fix),
                ));
            }
        }
        providers.sort_unstable();
        providers.dedup();
        let refused = format!(
            "as written, {} would refuse {}",
            providers.join(", "),
            names(self.mended.iter().map(String::as_str))
        );
        match (self.mended.is_empty(), self.is_wrapped) {
            (true, _) => {}
            (_, true) => self
                .notes
                .push(format!("{refused}, which the wrapper mends")),
            _ => self.problems.push((refused, format!("run `{install}`"))),
        }
    }

    fn json(&self) -> Value {
        json!({
            "file": self.file,
            "server": self.server,
            "status": self.status,
            "wrapped": self.is_wrapped,
            "milliseconds": self.figures.map(|it| it.0),
            "tools": self.figures.map(|it| it.1),
            "bytes": self.figures.map(|it| it.2),
            "refusedAsWritten": self.mended,
            "notes": self.notes,
            "problems": Value::from_iter(self.problems.iter().map(|(problem, fix)| json!({"problem": problem, "fix": fix}))),
        })
    }
}

fn text(reports: &[Report]) -> String {
    let mut text = String::new();
    for file in reports.chunk_by(|one, other| one.file == other.file) {
        text += &format!("{}\n", styled(BOLD, &file[0].file));
        for report in file {
            let state = report.figures.map_or_else(
                || report.status.replace('-', " "),
                |(milliseconds, tools, bytes)| {
                    format!(
                        "started in {milliseconds} ms, {}, {:.1} KB of declarations",
                        count(tools, "tool"),
                        bytes as f64 / 1000.0
                    )
                },
            );
            text += &format!(
                "  {}: {state}{}\n",
                styled(BOLD, &report.server),
                if report.is_wrapped { " (wrapped)" } else { "" }
            );
            text.extend(
                report
                    .notes
                    .iter()
                    .map(|note| format!("    {}\n", inert(note))),
            );
            for (problem, fix) in &report.problems {
                text += &format!(
                    "    {RED}problem:{RED:#} {}\n    fix: {}\n",
                    inert(problem).replace('\n', "\n    "),
                    inert(fix)
                );
            }
        }
    }
    text
}
