//! A provider is a table of rules and an envelope. Each has one file here.

pub(crate) mod anthropic;
mod api;
pub(crate) mod bedrock;
pub(crate) mod budget;
mod content;
pub(crate) mod gemini;
pub(crate) mod interactions;
pub(crate) mod ollama;
pub(crate) mod openai;
mod turn;

pub(crate) use api::{Api, Declaration};
pub(crate) use turn::{Request, Turn};

pub(crate) static ALL: [&Api; 8] = [
    &openai::RESPONSES,
    &openai::CHAT,
    &anthropic::MESSAGES,
    &gemini::JSON_SCHEMA,
    &gemini::OPENAPI,
    &interactions::INTERACTIONS,
    &bedrock::CONVERSE,
    &ollama::OLLAMA,
];
