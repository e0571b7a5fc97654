//! Tools that run only once someone has agreed.

use super::each::Reach;
use crate::{Definition, Meta, StandardTool, Tool, ToolSet};

impl<I, O> Tool<I, O> {
    /// The same tool, running only the calls that are [approved](crate::Context::on_approval).
    /// With nobody to ask, a call is denied. Nothing unsets this.
    ///
    /// ```
    /// use standard_tool::{Context, ErrorKind, serde_json::json, tool};
    ///
    /// /// Pays an invoice.
    /// #[tool]
    /// fn pay(cents: u64) {}
    ///
    /// let pay = pay_tool().needs_approval();
    /// let careful = Context::new().on_approval(|request| async move { request.arguments()["cents"] == 5 });
    /// # futures_executor::block_on(async {
    /// assert!(pay.call(json!({"cents": 5}), careful).await.is_ok());
    /// assert_eq!(pay.call(json!({"cents": 5}), Context::new()).await.unwrap_err().kind(), ErrorKind::Denied);
    /// # });
    /// ```
    pub fn needs_approval(&self) -> Self {
        self.configured(&|record| {
            let meta = record
                .definition
                .meta()
                .clone()
                .with(Meta::NEEDS_APPROVAL, true);
            record.redefine(|definition| definition.with_meta(meta));
        })
    }
}

impl ToolSet {
    /// The same tools, of which those that `needs` accepts now [need approval](Tool::needs_approval).
    ///
    /// In a [searchable](Self::searchable_except) set, it is asked about the hidden tools.
    pub fn needs_approval_if(&self, mut needs: impl FnMut(&Definition) -> bool) -> Self {
        self.filter_map(Reach::Real, |tool| {
            Some(if needs(tool.definition()) {
                tool.needs_approval()
            } else {
                tool.clone()
            })
        })
    }
}
