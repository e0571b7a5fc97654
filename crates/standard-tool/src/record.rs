//! What a [`Tool`](crate::Tool) is: a handler, and a record of settings for the stages of a [call](crate::call).

use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

use serde_json::Value;

use crate::{
    BoxFuture, Context, Definition, Error, ErrorKind, InputLimit, Invocation, Issue, Json, Schema,
    ToolSet,
    call::{Outcome, Prepared, boundary, input::Input},
};

/// The bytes that `call_tool` may be sent around a tool's arguments.
const ENVELOPE: usize = 1_024;

type Run = dyn Fn(Json, Context) -> BoxFuture<'static, Outcome> + Send + Sync;
type Dispatch = dyn Fn(&Value, InputLimit) -> Result<Prepared, Error> + Send + Sync;
pub(crate) type Formatter = dyn Fn(Outcome) -> BoxFuture<'static, Outcome> + Send + Sync;

#[derive(Clone)]
pub(crate) struct Record {
    /// What callers see.
    pub(crate) definition: Arc<Definition>,
    pub(crate) handler: Handler,
    pub(crate) input: Arc<Input>,
    /// The innermost first.
    pub(crate) layers: Vec<Layer>,
    pub(crate) timeout: Option<Duration>,
    pub(crate) output_limit: Option<usize>,
    pub(crate) masks_errors: bool,
    pub(crate) formatters: Vec<Arc<Formatter>>,
    pub(crate) formats_errors: bool,
    pub(crate) traces_arguments: bool,
    /// The tools that this one searches or runs, if it belongs to a searchable set.
    pub(crate) hidden: Option<Hidden>,
}

#[derive(Clone)]
pub(crate) enum Handler {
    Run {
        run: Arc<Run>,
        /// A schema that is still to be applied to its result.
        output: Option<Arc<dyn Schema>>,
        /// Its name, if it is of the kind that may be a [wrapper](boundary) around another tool.
        wraps: Option<Arc<str>>,
    },
    /// `call_tool`, whose call becomes that of the tool which it names.
    Dispatch(Arc<Dispatch>),
}

#[derive(Clone)]
pub(crate) struct Layer {
    /// The tool's name when the layer was added.
    pub(crate) tool: String,
    pub(crate) run: Arc<dyn Fn(Invocation) -> BoxFuture<'static, Outcome> + Send + Sync>,
    /// The tool as the layer sees it. It is made at the first call.
    pub(crate) view: OnceLock<Arc<Definition>>,
}

#[derive(Clone)]
pub(crate) struct Hidden {
    pub(crate) tools: ToolSet,
    /// A set that has these tools' definitions, and perhaps others. A server may filter for each
    /// request, and all those sets then share this one's index.
    pub(crate) indexed: ToolSet,
    /// Gives a listed tool the handler and description for these tools. Through a pointer, a program
    /// that has no searchable set links no search.
    pub(crate) attach: fn(&mut Record, Hidden),
}

impl Handler {
    pub(crate) fn wraps(&self) -> Option<&str> {
        match self {
            Self::Run { wraps, .. } => wraps.as_deref(),
            Self::Dispatch(_) => None,
        }
    }
}

impl Record {
    pub(crate) fn new(definition: Definition, input: Input, handler: Handler) -> Self {
        Self {
            definition: Arc::new(definition),
            handler,
            input: Arc::new(input),
            layers: Vec::new(),
            timeout: None,
            output_limit: None,
            masks_errors: false,
            formatters: Vec::new(),
            formats_errors: false,
            traces_arguments: false,
            hidden: None,
        }
    }

    pub(crate) fn redefine(&mut self, change: impl FnOnce(Definition) -> Definition) {
        self.definition = Arc::new(change(Definition::clone(&self.definition)));
        for layer in &mut self.layers {
            layer.view.take();
        }
    }

    /// Changes what the tool takes. A fitted tool is fitted again, so that `fit` may come at any point.
    pub(crate) fn change_input(&mut self, change: impl FnOnce(&mut Input)) {
        let mut input = Input::clone(&self.input);
        let codec = input.codec.take();
        change(&mut input);
        if input.codec.is_none() {
            input.codec = codec.map(|codec| codec.for_schema(input.own_schema()));
        }
        let has_schema = input.codec.is_some() || self.definition.input_schema().is_some();
        self.input = Arc::new(input);
        if has_schema {
            let schema = Arc::clone(&self.input);
            self.redefine(|definition| definition.with_input_schema(schema));
        }
    }

    /// For a result that may be cut or formatted, and so may break the schema that is still enforced before.
    pub(crate) fn drop_output_schema(&mut self) {
        if self.definition.output_schema().is_some() {
            self.redefine(Definition::without_output_schema);
        }
    }

    pub(crate) fn needs_approval(&self) -> bool {
        self.definition.meta().needs_approval()
    }

    /// `usual` holds unless the tool has a limit of its own.
    pub(crate) fn size_limit(&self, usual: InputLimit) -> usize {
        let limit = self.definition.input_limit().unwrap_or(usual.bytes());
        match self.handler {
            Handler::Dispatch(_) => limit.saturating_add(ENVELOPE),
            Handler::Run { .. } => limit,
        }
    }

    /// Whether no stage needs a tree of this input, which is then validated and read as the text that it is.
    pub(crate) fn can_pass_as_text(&self, text: &str) -> bool {
        let has_reader = !self.layers.is_empty()
            || self.traces_arguments
            || self.hidden.is_some()
            || self.needs_approval();
        !has_reader && self.input.can_pass_as_text(text)
    }

    /// The Run stage: the handler, and the check of its result.
    pub(crate) async fn handle(&self, input: Json, mut context: Context) -> Outcome {
        let Handler::Run { run, output, wraps } = &self.handler else {
            return Err(Error::new(ErrorKind::UnknownTool, "the call names no tool"));
        };
        // The tool within a wrapper must take as much as the wrapper does.
        if let (Some(bytes), Some(_)) = (self.definition.input_limit(), wraps) {
            context.insert(InputLimit::new(bytes));
        }
        let mut result = run(input, boundary::marked(context, wraps.as_ref())).await?;
        if let Some(schema) = output {
            let valid = schema.validate(result.take_json()).await;
            result = result.with_json(valid.map_err(blame_output)?);
        }
        Ok(result)
    }
}

/// A schema refuses a value as input, whichever side it guards.
pub(crate) fn blame_output(error: Error) -> Error {
    if error.kind() != ErrorKind::InvalidInput {
        return error;
    }
    let blamed = match error.issues() {
        [] => Error::invalid_output([Issue::new(error.to_string())]),
        issues => Error::invalid_output(issues.to_vec()),
    };
    blamed.with_data_json(error.data_json())
}
