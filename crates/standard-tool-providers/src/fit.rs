//! A set as another set, for a framework or a client that talks to the provider itself.

use std::fmt;

use standard_tool::{__private::fitted, Definition, ToolSet};

use crate::{
    BindError, BindErrorKind, Provider, Report,
    binder::{Declared, declare_each},
    codec::codec,
    rewrite::json_schema,
    rewrite_cache::RewriteCache,
};

impl Provider {
    /// The same tools, under the names and schemas that [`bind`](Self::bind) would declare. When
    /// one is called it decodes the arguments before any layer, pin or check sees them, whether that
    /// was added before or after. A later `fit` or `bind` takes this one's place.
    ///
    /// Each tool's `meta` has the key `strict`, which says whether to declare it as strict. The
    /// schemas are always JSON Schema, also where `bind` would spell them as Gemini's OpenAPI.
    ///
    /// ```
    /// use std::collections::BTreeMap;
    /// use standard_tool::{Context, StandardTool, serde_json::json, tool, tool_set};
    /// use standard_tool_providers::OpenAiResponses;
    ///
    /// /// Adds up the votes.
    /// #[tool]
    /// fn tally(votes: BTreeMap<String, u32>) -> u32 {
    ///     votes.values().sum()
    /// }
    ///
    /// let fitted = OpenAiResponses::new().strict(true).fit(&tool_set![tally_tool()]?)?;
    /// assert_eq!(fitted.find("tally")?.definition().meta().get("strict"), Some(&json!(true)));
    ///
    /// let sent = json!({"votes": [{"key": "a", "value": 2}]});
    /// let call = fitted.execute("tally", sent.into(), Context::new());
    /// assert_eq!(futures_executor::block_on(call)?.into_value(), 2);
    /// # Ok::<(), standard_tool::BoxError>(())
    /// ```
    pub fn fit(&self, tools: &ToolSet) -> Result<ToolSet, BindError> {
        Ok(self.fit_with(tools, None)?.0)
    }

    fn fit_with(
        &self,
        tools: &ToolSet,
        cache: Option<&mut RewriteCache>,
    ) -> Result<(ToolSet, Report), BindError> {
        if self.deferral.is_some() || self.local_search {
            let message =
                "a fitted set can't defer tools; fit a set from `searchable_except` instead";
            return Err(BindError::new(BindErrorKind::Unsupported, message));
        }
        // A gateway adds nothing to an entry that it was not asked for.
        let tells_strictness = cache.is_none() || self.strict;
        let mut all = Vec::new();
        let report = declare_each(self, tools, cache, |declared| {
            let Declared {
                bound,
                description,
                rewritten,
                is_strict,
            } = declared;
            let codec = codec(&bound.tool, rewritten.recipe, Some(json_schema(rewritten)));
            all.push(fitted(&bound.tool, codec, |definition: Definition| {
                let meta = definition.meta().clone();
                let meta = if tells_strictness {
                    meta.with("strict", is_strict)
                } else {
                    meta
                };
                definition
                    .with_name(bound.name)
                    .with_description(description)
                    .with_meta(meta)
            }));
        })?;
        Ok((
            ToolSet::from_tools(all).map_err(BindError::from_clash)?,
            report,
        ))
    }
}

/// [Fits](Provider::fit) a list that changes, such as an MCP server's. Only the schemas that the
/// last list didn't have are rewritten. The `meta` key `strict` is set only for a strict provider.
///
/// ```
/// use standard_tool::{tool, tool_set};
/// use standard_tool_providers::{Fitter, Gemini};
///
/// /// Says hello.
/// #[tool]
/// fn greet(name: String) {}
///
/// let mut fitter = Fitter::new(Gemini::new());
/// let (fitted, _report) = fitter.fit(&tool_set![greet_tool()]?)?;
/// assert_eq!(fitted.len(), 1);
/// # Ok::<(), standard_tool::BoxError>(())
/// ```
pub struct Fitter {
    provider: Provider,
    cache: RewriteCache,
}

impl Fitter {
    /// One that has seen no list yet.
    pub fn new(provider: impl Into<Provider>) -> Self {
        Self {
            provider: provider.into(),
            cache: RewriteCache::default(),
        }
    }

    /// The fitted tools, and what was changed or refused. It fails where [`Provider::fit`] does.
    pub fn fit(&mut self, tools: &ToolSet) -> Result<(ToolSet, Report), BindError> {
        let fitted = self.provider.fit_with(tools, Some(&mut self.cache));
        self.cache.end_list();
        fitted
    }
}

impl fmt::Debug for Fitter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Fitter").field(&self.provider).finish()
    }
}
