//! `call`.

use base64::{Engine, prelude::BASE64_STANDARD};
use clap::Args;
use serde_json::{Value, json};
use standard_tool::{Attachment, Error, Json, Output, Progress, StandardTool, Tool};
use standard_tool_schema::digits;

use crate::{Failure, Source, approval, files, pairs, terminal};

#[derive(Debug, Args)]
#[command(after_help = "Examples:
  call search status=open limit=5        each value is read by its field's type
  call search tag=a tag=b total.min=10   a repeated name fills an array; a dot steps into an object
  call search 'filter:={\"a\":null}'       any value, as JSON
  call search --input @query.json limit=5")]
pub(crate) struct Call {
    /// The tool's name
    tool: String,
    /// Fields of the input, as name=value or name:=JSON; they override --input
    #[arg(value_name = "FIELD")]
    pairs: Vec<String>,
    /// The whole input: JSON text, @FILE, or - for standard input
    #[arg(long, value_name = "JSON", allow_hyphen_values = true)]
    input: Option<String>,
    /// Print the result's text, media (in Base64) and metadata beside its value, and a failure as JSON too
    #[arg(long)]
    full: bool,
    /// Print a result that is a string as it is, without quotes or escapes
    #[arg(long, conflicts_with = "full")]
    raw: bool,
    /// Run a tool that needs approval without asking
    #[arg(long)]
    yes: bool,
}

impl Call {
    pub(crate) async fn run(&self, source: &Source) -> Result<(), Failure> {
        let tool = source.find(&self.tool)?;
        let text = match self
            .input
            .as_deref()
            .map(|input| (input, input.strip_prefix('@')))
        {
            Some(("-", _)) => files::read_stdin().await?,
            Some((_, Some(path))) => files::read_file(path).map_err(Failure::usage)?,
            Some((text, None)) => text.to_owned(),
            None => String::new(),
        };
        let input = if self.pairs.is_empty() {
            Json::from_text(text)
        } else {
            let parsed = if text.trim().is_empty() {
                Ok(Value::Null)
            } else {
                digits::read_input(Json::from_text(text))
            };
            let mut input = parsed.map_err(Failure::usage)?;
            let schema = tool.input_json_schema().ok().flatten();
            pairs::apply(&self.pairs, schema.as_ref(), source.is_open, &mut input)
                .map_err(Failure::usage)?;
            Json::from_text(digits::write(&input))
        };
        let context = source.context.clone().on_progress(show_progress);
        let context = approval::asking(context, self.yes);
        let output = match tool.execute(input.clone(), context).await {
            Ok(output) => output,
            Err(error) => {
                if self.full {
                    terminal::print_json(&failure_in_full(&error))?;
                }
                if is_only_undeclared(tool, &error, input).await {
                    terminal::note(pairs::OPEN_HINT);
                }
                return Err(failure(&error, source.output_limit));
            }
        };
        if self.full {
            return terminal::print_json(&in_full(&output));
        }
        if !output.media().is_empty() {
            terminal::note("the result also has media, which --full prints");
        }
        let value = match (digits::read_output(output.json()), output.text()) {
            (Value::Null, Some(text)) => text.into(),
            (value, _) => value,
        };
        let is_raw = self.raw && digits::of(&value).is_none();
        match value {
            Value::String(text) if is_raw => terminal::print_raw(text),
            value => terminal::print_json(&value),
        }
    }
}

/// Whether the call would be taken with `--open`.
async fn is_only_undeclared(tool: &Tool, error: &Error, input: Json) -> bool {
    let open = tool.open();
    let is_undeclared = error
        .issues()
        .iter()
        .any(|issue| issue.message().starts_with("unknown field"));
    match open.definition().input_schema().filter(|_| is_undeclared) {
        Some(schema) => schema.validate(input).await.is_ok(),
        None => false,
    }
}

/// The causes of an error are left out where they would undo an output limit.
fn failure(error: &Error, output_limit: Option<usize>) -> Failure {
    let mut failure = Failure::of_call(error);
    if output_limit.is_some_and(|limit| failure.message.len() > limit) {
        failure.message = error.to_string();
    }
    failure
}

fn show_progress(progress: Progress) {
    let total = progress
        .total()
        .map(|total| format!(" of {total}"))
        .unwrap_or_default();
    terminal::note(format!(
        "{}{total} {}",
        progress.done(),
        progress.message().unwrap_or("done")
    ));
}

fn in_full(output: &Output) -> Value {
    json!({
        "value": digits::read_output(output.json()),
        "text": output.text(),
        "media": media(output.media()),
        "metadata": metadata(output.metadata_json()),
    })
}

fn failure_in_full(error: &Error) -> Value {
    json!({"error": {
        "kind": error.kind().as_str(),
        "message": error.to_string(),
        "issues": error.issues(),
        "data": error.data_json().as_ref().map(digits::read_output),
        "media": media(error.media()),
        "metadata": metadata(error.metadata_json()),
    }})
}

fn media(attachments: &[Attachment]) -> Value {
    let written = |item: &Attachment| {
        let data = (item.text().is_none() && !item.bytes().is_empty())
            .then(|| BASE64_STANDARD.encode(item.bytes()));
        json!({"mimeType": item.mime_type(), "uri": item.uri(), "name": item.name(), "text": item.text(), "data": data})
    };
    attachments.iter().map(written).collect()
}

fn metadata<'a>(entries: impl Iterator<Item = (&'a str, Json)>) -> Value {
    entries
        .map(|(key, value)| (key, digits::read_output(&value)))
        .collect()
}
