//! An argument that the host fills in, and that a model never hears of.

use std::sync::Arc;

use serde_json::Value;
use standard_tool_schema::ops::argument::Unfit;

use super::{
    ReshapeError,
    argument::{Change, field, reshape},
};
use crate::{
    Context, Error, Tool, ToolSet,
    call::pin::{FieldName, Pin, Secrecy, Supply},
};

impl<I, O> Tool<I, O> {
    /// The same tool without one argument, which always has this value, whatever a caller sends.
    ///
    /// The value appears in no schema. It is [secret](Self::pin_secret) if its schema has `writeOnly`
    /// or the format `password`, or if it is a string whose name ends in token, secret, password,
    /// credential or api key. It is an error if the tool lacks the field, if its schema refuses the
    /// value, or if the field is pinned already.
    ///
    /// ```
    /// use standard_tool::{Context, serde_json::json, tool};
    ///
    /// /// Opens an issue.
    /// #[tool]
    /// fn open_issue(repo: String, title: String) -> String {
    ///     format!("{repo}: {title}")
    /// }
    ///
    /// let tool = open_issue_tool().pin("repo", "ours")?;
    /// # futures_executor::block_on(async {
    /// let sent = json!({"repo": "theirs", "title": "Hi"});
    /// assert_eq!(tool.call(sent, Context::new()).await.unwrap(), "ours: Hi");
    /// # });
    /// # Ok::<(), standard_tool::ReshapeError>(())
    /// ```
    pub fn pin(&self, name: &str, value: impl Into<Value>) -> Result<Tool, ReshapeError> {
        change(name).within(self.erase(), &pinning(fixed(value), Secrecy::Public))
    }

    /// Like [`pin`](Self::pin), for a value that no layer, trace or request for approval is shown,
    /// and that is redacted from results, errors and progress.
    pub fn pin_secret(&self, name: &str, value: impl Into<Value>) -> Result<Tool, ReshapeError> {
        change(name).within(self.erase(), &pinning(fixed(value), Secrecy::Secret))
    }

    /// Like [`pin`](Self::pin), with a value that is worked out for each call, such as the
    /// caller's account. If that fails, its error is the call's, and the tool doesn't run.
    ///
    /// It is also an error if the value decides what else the tool takes, as a union's tag does.
    pub fn pin_with(
        &self,
        name: &str,
        value: impl Fn(&Context) -> Result<Value, Error> + Send + Sync + 'static,
    ) -> Result<Tool, ReshapeError> {
        let supply = Supply::Computed(Arc::new(value));
        change(name).within(self.erase(), &pinning(supply, Secrecy::Public))
    }
}

impl ToolSet {
    /// [Pins](Tool::pin) an argument in each tool that has it, in any case and with any separators:
    /// `tenant_id` pins `tenantId` too. It is an error if none has.
    pub fn pin(&self, name: &str, value: impl Into<Value>) -> Result<Self, ReshapeError> {
        change(name).across(self, &pinning(fixed(value), Secrecy::Public))
    }

    /// Like [`pin`](Self::pin), for a value that is [secret](Tool::pin_secret).
    pub fn pin_secret(&self, name: &str, value: impl Into<Value>) -> Result<Self, ReshapeError> {
        change(name).across(self, &pinning(fixed(value), Secrecy::Secret))
    }

    /// Like [`pin`](Self::pin), with a value that is [worked out for each call](Tool::pin_with).
    pub fn pin_with(
        &self,
        name: &str,
        value: impl Fn(&Context) -> Result<Value, Error> + Send + Sync + 'static,
    ) -> Result<Self, ReshapeError> {
        let supply = Supply::Computed(Arc::new(value));
        change(name).across(self, &pinning(supply, Secrecy::Public))
    }
}

pub(super) fn change(name: &str) -> Change<'_> {
    Change { verb: "pin", name }
}

pub(super) fn fixed(value: impl Into<Value>) -> Supply {
    Supply::Fixed(Arc::new(value.into()))
}

fn pinning(supply: Supply, secrecy: Secrecy) -> impl Fn(&Tool, &str) -> Result<Tool, Unfit> {
    move |tool, name| pin(tool, name, supply.clone(), secrecy)
}

pub(super) fn pin(
    tool: &Tool,
    name: &str,
    supply: Supply,
    secrecy: Secrecy,
) -> Result<Tool, Unfit> {
    let input = &tool.record().input;
    if input.is_pinned(name) {
        return Err(Unfit::Unsound("it is pinned already".to_owned()));
    }
    let field = field(input, input.checker(), name)?;
    let declared = match &supply {
        Supply::Fixed(value) => field.hide(Some(value))?,
        Supply::Computed(_) => field.hide(None)?,
    };
    let pin = Arc::new(Pin {
        field: FieldName::new(name, field.all_names()),
        supply,
        secrecy: if field.is_secret() {
            Secrecy::Secret
        } else {
            secrecy
        },
    });
    Ok(tool.edited(|record| {
        record.change_input(|input| {
            input.pins.push(pin);
            reshape(input, declared);
        });
    }))
}
