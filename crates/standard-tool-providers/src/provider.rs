use std::{fmt, str::FromStr};

use standard_tool::ToolSet;

use crate::{
    BindError, Bound, UnknownProvider,
    apis::{self, Api},
};

/// A provider that is chosen at run time, by name. [`Anthropic`] and its siblings convert into one.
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
}

impl Provider {
    fn new(api: &'static Api) -> Self {
        Self {
            api,
            strict: false,
            repair: true,
            max_tools: api.max_tools,
            skip_refused: false,
        }
    }

    /// Every provider, with its default settings.
    pub fn all() -> impl Iterator<Item = Self> {
        apis::ALL.iter().copied().map(Self::new)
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
    pub fn max_tools(&self) -> Option<usize> {
        (self.max_tools != usize::MAX).then_some(self.max_tools)
    }

    /// Asks the provider to hold the model to each schema. Off by default. A tool that can't be strict is sent
    /// without it, and the report says why.
    pub fn strict(self, strict: bool) -> Self {
        Self { strict, ..self }
    }

    /// Whether a string such as `"5"` or `"[1]"` is read as JSON where the schema forbids strings. On by default.
    pub fn repair(self, repair: bool) -> Self {
        Self { repair, ..self }
    }

    /// Replaces the provider's limit on tools in one request, for a compatible server that has another.
    pub fn tool_limit(self, max_tools: usize) -> Self {
        Self { max_tools, ..self }
    }

    /// Whether a tool whose schema can't be declared is left out and reported. By default it is an error.
    pub fn skip_refused(self, skip_refused: bool) -> Self {
        Self {
            skip_refused,
            ..self
        }
    }

    /// Rewrites every schema, once. Keep the result for as long as the set lasts.
    pub fn bind(&self, tools: &ToolSet) -> Result<Bound, BindError> {
        crate::bind::bind(self, tools)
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

macro_rules! setter {
    ($setting:ident: $type:ty) => {
        #[doc = concat!("See [`Provider::", stringify!($setting), "`].")]
        pub fn $setting(self, $setting: $type) -> Self {
            Self(self.0.$setting($setting))
        }
    };
}

macro_rules! providers {
    ($($(#[$doc:meta])* $name:ident = $api:path $(, $strict:ident)?;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug)]
        #[must_use]
        pub struct $name(Provider);

        impl $name {
            /// The provider, with its default settings.
            pub fn new() -> Self {
                Self(Provider::new(&$api))
            }

            $(setter!($strict: bool);)?
            setter!(repair: bool);
            setter!(tool_limit: usize);
            setter!(skip_refused: bool);

            /// See [`Provider::bind`].
            pub fn bind(&self, tools: &ToolSet) -> Result<Bound, BindError> {
                self.0.bind(tools)
            }
        }

        impl Default for $name {
            fn default() -> Self {
                Self::new()
            }
        }

        impl From<$name> for Provider {
            fn from(provider: $name) -> Self {
                provider.0
            }
        }
    )*};
}

providers! {
    /// OpenAI's Responses API. The declarations go in `tools`, and the results in `input`.
    OpenAiResponses = apis::openai::RESPONSES, strict;
    /// OpenAI's Chat Completions API. The declarations go in `tools`, and the results in `messages`.
    OpenAiChat = apis::openai::CHAT, strict;
    /// Anthropic's Messages API. The declarations go in `tools`, and the results in `messages`.
    Anthropic = apis::anthropic::MESSAGES, strict;
    /// Gemini's `generateContent`, with JSON Schema. The declarations go in `tools`, and the results in `contents`.
    Gemini = apis::gemini::JSON_SCHEMA;
    /// Gemini's `generateContent`, with the older subset of OpenAPI that Gemini Live also takes.
    GeminiOpenApi = apis::gemini::OPENAPI;
    /// Gemini's Interactions API. The declarations go in `tools`, and the results in `input`.
    GeminiInteractions = apis::interactions::INTERACTIONS;
    /// Amazon Bedrock's Converse API. The declarations go in `toolConfig.tools`, and the results in `messages`.
    Bedrock = apis::bedrock::CONVERSE, strict;
    /// Local servers: Ollama, llama.cpp and vLLM. It reads both native and OpenAI-compatible responses.
    Ollama = apis::ollama::OLLAMA;
}
