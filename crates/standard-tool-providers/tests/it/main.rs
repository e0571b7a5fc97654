//! The crate's behaviour, through its public API.
#![allow(clippy::unwrap_used, clippy::panic)]

mod branches;
mod calls;
mod choices;
mod compatible;
mod constraints;
mod declared;
mod decoding;
mod deferring;
mod digits;
mod endings;
mod fitting;
mod limits;
mod llama_cpp;
mod media;
mod output;
mod recorded;
mod replay;
mod reports;
mod reshaped;
mod results;
mod rewriting;
mod rust_types;
mod streams;

use serde_json::{Value, json};
use standard_tool::{Context, Json, RawSchema, Tool, ToolSet};
use standard_tool_providers::{Bound, FindingKind, Provider};

/// `anthropic`, or `anthropic:strict`.
fn provider(target: &str) -> Provider {
    let (name, strict) = target
        .split_once(':')
        .map_or((target, false), |(name, _)| (name, true));
    name.parse::<Provider>().unwrap().strict(strict)
}

/// The provider whose wire format this one has.
fn wire(provider: &str) -> &str {
    match provider {
        "llama-cpp" | "vllm" | "moonshot" | "xai" | "portable" => "openai-chat",
        own => own,
    }
}

fn targets() -> Vec<String> {
    let strict = Provider::all()
        .filter(Provider::supports_strict)
        .map(|provider| format!("{}:strict", provider.name()));
    Provider::all()
        .map(|provider| provider.name().to_owned())
        .chain(strict)
        .collect()
}

fn echo(name: &str, schema: Value) -> Tool {
    let builder = Tool::builder(name, "Echoes.").input_schema(RawSchema::new(schema).unwrap());
    builder.handler(|input: Value, _: Context| async { Ok(input) })
}

/// An object whose properties are all required.
fn object(properties: Value) -> Value {
    let required: Vec<_> = properties.as_object().unwrap().keys().collect();
    json!({"type": "object", "properties": properties, "required": required})
}

/// One tool, `t`, bound to one target.
struct Case(Bound);

fn case(target: &str, schema: Value) -> Case {
    Case(
        provider(target)
            .bind(&ToolSet::from_tools([echo("t", schema)]).unwrap())
            .unwrap(),
    )
}

/// The same, with `repair(false)`.
fn unrepaired(target: &str, schema: Value) -> Case {
    let tools = ToolSet::from_tools([echo("t", schema)]).unwrap();
    Case(provider(target).repair(false).bind(&tools).unwrap())
}

impl Case {
    fn entry(&self) -> &Value {
        let entry = self.0.declaration("t").unwrap();
        entry
            .get("function")
            .or(entry.get("toolSpec"))
            .unwrap_or(entry)
    }

    fn schema(&self) -> &Value {
        let places = [
            "/parameters",
            "/input_schema",
            "/parametersJsonSchema",
            "/inputSchema/json",
        ];
        places
            .iter()
            .find_map(|place| self.entry().pointer(place))
            .unwrap()
    }

    fn field(&self, name: &str) -> &Value {
        &self.schema()["properties"][name]
    }

    /// Whether a model that keeps to the declared schema can send this.
    fn declares(&self, sent: &Value) -> bool {
        RawSchema::new(self.schema().clone())
            .unwrap()
            .is_valid(sent)
    }

    fn decode(&self, sent: impl Into<Json>) -> Result<Value, String> {
        let call = self.0.call(Some("1"), "t", sent.into());
        call.arguments().cloned().map_err(ToString::to_string)
    }

    /// The paths that have a finding of this kind.
    fn found(&self, kind: FindingKind) -> Vec<&str> {
        self.0
            .report()
            .iter()
            .filter(|finding| finding.kind() == kind)
            .map(|finding| finding.path())
            .collect()
    }
}

