use std::{
    fmt,
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

use serde::de::DeserializeOwned;
use serde_json::Value;
use standard_tool_schema::digits::{self, Rounded};

use crate::{
    BoxFuture, CallId, Context, Definition, Error, InputLimit, Json, Output,
    call::{Call, Outcome, admit, boundary, catch_panic, pin::Pins, redact::Redactor},
    typed,
};

/// A call on its way to a tool, as a layer sees it. Clones are cheap: run one to call again.
#[derive(Clone)]
pub struct Invocation {
    pub(super) shared: Arc<Shared>,
    /// The index of the layer that has it.
    depth: usize,
    /// Decoded, with the pins that are not secret.
    arguments: Arc<Rounded>,
    /// The layer's copy of their value, once it has asked to change it.
    edited: Option<Arc<Value>>,
    pins: Arc<Pins>,
    context: Context,
    /// A computed pin may depend on the change.
    is_context_edited: bool,
    /// Why the arguments that an outer layer left can't run.
    refusal: Option<Error>,
}

pub(super) struct Shared {
    pub(super) call: Call,
    /// The last result, if it has numbers that a layer's tree of it would round.
    result: Mutex<Option<Arc<Rounded>>>,
    /// The secrets that a layer has been given.
    parsed: OnceLock<Redactor>,
}

/// Passes a call through its tool's layers, of which there is at least one.
pub(crate) fn run(
    call: Call,
    arguments: Json,
    pins: Pins,
    context: Context,
) -> BoxFuture<'static, Outcome> {
    let mut arguments = arguments.into_value().unwrap_or_default();
    pins.fill_public(&mut arguments);
    let invocation = Invocation {
        depth: call.tool.layers.len(),
        shared: Arc::new(Shared {
            call,
            result: Mutex::default(),
            parsed: OnceLock::new(),
        }),
        arguments: Arc::new(Rounded::new(arguments)),
        edited: None,
        pins: Arc::new(pins),
        context,
        is_context_edited: false,
        refusal: None,
    };
    invocation.run()
}

impl Invocation {
    /// The tool, under the name that it had when the layer was added: a later prefix is not in it.
    /// All else is final, and the input schema is in the tool's own form.
    pub fn definition(&self) -> &Definition {
        let tool = &self.shared.call.tool;
        let layer = &tool.layers[self.depth];
        layer.view.get_or_init(|| {
            let view = Definition::clone(&tool.definition).with_name(&layer.tool);
            Arc::new(
                tool.input
                    .own_schema()
                    .into_iter()
                    .fold(view, Definition::with_input_schema),
            )
        })
    }

    /// The caller's [id](CallId) for the call, if it gave one.
    pub fn id(&self) -> Option<&str> {
        self.context.get().map(CallId::as_str)
    }

    /// The arguments in the tool's own form, with the pins that are not secret. They are not validated yet.
    ///
    /// They are null if they can't be read, and running the call then refuses it. A number that a
    /// `Value` can't hold is a float here, and reaches the tool with all its digits.
    pub fn arguments(&self) -> &Value {
        self.edited.as_deref().unwrap_or(self.arguments.value())
    }

    /// The arguments, to change. The tool validates them as it would the caller's.
    pub fn arguments_mut(&mut self) -> &mut Value {
        let arguments = &self.arguments;
        Arc::make_mut(
            self.edited
                .get_or_insert_with(|| Arc::new(arguments.value().clone())),
        )
    }

