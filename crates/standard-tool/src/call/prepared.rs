//! A call after Admit and Decode, which need no context and do no I/O.

use std::{
    borrow::Cow,
    fmt,
    sync::{Arc, OnceLock},
};

#[cfg(feature = "tracing")]
use futures_util::future::Either;
use serde_json::Value;
use standard_tool_schema::digits::{self, Rounded};

use super::{
    Call, InputLimit, Outcome, admit, approval::Approvals, boundary, input::Codec, redact::Redactor,
};
use crate::{
    Context, Definition, Error, Json, Tool,
    record::{Handler, Record},
};

/// Gives a refusal's fields the names and places that they had in the caller's own form.
pub(crate) type Renaming = Box<dyn Fn(Error) -> Error + Send + Sync>;

/// A call that is decoded and has not run. A provider's `Call` holds one. Not public API.
pub struct Prepared {
    /// For a call through `call_tool`, the tool that it names.
    tool: Arc<Record>,
    /// Text if nothing needs to read it, and otherwise a tree with stand-ins. Null if it is unreadable.
    arguments: Json,
    size: usize,
    refusal: Option<Error>,
    /// The innermost first.
    renamings: Vec<Renaming>,
    is_from_provider: bool,
    is_approved: bool,
    /// The arguments are text that has passed the Check stage.
    is_checked: bool,
    /// What the host was told, if it asked. A call that it saw refused must not run.
    verdict: OnceLock<Box<Result<Rounded, Error>>>,
}

impl Prepared {
    /// A call in the form that the tool declares. `limit` holds unless the tool has its own.
    pub(crate) fn new(tool: &Arc<Record>, input: Json, limit: InputLimit) -> Self {
        Self::decode(tool, input, tool.input.codec(), limit)
    }

    /// A call in the form that the tool declares, under the usual limit.
    pub fn of(tool: &Tool, input: Json) -> Self {
        Self::new(tool.record(), input, InputLimit::DEFAULT)
    }

    /// A call in a provider's form. `codec` takes the place of any that the tool was fitted with.
    pub fn from_provider(
        tool: &Tool,
        input: Json,
        codec: &Arc<dyn Codec>,
        limit: InputLimit,
    ) -> Self {
        Self::decode(tool.record(), input, Some(codec), limit)
    }

    fn decode(
        tool: &Arc<Record>,
        input: Json,
        codec: Option<&Arc<dyn Codec>>,
        limit: InputLimit,
    ) -> Self {
        let mut call = Self {
            tool: Arc::clone(tool),
            arguments: Value::Null.into(),
            size: 0,
            refusal: None,
            renamings: Vec::new(),
            is_from_provider: codec.is_some(),
            is_approved: false,
            is_checked: false,
            verdict: OnceLock::new(),
        };
        call.refusal = call.read(input, codec, limit).err();
        match (&tool.handler, call.arguments.as_value(), &call.refusal) {
            (Handler::Dispatch(dispatch), Some(envelope), None) => {
                match dispatch(envelope, limit) {
                    Ok(mut real) => {
                        real.renamings.append(&mut call.renamings);
                        real.is_from_provider |= call.is_from_provider;
                        real
                    }
                    Err(refusal) => call.refused(refusal),
                }
            }
            _ => call,
        }
    }

    fn read(
        &mut self,
        input: Json,
        codec: Option<&Arc<dyn Codec>>,
        limit: InputLimit,
    ) -> Result<(), Error> {
        let tool = &*self.tool;
        self.size = admit::measure(&input)?;
        admit::check_size(self.size, tool.size_limit(limit))?;
        // No provider is offered anything but an object.
        let input = admit::or_empty(input, || codec.is_none() && tool.input.takes_null());
        let mut tree = match codec {
            Some(codec) => {
                if let Some(text) = input
                    .as_text()
                    .and_then(|it| checked_text(tool, &**codec, it))
                {
                    (self.arguments, self.is_checked) = (Json::from_text(text), true);
                    let codec = Arc::clone(codec);
                    self.renamed_by(move |error| codec.as_sent(error, &input));
                    return Ok(());
                }
                let (tree, sent) = codec.decode(input)?;
                let renaming = sent.map(|sent| (Arc::clone(codec), sent));
                if let Some((codec, sent)) = renaming {
                    self.renamed_by(move |error| codec.as_sent(error, &sent));
                }
                tree
            }
            None if input.as_text().is_some_and(|it| tool.can_pass_as_text(it)) => {
                self.arguments = input;
                return Ok(());
            }
            None => digits::read_input(input)?,
        };
        let reads_strings = codec.is_some_and(|codec| codec.reads_quoted_numbers());
        let verdict = self.tool.input.normalize(&mut tree, reads_strings);
        self.arguments = tree.into();
        verdict
    }

    pub(crate) fn renamed_by(&mut self, renaming: impl Fn(Error) -> Error + Send + Sync + 'static) {
        self.renamings.push(Box::new(renaming));
    }

    /// The same call, which will end in this error.
    #[must_use]
    pub fn refused(mut self, refusal: Error) -> Self {
        self.refusal = Some(refusal);
        self.verdict.take();
        self
    }

