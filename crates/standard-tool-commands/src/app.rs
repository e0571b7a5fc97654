use std::{ffi::OsString, future::ready, pin::Pin, process::ExitCode, thread};

use clap::FromArgMatches;
use standard_tool::Context;

use crate::{
    Failure, Flag, Flags, Source,
    grammar::{self, Command},
    identity::Identity,
    reshape::Reshaping,
    terminal,
};
#[cfg(feature = "import")]
use crate::{flags::Purpose, import::Management};

/// Schemas and values are walked recursively, and an unoptimised build has large frames.
const STACK_SIZE: usize = 32 << 20;

type Load<'a> = Box<dyn FnOnce(Flags) -> Loading<'a> + Send + 'a>;
type Loading<'a> = Pin<Box<dyn Future<Output = Result<Source, Failure>> + 'a>>;

/// The command line of a program that has tools.
///
/// It runs on a thread and a Tokio runtime of its own, so `main` needs neither. Open whatever needs a runtime, such as
/// a database pool, inside [`run_with`](Self::run_with).
#[derive(Debug)]
#[must_use = "nothing happens until `run`"]
pub struct Commands {
    identity: Identity,
    flags: Vec<Flag>,
    pub(crate) imports: bool,
    args: Option<Vec<OsString>>,
    context: Option<Context>,
}

impl Commands {
    /// A command line with this name, which is also the name of its MCP server.
    pub fn new(name: impl Into<String>) -> Self {
        let identity = Identity {
            name: name.into(),
            ..Identity::default()
        };
        Self {
            identity,
            flags: Vec::new(),
            imports: false,
            args: None,
            context: None,
        }
    }

    /// Sets what `--version` and the MCP server report.
    pub fn version(mut self, version: impl Into<String>) -> Self {
        self.identity.version = Some(version.into());
        self
    }

    /// Sets the first line of `--help`.
    pub fn about(mut self, about: impl Into<String>) -> Self {
        self.identity.about = Some(about.into());
        self
    }

    /// Sets the context that every call starts from, in place of the [`Source`]'s.
    pub fn context(mut self, context: Context) -> Self {
        self.context = Some(context);
        self
    }

    /// Adds an option of your own, which [`run_with`](Self::run_with) can read.
    pub fn flag(mut self, flag: Flag) -> Self {
        self.flags.retain(|other| other.name != flag.name);
        self.flags.push(flag);
        self
    }

    /// Parses these arguments, without the program's name, in place of the process's. This is how a program with a
    /// parser of its own hands over the rest of its line.
    pub fn args(mut self, args: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.args = Some(args.into_iter().map(Into::into).collect());
        self
    }

    /// Runs the command that the line names, and gives the status for `main` to return.
    #[must_use = "return it from `main`"]
    pub fn run(self, tools: impl Into<Source>) -> ExitCode {
        let source = tools.into();
        self.run_boxed(Box::new(|_| Box::pin(ready(Ok(source)))))
    }

    /// Like [`run`](Self::run), with tools that are loaded once the line is known to be good.
    ///
    /// ```
    /// use standard_tool::{Context, ToolSet};
    /// use standard_tool_commands::{Commands, Failure, Flag, Source};
    ///
    /// struct User(String);
    ///
    /// let status = Commands::new("shop")
    ///     .flag(Flag::option("user", "NAME", "Whom to act for"))
    ///     .args(["list", "--user", "ada"])
    ///     .run_with(|flags| async move {
    ///         let user = flags.get("user").ok_or_else(|| Failure::usage("give --user"))?;
    ///         Ok(Source::new(ToolSet::new()).context(Context::new().with(User(user.into()))))
    ///     });
    /// assert_eq!(status, std::process::ExitCode::SUCCESS);
    /// ```
    #[must_use = "return it from `main`"]
    pub fn run_with<F, Fut, S>(self, load: F) -> ExitCode
    where
        F: FnOnce(Flags) -> Fut + Send,
        Fut: Future<Output = Result<S, Failure>>,
        S: Into<Source>,
    {
        self.run_boxed(Box::new(|flags| {
            Box::pin(async move { load(flags).await.map(Into::into) })
        }))
    }

