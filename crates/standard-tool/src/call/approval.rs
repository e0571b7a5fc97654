//! The Approve stage.

use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::Value;
use standard_tool_schema::digits;

use super::{pin::Pins, redact::Redactor};
use crate::{Context, Error, ErrorKind, Json, record::Record};

const NOBODY_TO_ASK: &str = "this tool needs approval, and there is nobody to ask, so the call did \
    not run; the host must give the call's context an `on_approval`, or run it with `run_approved`";

/// The arguments that may run within one call, each with all its pins.
pub(super) struct Approvals {
    /// Whether the call came approved, for the arguments that it came with.
    came_approved: bool,
    given: Mutex<Vec<Value>>,
}

/// What a hand-written wrapper was approved for. The tool of that name within it need not ask again.
pub(super) struct Approved {
    tool: String,
    arguments: Value,
}

impl Approvals {
    pub(super) fn new(
        is_approved: bool,
        tool: &Record,
        arguments: &Json,
        context: &Context,
    ) -> Self {
        let is_passed_on = context.get().is_some_and(|approved: &Approved| {
            approved.tool == tool.definition.name()
                && arguments.as_value() == Some(&approved.arguments)
        });
        Self {
            came_approved: is_approved || is_passed_on,
            given: Mutex::default(),
        }
    }

    pub(super) fn start(&self, tool: &Record, arguments: &Json, pins: &Pins) {
        if self.came_approved && tool.needs_approval() {
            let filled = pins.fill(arguments.clone()).and_then(digits::read_input);
            self.given().extend(filled);
        }
    }

    /// `asked` is what the schema was given, and `valid` what it made of that.
    pub(super) async fn ask(
        &self,
        tool: &Record,
        asked: Json,
        valid: &Json,
        pins: &Pins,
        context: &mut Context,
    ) -> Result<(), Error> {
        let arguments = digits::read_input(asked)?;
        if !self.given().contains(&arguments) {
            let mut shown = tool.input.mask_secrets(digits::read_output(valid), pins);
            digits::quote(&mut shown);
            let shown = Redactor::of(context).value(shown);
            match context.ask_approval(&tool.definition, shown).await {
                Some(true) => self.given().push(arguments.clone()),
                Some(false) => return Err(denied("the call was not approved, so it did not run")),
                None => return Err(denied(NOBODY_TO_ASK)),
            }
        }
        if let Some(tool) = tool.handler.wraps() {
            let tool = tool.to_owned();
            context.insert(Approved { tool, arguments });
        }
        Ok(())
    }

    fn given(&self) -> MutexGuard<'_, Vec<Value>> {
        self.given.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// An approval is for one call, so a tool that has used it, or was not meant by it, passes it on to none.
pub(super) fn forget(context: &mut Context) {
    if context.get::<Approved>().is_some() {
        context.remove::<Approved>();
    }
}

fn denied(message: &str) -> Error {
    Error::new(ErrorKind::Denied, message)
}