    /// The same call with other arguments, in the tool's own form. A long number that
    /// [`arguments`](Self::arguments) rounded, and that is still there, keeps its digits.
    #[must_use]
    pub fn with_arguments(self, arguments: Value) -> Self {
        let arguments = match self.verdict.get().map(Box::as_ref) {
            Some(Ok(shown)) => shown.restore(arguments),
            _ => arguments,
        };
        let mut call = Self::decode(
            &self.tool,
            arguments.into(),
            None,
            InputLimit::new(usize::MAX),
        );
        call.is_from_provider = true;
        call
    }

    /// The same call, which need not ask unless a layer edits it.
    #[must_use]
    pub fn approved(mut self) -> Self {
        self.is_approved = true;
        self
    }

    /// The tool that will run.
    pub fn definition(&self) -> &Definition {
        &self.tool.definition
    }

    /// The arguments without any pin, if they pass the tool's JSON Schema and rules.
    pub fn arguments(&self) -> Result<&Rounded, &Error> {
        let verdict = self.verdict.get_or_init(|| {
            let verdict = match (&self.refusal, self.arguments.as_value()) {
                (None, Some(tree)) => self.tool.input.preview(tree).map(|()| tree.clone()),
                (None, None) => digits::read_input(self.arguments.clone()),
                (Some(refusal), _) => Err(refusal.clone()),
            };
            Box::new(
                verdict
                    .map(Rounded::new)
                    .map_err(|error| self.as_sent(error)),
            )
        });
        (**verdict).as_ref()
    }

    /// The same as JSON text, if no tree was needed to know that they pass.
    pub fn checked_text(&self) -> Option<&str> {
        let is_refused = self.verdict.get().is_some_and(|verdict| verdict.is_err());
        let is_good = self.is_checked && self.refusal.is_none() && !is_refused;
        self.arguments.as_text().filter(|_| is_good)
    }

    /// The arguments with their stand-ins, if nothing but a schema could refuse them.
    pub fn before_schema(&self) -> Option<&Value> {
        let tree = self
            .arguments
            .as_value()
            .filter(|_| self.refusal.is_none())?;
        self.tool.input.keeps_to_rules(tree).then_some(tree)
    }

    /// Asks the tool's own schema too. A refusal shows in [`arguments`](Self::arguments).
    pub async fn validate(mut self) -> Self {
        if let Ok(arguments) = self.arguments()
            && let Err(error) = self.tool.input.confirm(arguments.exact()).await
        {
            self.verdict = Box::new(Err(self.as_sent(error))).into();
        }
        self
    }

    /// An error as the caller is to read it.
    pub fn as_sent(&self, error: Error) -> Error {
        rename(Redactor::default().error(error), &self.renamings)
    }

    /// Runs the other stages.
    pub fn run(self, mut context: Context) -> impl Future<Output = Outcome> {
        #[cfg_attr(not(feature = "tracing"), expect(unused_variables))]
        let is_new = boundary::enter(self.definition(), &mut context);
        #[cfg(feature = "tracing")]
        if is_new && super::span::is_wanted() {
            let tool = Arc::clone(&self.tool);
            let run = |context| super::run(self, context);
            return Either::Left(Box::pin(async move {
                super::span::traced(&tool.definition, context, run).await
            }));
        }
        let run = super::run(self, context);
        #[cfg(feature = "tracing")]
        let run = Either::Right(run);
        run
    }

    pub(super) fn start(mut self, context: &Context) -> (Call, Json, Vec<Renaming>) {
        // A provider decodes before it is given the context, and so the limit in it.
        let limit = self
            .tool
            .size_limit(context.get().copied().unwrap_or(InputLimit::DEFAULT));
        let mut refusal = self.refusal.or(admit::check_size(self.size, limit).err());
        if let Some(Err(shown)) = self.verdict.into_inner().map(|verdict| *verdict) {
            refusal = Some(shown);
            self.renamings.clear();
        }
        let call = Call {
            approvals: Approvals::new(self.is_approved, &self.tool, &self.arguments, context),
            tool: self.tool,
            refusal,
            is_from_provider: self.is_from_provider,
            is_checked: self.is_checked,
            attempts: Default::default(),
        };
        (call, self.arguments, self.renamings)
    }
}

/// A provider's arguments in the tool's own form, if they can be decoded and checked as text.
fn checked_text<'a>(tool: &Record, codec: &dyn Codec, sent: &'a str) -> Option<Cow<'a, str>> {
    let is_possible = tool.definition.input_schema().is_some() && tool.can_pass_as_text(sent);
    let decoded = is_possible.then(|| codec.decode_text(sent))??;
    tool.input.accepts_text(&decoded).then_some(decoded)
}

pub(super) fn rename(error: Error, renamings: &[Renaming]) -> Error {
    renamings.iter().fold(error, |error, rename| rename(error))
}

/// Leaves out the arguments, which may be private.
impl fmt::Debug for Prepared {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Prepared")
            .field("tool", &self.definition().name())
            .finish_non_exhaustive()
    }
}
