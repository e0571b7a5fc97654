//! A provider is a table of rules and an envelope. Each has one file here.

pub(crate) mod anthropic;
mod api;
pub(crate) mod bedrock;
pub(crate) mod budget;
pub(crate) mod chat;
mod choice;
mod content;
pub(crate) mod gemini;
mod history;
pub(crate) mod interactions;
pub(crate) mod llama_cpp;
mod media;
pub(crate) mod ollama;
pub(crate) mod openai;
mod responses;
pub(crate) mod spelling;
mod stop;
mod turn;

pub(crate) use api::{Api, Declaration, Loading, OutputRules, RequestField, StreamFormat};
pub(crate) use choice::Wanted;
pub(crate) use stop::Meaning;
pub(crate) use turn::{Request, Turn, error_message, items};

pub(crate) static ALL: [&Api; 9] = [
    &openai::RESPONSES,
    &openai::CHAT,
    &anthropic::MESSAGES,
    &gemini::JSON_SCHEMA,
    &gemini::OPENAPI,
    &interactions::INTERACTIONS,
    &bedrock::CONVERSE,
    &ollama::OLLAMA,
    &llama_cpp::LLAMA_CPP,
];
