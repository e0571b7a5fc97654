//! A provider is a table of rules and an envelope. Each has one file here.

pub(crate) mod anthropic;
mod api;
pub(crate) mod bedrock;
pub(crate) mod chat;
mod choice;
pub(crate) mod compatible;
mod content;
pub(crate) mod gemini;
mod history;
pub(crate) mod interactions;
pub(crate) mod llama_cpp;
mod media;
pub(crate) mod ollama;
pub(crate) mod openai;
pub(crate) mod portable;
pub(crate) mod quota;
mod responses;
pub(crate) mod spelling;
mod stop;
mod turn;
pub(crate) mod vllm;

pub(crate) use api::{Api, Declaration, Loading, OutputRules, RequestField, StreamFormat};
pub(crate) use choice::Wanted;
pub(crate) use stop::Meaning;
pub(crate) use turn::{Request, Turn, error_message, items};

pub(crate) fn all() -> impl Iterator<Item = &'static Api> {
    OTHERS.into_iter().chain([&portable::PORTABLE])
}

/// All but `portable`, which is derived from these.
static OTHERS: [&Api; 12] = [
    &openai::RESPONSES,
    &openai::CHAT,
    &anthropic::MESSAGES,
    &gemini::JSON_SCHEMA,
    &gemini::OPENAPI,
    &interactions::INTERACTIONS,
    &bedrock::CONVERSE,
    &ollama::OLLAMA,
    &llama_cpp::LLAMA_CPP,
    &vllm::VLLM,
    &compatible::MOONSHOT,
    &compatible::XAI,
];
