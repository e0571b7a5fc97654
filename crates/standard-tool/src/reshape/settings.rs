//! Settings that a tool and a set take alike. Except for `input_limit`, they only tighten, so that an
//! application can't erase a library's guard.

use std::time::Duration;

use crate::{Tool, ToolSet, call::input::Undeclared, record::Record};

fn timeout(limit: Duration) -> impl Fn(&mut Record) {
    move |record| record.timeout = Some(record.timeout.map_or(limit, |other| other.min(limit)))
}

fn input_limit(bytes: usize) -> impl Fn(&mut Record) {
    move |record| record.redefine(|definition| definition.with_input_limit(bytes))
}

fn output_limit(bytes: usize) -> impl Fn(&mut Record) {
    move |record| {
        record.output_limit = Some(record.output_limit.map_or(bytes, |other| other.min(bytes)));
        record.drop_output_schema();
    }
}

fn undeclared(rule: Undeclared) -> impl Fn(&mut Record) {
    move |record| {
        if rule > record.input.undeclared {
            record.change_input(|input| input.undeclared = rule);
        }
    }
}

impl<I, O> Tool<I, O> {
    /// The same tool, whose handler is cancelled with a timed-out error once `limit` has passed. The
    /// time of layers and of waiting for approval doesn't count, and the smallest limit holds.
    ///
    /// Only a waiting future can be cancelled: a sync handler that runs inline holds its thread until it returns.
    /// Mark a slow one `#[tool(blocking)]`.
    pub fn timeout(&self, limit: Duration) -> Self {
        self.configured(&timeout(limit))
    }

    /// The same tool, taking arguments of up to this many bytes in place of 16 MiB. The limit goes
    /// with it into any set or wrapper, until another replaces it.
    pub fn input_limit(&self, bytes: usize) -> Self {
        self.configured(&input_limit(bytes))
    }

    /// The same tool, with each result and error cut to this many bytes of text. The smallest limit holds.
    ///
    /// A result that is too long becomes a string: its start, and then a note that the call
    /// succeeded and of how much is missing. So the tool no longer declares an output schema,
    /// though the original one is still enforced before the cut. Images, audio and other bytes
    /// are neither counted nor cut.
    ///
    /// ```
    /// use standard_tool::{Context, serde_json::json, tool};
    ///
    /// /// Gives the log.
    /// #[tool]
    /// fn log() -> String {
    ///     "line\n".repeat(10_000)
    /// }
    ///
    /// # futures_executor::block_on(async {
    /// let result = log_tool().output_limit(1000).call(json!({}), Context::new()).await?;
    /// let text = result.as_str().unwrap();
    /// assert!(text.len() <= 1000 && text.ends_with("49077 more bytes are not shown.]"));
    /// # Ok::<(), standard_tool::Error>(()) }).unwrap();
    /// ```
    pub fn output_limit(&self, bytes: usize) -> Tool {
        self.erase().configured(&output_limit(bytes))
    }

    /// The same tool, with the text and data of its `Failed` and `Internal` errors kept from the
    /// caller. The whole error is the [source](std::error::Error::source) of the masked one.
    ///
    /// The other kinds tell a caller what to do next, and pass as they are.
    pub fn mask_errors(&self) -> Self {
        self.configured(&|record| record.masks_errors = true)
    }

    /// The same tool, refusing every undeclared field at any depth, and saying so in its schema.
    ///
    /// Without this, a nested object of a JSON Schema refuses only what looks like a slip.
    ///
    /// ```
    /// use standard_tool::{Context, RawSchema, Tool, serde_json::{Value, json}};
    ///
    /// let schema = RawSchema::new(json!({"properties": {"how": {"properties": {"dryRun": {}}}}}))?;
    /// let wipe = Tool::builder("wipe", "Deletes everything.")
    ///     .input_schema(schema)
    ///     .handler(|_: Value, _: Context| async { Ok(()) })
    ///     .closed();
    ///
    /// # futures_executor::block_on(async {
    /// let refusal = wipe.call(json!({"how": {"pretend": true}}), Context::new()).await.unwrap_err();
    /// assert_eq!(refusal.issues()[0].to_string(), "how.pretend: unknown field, the fields are `dryRun`");
    /// # });
    /// # Ok::<(), standard_tool::SchemaError>(())
    /// ```
    pub fn closed(&self) -> Self {
        self.configured(&undeclared(Undeclared::Closed))
    }

    /// The same tool, taking the undeclared fields that its JSON Schema allows. It undoes no
    /// [`closed`](Self::closed), and opens no Rust type.
    pub fn open(&self) -> Self {
        self.configured(&undeclared(Undeclared::Open))
    }

    /// The same tool, with each call's arguments in its span. It needs the feature `tracing`.
    ///
    /// A secret pin is left out. An argument is replaced by `"[secret]"` if its schema, or one within
    /// it, has `writeOnly` or the format `password`.
    #[cfg(feature = "tracing")]
    pub fn trace_arguments(&self) -> Self {
        self.configured(&|record| record.traces_arguments = true)
    }
}

impl ToolSet {
    /// The same tools, each with a [timeout](Tool::timeout).
    pub fn timeout(&self, limit: Duration) -> Self {
        self.configured(&timeout(limit))
    }

    /// The same tools, taking arguments of up to this many bytes in place of 16 MiB.
    pub fn input_limit(&self, bytes: usize) -> Self {
        self.configured(&input_limit(bytes))
    }

    /// The same tools, each with an [output limit](Tool::output_limit).
    pub fn output_limit(&self, bytes: usize) -> Self {
        self.configured(&output_limit(bytes))
    }

    /// The same tools, each with its [errors masked](Tool::mask_errors).
    pub fn mask_errors(&self) -> Self {
        self.configured(&|record| record.masks_errors = true)
    }

    /// The same tools, each [closed](Tool::closed). No schema is read until it is needed.
    pub fn closed(&self) -> Self {
        self.configured(&undeclared(Undeclared::Closed))
    }

    /// The same tools, each [open](Tool::open).
    pub fn open(&self) -> Self {
        self.configured(&undeclared(Undeclared::Open))
    }

    /// The same tools, each with its [arguments traced](Tool::trace_arguments). It needs the feature `tracing`.
    #[cfg(feature = "tracing")]
    pub fn trace_arguments(&self) -> Self {
        self.configured(&|record| record.traces_arguments = true)
    }
}