    /// The arguments as a handler that takes a `T` will read them, with every pin filled in.
    ///
    /// ```
    /// use standard_tool::{Rejection, ToolSet};
    ///
    /// #[derive(serde::Deserialize)]
    /// struct Payment {
    ///     cents: u64,
    /// }
    ///
    /// # let tools = ToolSet::new();
    /// let tools = tools.around(|call, next| async move {
    ///     if call.parse::<Payment>()?.cents > 100_000 {
    ///         Err(Rejection::denied("that is over the limit"))?;
    ///     }
    ///     next.run(call).await
    /// });
    /// ```
    ///
    /// # Errors
    ///
    /// If they can't be read as a `T`, the error is the refusal that the tool would give, or else serde's.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Error> {
        let call = self.clone().settled();
        let input = &call.shared.call.tool.input;
        if let Some(refusal) = call.refusal.as_ref().or(call.shared.call.refusal.as_ref()) {
            return Err(refusal.clone());
        }
        let secrets = call.pins.redactor();
        call.shared.parsed.get_or_init(|| secrets.clone());
        let filled = call.pins.fill(call.arguments.exact().clone().into())?;
        typed::read(&digits::release(filled.into_value()?)).map_err(|issue| {
            let schema = input.own_schema();
            let unreadable = || typed::unreadable_input(issue, schema.as_deref());
            let refusal = input.preview(call.arguments.exact()).err();
            refusal.unwrap_or_else(|| secrets.error(input.blame_pins(unreadable())))
        })
    }

    /// The call's context.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// The context, to change for the inner layers, the computed pins and the tool.
    pub fn context_mut(&mut self) -> &mut Context {
        self.is_context_edited = true;
        &mut self.context
    }

    /// Takes a layer's edits through Admit, Decode and Pin, so that the next layer sees what the handler will.
    fn settled(mut self) -> Self {
        if self.edited.is_none() && !self.is_context_edited {
            return self;
        }
        let tool = &self.shared.call.tool;
        if std::mem::take(&mut self.is_context_edited) {
            self.pins = Arc::new(tool.input.pins(&self.context));
        }
        let limit = tool.size_limit(self.context.get().copied().unwrap_or(InputLimit::DEFAULT));
        let mut arguments = match self.edited.take().map(Arc::unwrap_or_clone) {
            Some(edited) => {
                let edited = Json::from(edited);
                let admitted =
                    admit::measure(&edited).and_then(|size| admit::check_size(size, limit));
                let edited = admitted.and_then(|()| edited.into_value());
                self.refusal = self.refusal.or(edited.as_ref().err().cloned());
                self.arguments.restore(edited.unwrap_or_default())
            }
            None => self.arguments.exact().clone(),
        };
        self.refusal = self
            .refusal
            .or(tool.input.normalize(&mut arguments, false).err());
        self.pins.fill_public(&mut arguments);
        self.arguments = Arc::new(Rounded::new(arguments));
        self
    }

    /// Runs the next layer inward, or else an attempt.
    pub(super) fn run(self) -> BoxFuture<'static, Outcome> {
        Box::pin(catch_panic(async move {
            let mut call = self.settled();
            let shared = Arc::clone(&call.shared);
            let Some(depth) = call.depth.checked_sub(1) else {
                let arguments = Arc::unwrap_or_clone(call.arguments).into_exact().into();
                call.refusal.map_or(Ok(()), Err)?;
                let output = shared
                    .call
                    .attempt(arguments, &call.pins, call.context)
                    .await?;
                return Ok(shared.for_layer(output));
            };
            call.depth = depth;
            call.context = boundary::marked(call.context, None);
            let layer = &shared.call.tool.layers[depth];
            shared.after_layer(catch_panic(async { (layer.run)(call).await }).await)
        }))
    }
}

impl Shared {
    /// Has a result read as a tree whose long numbers can be told again after an edit.
    fn for_layer(&self, mut output: Output) -> Output {
        if !output.json().as_text().is_some_and(digits::is_in_text) {
            return output;
        }
        let rounded = Arc::new(Rounded::new(digits::read_output(output.json())));
        let json = output.take_json().with_tree(rounded.value().clone());
        *self.result.lock().unwrap_or_else(PoisonError::into_inner) = Some(rounded);
        output.with_json(json)
    }

    fn after_layer(&self, mut outcome: Outcome) -> Outcome {
        let rounded = self
            .result
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone();
        if let (Ok(output), Some(rounded)) = (&mut outcome, rounded)
            && let Some(tree) = output.json().as_value()
        {
            let json = digits::release(rounded.restore(tree.clone()));
            outcome = outcome.map(|output| self.for_layer(output.with_json(json)));
        }
        if let Some(secrets) = self.parsed.get() {
            outcome = secrets.outcome(outcome);
        }
        if self.call.tool.definition.meta().read_only() == Some(true) {
            return outcome;
        }
        outcome.map_err(|error| self.call.attempts.disclose(error))
    }
}

/// Leaves out the arguments, which may be private.
impl fmt::Debug for Invocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Invocation")
            .field("tool", &self.definition().name())
            .field("id", &self.id())
            .finish_non_exhaustive()
    }
}
