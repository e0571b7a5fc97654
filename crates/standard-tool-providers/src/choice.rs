use serde_json::Value;

use crate::{BindError, BindErrorKind, Bound, apis::Wanted};

/// Which tools the model may call in one request, for [`Bound::tool_choice`]. A name is the tool's
/// own, even where the model sees another.
///
/// ```
/// use standard_tool::{tool, tool_set};
/// use standard_tool_providers::{Anthropic, Choice};
///
/// /// Tells the time.
/// #[tool]
/// fn now() -> String {
///     "noon".into()
/// }
///
/// let claude = Anthropic::new().bind(&tool_set![now_tool()]?)?;
/// assert_eq!(claude.tool_choice(Choice::tool("now"))?["name"], "now");
/// # Ok::<(), standard_tool::BoxError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice(Kind);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Kind {
    Auto,
    None,
    Required,
    Tool(String),
    Subset {
        tools: Vec<String>,
        is_required: bool,
    },
}

impl Choice {
    /// The model calls any tool, or none.
    pub fn auto() -> Self {
        Self(Kind::Auto)
    }

    /// The model calls no tool.
    pub fn none() -> Self {
        Self(Kind::None)
    }

    /// The model must call some tool.
    pub fn required() -> Self {
        Self(Kind::Required)
    }

    /// The model must call this tool.
    pub fn tool(name: impl Into<String>) -> Self {
        Self(Kind::Tool(name.into()))
    }

    /// The model calls one of these tools, or none. Unlike a smaller set, this leaves the
    /// declarations as they are, and so keeps a prompt cache.
    pub fn subset(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self(Kind::Subset {
            tools: names.into_iter().map(Into::into).collect(),
            is_required: false,
        })
    }

    /// The model must call one of these tools.
    pub fn required_subset(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self(Kind::Subset {
            tools: names.into_iter().map(Into::into).collect(),
            is_required: true,
        })
    }
}

impl Bound {
    /// The value that asks the provider for this choice.
    ///
    /// | API | Its place in the request |
    /// |---|---|
    /// | `Gemini`, `GeminiOpenApi` | `toolConfig.functionCallingConfig` |
    /// | `GeminiInteractions` | `generation_config.tool_choice` |
    /// | `Bedrock` | `toolConfig.toolChoice` |
    /// | The others | `tool_choice` |
    ///
    /// A name that was not declared is an error, and so are a [deferred](crate::Provider::defer) tool
    /// and a choice that the API can't express.
    pub fn tool_choice(&self, choice: Choice) -> Result<Value, BindError> {
        let wanted = self.wanted(&choice.0)?;
        let (wish, advice) = match wanted {
            Wanted::Auto | Wanted::None => {
                ("forbid calls", "say so in the prompt, and deny any call")
            }
            Wanted::Required => ("require a call", "ask for one in the prompt instead"),
            Wanted::Tool(_) => ("require a given tool", "bind that tool alone instead"),
            Wanted::Subset { .. } => ("allow only some tools", "bind those alone instead"),
        };
        let api = self.api();
        (api.choose)(wanted).ok_or_else(|| {
            let message = format!("{} has no way to {wish}; {advice}", api.name);
            BindError::new(BindErrorKind::Unsupported, message)
        })
    }

    fn chosen_name(&self, tool: &str) -> Result<&str, BindError> {
        let is_search = self.search_name() == Some(tool);
        let problem = if self.is_deferred(tool) {
            "is deferred, so the model may not have it; keep it loaded"
        } else if is_search {
            "is the search, which not every API can name; use `Choice::required`"
        } else {
            return self.declared_name(tool);
        };
        let message = format!("`{tool}` {problem}");
        Err(BindError::new(BindErrorKind::Unsupported, message).about(tool))
    }

    fn wanted(&self, kind: &Kind) -> Result<Wanted<'_>, BindError> {
        let (tools, is_required) = match kind {
            Kind::Auto => return Ok(Wanted::Auto),
            Kind::None => return Ok(Wanted::None),
            Kind::Required => return Ok(Wanted::Required),
            Kind::Tool(tool) => return Ok(Wanted::Tool(self.chosen_name(tool)?)),
            Kind::Subset { tools, is_required } => (tools, *is_required),
        };
        let mut names = Vec::new();
        for tool in tools {
            names.push(self.chosen_name(tool)?);
        }
        match (names.as_slice(), is_required) {
            // Gemini would read an empty list as all of them.
            ([], false) => Ok(Wanted::None),
            ([], true) => Err(BindError::new(
                BindErrorKind::NoTools,
                "a call is required, and the subset is empty; name a tool",
            )),
            ([only], true) => Ok(Wanted::Tool(only)),
            _ => Ok(Wanted::Subset { names, is_required }),
        }
    }
}