/// Sets a response's stop reason, where its API has it.
fn stopped(provider: &str, mut reply: Value, reason: impl Into<Value>) -> Value {
    let place = match provider {
        "openai-responses" | "gemini-interactions" => &mut reply["status"],
        "anthropic" => &mut reply["stop_reason"],
        "gemini" | "gemini-openapi" => &mut reply["candidates"][0]["finishReason"],
        "bedrock" => &mut reply["stopReason"],
        "ollama" => &mut reply["done_reason"],
        _ => &mut reply["choices"][0]["finish_reason"],
    };
    *place = reason.into();
    reply
}

/// A whole response in which the model only says this.
fn saying(provider: &str, text: &str) -> Value {
    match provider {
        "openai-responses" => json!({"output": [
            {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]},
        ]}),
        "anthropic" => json!({"role": "assistant", "content": [{"type": "text", "text": text}]}),
        "gemini" | "gemini-openapi" => {
            json!({"candidates": [{"content": {"role": "model", "parts": [{"text": text}]}}]})
        }
        "gemini-interactions" => {
            json!({"steps": [{"type": "model_output", "content": [{"type": "text", "text": text}]}]})
        }
        "bedrock" => {
            json!({"output": {"message": {"role": "assistant", "content": [{"text": text}]}}})
        }
        "ollama" => json!({"message": {"role": "assistant", "content": text}, "done": true}),
        _ => json!({"choices": [{"message": {"role": "assistant", "content": text}}]}),
    }
}

/// A whole response that makes these calls, with ids `c0`, `c1` and so on.
fn response(provider: &str, calls: &[(&str, Value)]) -> Value {
    let each = |write: fn(String, &str, &Value) -> Value| -> Vec<Value> {
        calls
            .iter()
            .enumerate()
            .map(|(index, (name, arguments))| write(format!("c{index}"), name, arguments))
            .collect()
    };
    let after = |first: Value, rest: Vec<Value>| [vec![first], rest].concat();
    match wire(provider) {
        "openai-responses" => {
            let calls = each(
                |id, n, a| json!({"type": "function_call", "id": "fc", "call_id": id, "name": n, "arguments": a.to_string()}),
            );
            json!({"output": after(json!({"type": "reasoning", "id": "rs", "summary": [], "encrypted_content": "sealed"}), calls)})
        }
        "openai-chat" => {
            let calls = each(
                |id, n, a| json!({"id": id, "type": "function", "function": {"name": n, "arguments": a.to_string()}}),
            );
            json!({"choices": [{"message": {"role": "assistant", "content": "sealed", "tool_calls": calls}}]})
        }
        "anthropic" => {
            let calls =
                each(|id, n, a| json!({"type": "tool_use", "id": id, "name": n, "input": a}));
            json!({"type": "message", "role": "assistant", "content": after(json!({"type": "thinking", "signature": "sealed"}), calls)})
        }
        "gemini" | "gemini-openapi" => {
            let calls = each(|id, n, a| json!({"functionCall": {"id": id, "name": n, "args": a}}));
            json!({"candidates": [{"content": {"role": "model", "parts": after(json!({"text": "", "thoughtSignature": "sealed"}), calls)}}]})
        }
        "gemini-interactions" => {
            let calls = each(
                |id, n, a| json!({"type": "function_call", "id": id, "name": n, "arguments": a}),
            );
            json!({"steps": after(json!({"type": "thought", "signature": "sealed"}), calls)})
        }
        "bedrock" => {
            let calls =
                each(|id, n, a| json!({"toolUse": {"toolUseId": id, "name": n, "input": a}}));
            json!({"output": {"message": {"role": "assistant", "content": after(json!({"text": "sealed"}), calls)}}})
        }
        _ => {
            let calls = each(|id, n, a| json!({"id": id, "function": {"name": n, "arguments": a}}));
            json!({"message": {"role": "assistant", "thinking": "sealed", "tool_calls": calls}, "done": true})
        }
    }
}