    /// Nothing from here on is generic, or each program would compile the whole command line again.
    fn run_boxed(self, load: Load<'_>) -> ExitCode {
        let outcome = thread::scope(|scope| {
            let main = thread::Builder::new()
                .stack_size(STACK_SIZE)
                .spawn_scoped(scope, || self.start(load));
            main.map_err(Failure::failed)?
                .join()
                .unwrap_or_else(|_| Err(Failure::failed("the command panicked")))
        });
        outcome.unwrap_or_else(|failure| {
            terminal::error(&failure);
            ExitCode::from(failure.status)
        })
    }

    fn start(self, load: Load<'_>) -> Result<ExitCode, Failure> {
        let mut parser = grammar::parser(&self.identity, &self.flags);
        #[cfg(feature = "import")]
        if self.imports {
            parser = Management::add_to(parser, &self.flags);
        }
        let args = self
            .args
            .unwrap_or_else(|| std::env::args_os().skip(1).collect());
        let line = std::iter::once(OsString::from(&self.identity.name)).chain(args);
        let matches = match parser.try_get_matches_from_mut(line) {
            Ok(matches) => matches,
            Err(message) => {
                _ = message.print();
                return Ok(ExitCode::from(if message.use_stderr() { 2 } else { 0 }));
            }
        };
        #[cfg(feature = "import")]
        if let Some(command) = Management::read(&matches) {
            let flags = Flags::read(&self.flags, &matches, Vec::new(), Purpose::All);
            return block_on(self.imports, command.run(flags)).map(|()| ExitCode::SUCCESS);
        }
        let command = Command::from_arg_matches(&matches).map_err(Failure::usage)?;
        if let Command::Completions { shell } = command {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut parser, &self.identity.name, &mut script);
            return terminal::print(&String::from_utf8_lossy(&script)).map(|()| ExitCode::SUCCESS);
        }
        let reshaping = Reshaping::read(&matches)?;
        let purpose = command.purpose(&matches, &reshaping);
        let flags = Flags::read(&self.flags, &matches, reshaping.pinned(), purpose);
        block_on(self.imports, async {
            let mut source = load(flags).await?;
            source.context = self.context.unwrap_or(source.context);
            let cleanup = source
                .cleanup
                .take()
                .and_then(|cleanup| cleanup.into_inner().ok());
            let outcome = match reshaping.apply(&mut source) {
                Ok(()) => execute(command, source, self.identity, cleanup.is_some()).await,
                Err(failure) => Err(failure),
            };
            if let Some(cleanup) = cleanup {
                cleanup.await;
            }
            outcome
        })
    }
}

fn block_on<T>(
    is_gateway: bool,
    work: impl Future<Output = Result<T, Failure>>,
) -> Result<T, Failure> {
    let mut builder = tokio::runtime::Builder::new_multi_thread();
    if is_gateway {
        // It shares the cores with its servers, and a client may start one of us for each of them.
        let cores = thread::available_parallelism().map_or(1, usize::from);
        builder.worker_threads((cores / 2).clamp(1, 4));
    }
    let runtime = builder.thread_stack_size(STACK_SIZE).enable_all().build();
    let runtime = runtime.map_err(Failure::failed)?;
    let outcome = runtime.block_on(work);
    // A read of standard input may never end.
    runtime.shutdown_background();
    outcome
}

async fn execute(
    command: Command,
    source: Source,
    identity: Identity,
    has_cleanup: bool,
) -> Result<ExitCode, Failure> {
    for tool in source
        .list
        .skipped
        .iter()
        .filter(|_| !command.names_one_tool())
    {
        terminal::warn_skipped(tool);
    }
    // With nothing to clean up, a signal may as well end the process.
    let catches_signals = has_cleanup && !command.is_server();
    tokio::select! {
        biased;
        Ok(status) = interrupted(), if catches_signals => Ok(ExitCode::from(status)),
        outcome = tokio::spawn(command.run(source, identity)) => outcome.map_err(Failure::failed)?.map(|()| ExitCode::SUCCESS),
    }
}

/// Waits for a signal, and gives the status by which shells report it.
async fn interrupted() -> std::io::Result<u8> {
    #[cfg(unix)]
    {
        let mut terminate =
            tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
        tokio::select! {
            _ = terminate.recv() => Ok(143),
            interrupt = tokio::signal::ctrl_c() => interrupt.map(|()| 130),
        }
    }
    #[cfg(not(unix))]
    tokio::signal::ctrl_c().await.map(|()| 130)
}
