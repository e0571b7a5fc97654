//! A type for each provider, which offers only the settings that it has.

use serde::de::DeserializeOwned;
use standard_tool::{Definition, Schema, ToolSet, schemars::JsonSchema};

use crate::{BindError, Bound, Provider, StructuredOutput, apis};

macro_rules! setter {
    ($setting:ident: $type:ty) => {
        #[doc = concat!("See [`Provider::", stringify!($setting), "`].")]
        pub fn $setting(self, $setting: $type) -> Self {
            Self(self.0.$setting($setting))
        }
    };
}

macro_rules! setters {
    (strict) => {
        setter!(strict: bool);
        setter!(strict_if: impl Fn(&Definition) -> bool + Send + Sync + 'static);
    };
    (defer) => {
        setter!(defer: impl Fn(&Definition) -> bool + Send + Sync + 'static);
        setter!(local_search: bool);
    };
}

macro_rules! providers {
    ($($(#[$doc:meta])* $name:ident = $api:path $(, $feature:ident)*;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug)]
        #[must_use]
        pub struct $name(Provider);

        impl $name {
            /// The provider, with its default settings.
            pub fn new() -> Self {
                Self(Provider::new(&$api))
            }

            $(setters!($feature);)*
            setter!(concurrency: usize);
            setter!(media: bool);
            setter!(repair: bool);
            setter!(tool_limit: usize);
            setter!(keep_names: bool);
            setter!(skip_refused: bool);

            /// See [`Provider::bind`].
            pub fn bind(&self, tools: &ToolSet) -> Result<Bound, BindError> {
                self.0.bind(tools)
            }

            /// See [`Provider::fit`].
            pub fn fit(&self, tools: &ToolSet) -> Result<ToolSet, BindError> {
                self.0.fit(tools)
            }

            /// See [`Provider::output`].
            pub fn output<T: JsonSchema + DeserializeOwned>(
                &self,
            ) -> Result<StructuredOutput<T>, BindError> {
                self.0.output()
            }

            /// See [`Provider::output_schema`].
            pub fn output_schema(
                &self,
                schema: impl Schema + 'static,
            ) -> Result<StructuredOutput, BindError> {
                self.0.output_schema(schema)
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
    OpenAiResponses = apis::openai::RESPONSES, strict, defer;
    /// OpenAI's Chat Completions API. The declarations go in `tools`, and the results in `messages`.
    OpenAiChat = apis::openai::CHAT, strict;
    /// Anthropic's Messages API. The declarations go in `tools`, and the results in `messages`.
    Anthropic = apis::anthropic::MESSAGES, strict, defer;
    /// Gemini's `generateContent`, with JSON Schema. The declarations go in `tools`, and the results in `contents`.
    Gemini = apis::gemini::JSON_SCHEMA;
    /// Gemini's `generateContent`, with the older subset of OpenAPI that Gemini Live also takes.
    GeminiOpenApi = apis::gemini::OPENAPI;
    /// Gemini's Interactions API. The declarations go in `tools`, and the results in `input`.
    GeminiInteractions = apis::interactions::INTERACTIONS, defer;
    /// Amazon Bedrock's Converse API. The declarations go in `toolConfig.tools`, and the results in `messages`.
    Bedrock = apis::bedrock::CONVERSE, strict;
    /// Ollama. It reads both native and OpenAI-compatible responses.
    Ollama = apis::ollama::OLLAMA;
    /// llama.cpp's server, whose grammar holds the model to each schema. The declarations go in
    /// `tools`, and the results in `messages`.
    LlamaCpp = apis::llama_cpp::LLAMA_CPP, strict;
    /// vLLM and SGLang, whose grammar holds the model to a strict tool's schema. It has Chat's wire format.
    Vllm = apis::vllm::VLLM, strict;
    /// Moonshot's API, for the Kimi models. It has Chat's wire format.
    Moonshot = apis::compatible::MOONSHOT;
    /// xAI's API, for the Grok models. It has Chat's wire format.
    Xai = apis::compatible::XAI;
    /// A form that every other provider accepts, for a client that switches models. It has Chat's wire format.
    Portable = apis::portable::PORTABLE;
}
