//! `export` and `answer`.

use clap::{
    Args,
    builder::{PossibleValuesParser, TypedValueParser},
};
use serde_json::{Value, json};
use standard_tool_providers::{
    __private::prepared, BindErrorKind, Bound, Ending, FindingKind, Provider,
};
use standard_tool_schema::digits::Rounded;

use crate::{Failure, Source, files, search, terminal};

pub(crate) fn provider_parser() -> impl TypedValueParser<Value = Provider> {
    PossibleValuesParser::new(Provider::all().map(|provider| provider.name()))
        .try_map(|name| name.parse())
}

#[derive(Debug, Args)]
struct To {
    /// The provider's API
    #[arg(long, value_name = "PROVIDER", value_parser = provider_parser())]
    to: Provider,
    /// Use strict mode, for each tool that can have it
    #[arg(long)]
    strict: bool,
    /// Keep the tools out of the model's context until it searches for them
    #[arg(long)]
    defer: bool,
    /// Don't defer the tools whose name matches, as in 'get_*'; may be repeated
    #[arg(long, value_name = "GLOB", requires = "defer")]
    keep: Vec<String>,
    /// Search here, by `answer`, in place of at the provider
    #[arg(long, requires = "defer")]
    local_search: bool,
}

#[derive(Debug, Args)]
pub(crate) struct Export {
    #[command(flatten)]
    to: To,
}

#[derive(Debug, Args)]
pub(crate) struct Answer {
    #[command(flatten)]
    to: To,
    /// Read a stream: server-sent events, one JSON event on each line, or Bedrock's binary frames
    #[arg(long)]
    stream: bool,
    /// Run nothing, and print each call's decoded arguments or its error
    #[arg(long)]
    dry_run: bool,
    /// Refuse what would be mended: "5" for 5, null for an absent field, and text that is nearly JSON
    #[arg(long)]
    no_repair: bool,
    /// Put a line in place of each image or other media, for a model that takes none
    #[arg(long)]
    no_media: bool,
}

impl To {
    fn provider(&self, source: &Source) -> Result<Provider, Failure> {
        let provider = self.to.clone().strict(self.strict).skip_refused(true);
        if !self.defer {
            return Ok(provider);
        }
        let kept = search::kept(&self.keep, source)?;
        let provider =
            provider.defer(move |tool| !kept.iter().any(|glob| glob.matches(tool.name())));
        Ok(provider.local_search(self.local_search))
    }
}

fn bind(provider: &Provider, source: &Source) -> Result<Bound, Failure> {
    provider
        .bind(&source.list.tools)
        .map_err(|error| match error.kind() {
            BindErrorKind::Unsupported => {
                Failure::usage(format!("--defer: {error}, as `serve --search` does"))
            }
            _ => Failure::failed(error),
        })
}

impl Export {
    pub(crate) fn run(&self, source: &Source) -> Result<(), Failure> {
        let bound = bind(&self.to.provider(source)?, source)?;
        terminal::print_json(bound.declarations())?;
        let count = |kind| {
            bound
                .report()
                .iter()
                .filter(|finding| finding.kind() == kind)
                .count()
        };
        bound
            .report()
            .iter()
            .filter(|finding| finding.kind() == FindingKind::Refused)
            .for_each(terminal::warn);
        let losses = [FindingKind::Narrowed, FindingKind::NotStrict]
            .into_iter()
            .filter(|kind| count(*kind) > 0);
        let losses: Vec<String> = losses
            .map(|kind| format!("{} {kind}", count(kind)))
            .collect();
        if !losses.is_empty() {
            terminal::note(format!(
                "the report has {}; `check` shows it",
                losses.join(" and ")
            ));
        }
        fail_if_refused(count(FindingKind::Refused) + source.list.skipped.len())
    }
}

pub(crate) fn fail_if_refused(count: usize) -> Result<(), Failure> {
    match count {
        0 => Ok(()),
        1 => Err(Failure::failed(
            "1 tool was refused; --exclude leaves it out",
        )),
        _ => Err(Failure::failed(format!(
            "{count} tools were refused; --exclude leaves them out"
        ))),
    }
}

async fn read_response(bound: &Bound) -> Result<Value, Failure> {
    bound.parse(&files::read_stdin().await?).map_err(|error| {
        Failure::usage(format!(
            "standard input: {error}; for a stream, add --stream"
        ))
    })
}

async fn read_stream(bound: &Bound) -> Result<Value, Failure> {
    let mut stream = bound.stream();
    // In pieces, so that the deltas of a long stream don't pile up.
    for piece in files::read_stdin_body().await?.chunks(1 << 16) {
        stream.feed(piece).map_err(Failure::usage)?;
    }
    stream.finish().map_err(Failure::usage)
}

impl Answer {
    pub(crate) async fn run(&self, source: &Source) -> Result<(), Failure> {
        let provider = self.to.provider(source)?.repair(!self.no_repair);
        let bound = bind(&provider.media(!self.no_media), source)?;
        let response = if self.stream {
            read_stream(&bound).await?
        } else {
            read_response(&bound).await?
        };
        match bound.ending(&response) {
            Ok(Ending::Calls { .. } | Ending::Finished { .. }) | Err(_) => {}
            // Without this, a turn that has no call would read as finished.
            Ok(other) => terminal::warn(other),
        }
        if !self.dry_run {
            let items = bound
                .answer(&response, source.context.clone())
                .await
                .map_err(Failure::usage)?;
            return terminal::print_json(&items.into());
        }
        let mut items = Vec::new();
        for call in bound.calls(&response).map_err(Failure::usage)? {
            let call = call.validate().await;
            items.push(match call.arguments() {
                Ok(arguments) => {
                    let exact = prepared(&call).and_then(|it| it.arguments().ok());
                    let arguments = exact.map_or(arguments, Rounded::exact);
                    json!({"id": call.id(), "tool": call.tool(), "arguments": arguments})
                }
                Err(error) => {
                    json!({"id": call.id(), "tool": call.tool(), "error": error.to_string()})
                }
            });
        }
        terminal::print_json(&items.into())
    }
}
