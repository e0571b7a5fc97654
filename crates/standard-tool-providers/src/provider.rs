use std::{fmt, str::FromStr, sync::Arc};

use standard_tool::{__private::native_search, Definition, Tool, ToolSet};

use crate::{
    UnknownProvider,
    apis::{self, Api},
};

/// A provider that is chosen at run time, by name. [`Anthropic`](crate::Anthropic) and its siblings convert into one.
///
/// ```
/// use standard_tool_providers::Provider;
///
/// let provider: Provider = "openai-chat".parse()?;
/// assert!(provider.supports_strict());
/// # Ok::<(), standard_tool_providers::UnknownProvider>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Provider {
    pub(crate) api: &'static Api,
    pub(crate) strict: bool,
    pub(crate) repair: bool,
    pub(crate) max_tools: usize,
    pub(crate) skip_refused: bool,
    pub(crate) keep_names: bool,
    pub(crate) concurrency: usize,
    pub(crate) media: bool,
    strict_if: Option<Test>,
    pub(crate) deferral: Option<Deferral>,
    pub(crate) local_search: bool,
}

#[derive(Clone)]
pub(crate) struct Deferral {
    wanted: Test,
    /// Named only by [`Provider::defer`], so that other programs have no search in their binaries.
    pub(crate) search: fn(ToolSet, &IsTaken<'_>) -> Tool,
}

type IsTaken<'a> = dyn Fn(&str) -> bool + 'a;

impl Deferral {
    pub(crate) fn wants(&self, tool: &Definition) -> bool {
        (self.wanted)(tool)
    }
}

type Test = Arc<dyn Fn(&Definition) -> bool + Send + Sync>;

impl Provider {
    pub(crate) fn new(api: &'static Api) -> Self {
        Self {
            api,
            strict: false,
            repair: true,
            max_tools: api.max_tools,
            skip_refused: false,
            keep_names: false,
            concurrency: 32,
            media: true,
            strict_if: None,
            deferral: None,
            local_search: false,
        }
    }

    /// Every provider, with its default settings.
    pub fn all() -> impl Iterator<Item = Self> {
        apis::all().map(Self::new)
    }

    /// The name that the command line and the report use, such as `openai-responses`.
    pub fn name(&self) -> &'static str {
        self.api.name
    }

    /// Whether the provider has a strict mode.
    pub fn supports_strict(&self) -> bool {
        self.api.strict.is_some()
    }

    /// The most tools that one request may have, if there is a limit.
    pub fn get_tool_limit(&self) -> Option<usize> {
        (self.max_tools != usize::MAX).then_some(self.max_tools)
    }

    /// Asks the provider to hold the model to each schema. Off by default. A tool that can't be strict is sent
    /// without it, and the report says why.
    pub fn strict(self, strict: bool) -> Self {
        Self { strict, ..self }
    }

    /// Switches strict mode on for the tools that `wanted` accepts, and for no others. Claude takes
    /// only so many strict tools in a request, which otherwise are the first that fit.
    pub fn strict_if(self, wanted: impl Fn(&Definition) -> bool + Send + Sync + 'static) -> Self {
        Self {
            strict: true,
            strict_if: Some(Arc::new(wanted)),
            ..self
        }
    }

    pub(crate) fn wants_strict(&self, tool: &Definition) -> bool {
        self.strict && self.strict_if.as_ref().is_none_or(|wanted| wanted(tool))
    }

    /// Keeps the tools that `deferred` accepts out of the model's context until it searches for them.
    /// The declarations then end with the provider's search tool, or with [ours](Self::local_search).
    ///
    /// Anthropic, OpenAI's Responses and Gemini's Interactions can do this. For another API, `bind`
    /// gives an error, and [`ToolSet::searchable_except`] is the way.
    ///
    /// ```
    /// use standard_tool::{tool, tool_set};
    /// use standard_tool_providers::Anthropic;
    ///
    /// /// Closes the books for a year.
    /// #[tool]
    /// fn close_year(year: u16) {}
    ///
    /// let claude = Anthropic::new().defer(|_| true).bind(&tool_set![close_year_tool()]?)?;
    /// assert_eq!(claude.declarations()[0]["defer_loading"], true);
    /// assert_eq!(claude.declarations()[1]["name"], "tool_search_tool_bm25");
    /// # Ok::<(), standard_tool::BoxError>(())
    /// ```
    pub fn defer(self, deferred: impl Fn(&Definition) -> bool + Send + Sync + 'static) -> Self {
        let deferral = Deferral {
            wanted: Arc::new(deferred),
            search: native_search,
        };
        Self {
            deferral: Some(deferral),
            ..self
        }
    }

    /// Whether [deferred](Self::defer) tools are found by [`ToolSet::search`] in place of the
    /// provider's search. Off by default.
    ///
    /// A search is then a call of `search_tools`, whose result is an array of tools' names.
    /// [`results`](crate::Bound::results) turns that into what makes the provider load them.
    pub fn local_search(self, local_search: bool) -> Self {
        Self {
            local_search,
            ..self
        }
    }

    /// The most calls that [`answer`](crate::Bound::answer) runs at once: 32 by default. With 1, or
    /// 0, they run one after another, in the model's order.
    pub fn concurrency(self, calls: usize) -> Self {
        Self {
            concurrency: calls.max(1),
            ..self
        }
    }

    /// Whether results carry images and other media. On by default. Switch it off for a model that
    /// takes none, and it reads a line on each piece instead.
    pub fn media(self, media: bool) -> Self {
        Self { media, ..self }
    }

    /// Whether arguments are mended where they have only one reading. On by default.
    ///
    /// - A string such as `"5"` or `"[1]"` is read as JSON where the schema forbids strings.
    /// - Null for an optional field that takes no null means that the field is absent.
    /// - JSON may have a raw line break in a string, a trailing comma, or a Markdown fence.
    pub fn repair(self, repair: bool) -> Self {
        Self { repair, ..self }
    }

    /// Replaces the provider's limit on tools in one request, for a compatible server that has another.
    pub fn tool_limit(self, max_tools: usize) -> Self {
        Self { max_tools, ..self }
    }

    /// Whether each tool keeps its name, even one that the provider would refuse. Off by default. It is
    /// for an MCP client, which mends names itself and keeps its approvals by name.
    pub fn keep_names(self, keep_names: bool) -> Self {
        Self { keep_names, ..self }
    }

    /// Whether a tool whose schema can't be declared is left out and reported. By default it is an error.
    pub fn skip_refused(self, skip_refused: bool) -> Self {
        Self {
            skip_refused,
            ..self
        }
    }
}

impl FromStr for Provider {
    type Err = UnknownProvider;

    fn from_str(name: &str) -> Result<Self, UnknownProvider> {
        Self::all()
            .find(|provider| provider.name() == name)
            .ok_or_else(|| {
                let names: Vec<&str> = Self::all().map(|provider| provider.name()).collect();
                UnknownProvider(format!(
                    "unknown provider `{name}`; the providers are {}",
                    names.join(", ")
                ))
            })
    }
}

impl fmt::Debug for Provider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Provider")
            .field("name", &self.name())
            .field("strict", &self.strict)
            .finish_non_exhaustive()
    }
}
