//! Each example, against a scripted model that streams on loopback.
#![allow(clippy::unwrap_used)]

use std::{
    convert::Infallible,
    sync::{Arc, Mutex},
};

use axum::{
    Json, Router,
    body::Body,
    http::{HeaderMap, Uri},
    routing::post,
};
use serde_json::{Value, json};

struct Example {
    program: &'static str,
    /// Of its environment variables.
    prefix: &'static str,
    path: &'static str,
    key_header: &'static str,
    /// The events of a turn that searches for a shipped order.
    call: fn() -> Vec<Value>,
    /// The events of a turn that says "One has.", and ends for a reason.
    answer: fn(&str) -> Vec<Value>,
    /// Its words for a turn that is finished, and for one that is cut.
    finished: &'static str,
    cut: &'static str,
}

struct Run {
    succeeded: bool,
    stdout: String,
    stderr: String,
    requests: Vec<Value>,
}

/// Server-sent events, in chunks that end within them.
fn body(events: &[Value]) -> Body {
    let text: String = events
        .iter()
        .map(|event| format!("data: {event}\n\n"))
        .collect();
    let chunks: Vec<_> = text.as_bytes().chunks(23).map(<[u8]>::to_vec).collect();
    Body::from_stream(futures_util::stream::iter(
        chunks.into_iter().map(Ok::<_, Infallible>),
    ))
}

impl Example {
    /// Runs the example, whose model streams `turns` one after another.
    async fn run(&self, turns: Vec<Vec<Value>>) -> Run {
        let requests = Arc::new(Mutex::new(Vec::new()));
        let (seen, key_header) = (requests.clone(), self.key_header);
        let model = move |uri: Uri, headers: HeaderMap, Json(request): Json<Value>| async move {
            assert!(headers[key_header].to_str().unwrap().ends_with("test-key"));
            assert!(request["tools"].to_string().contains("search_orders"));
            assert!(request["stream"] == true || uri.query() == Some("alt=sse"));
            let mut seen = seen.lock().unwrap();
            seen.push(request);
            body(&turns[seen.len() - 1])
        };
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let base = format!("http://{}", listener.local_addr().unwrap());
        let app = Router::new().route(self.path, post(model));
        tokio::spawn(axum::serve(listener, app).into_future());

        let settings = [
            ("BASE_URL", base.as_str()),
            ("API_KEY", "test-key"),
            ("MODEL", "m"),
        ];
        let mut command = tokio::process::Command::new(self.program);
        command
            .envs(settings.map(|(name, value)| (format!("{}_{name}", self.prefix), value)))
            .env("NO_PROXY", "127.0.0.1");
        let output = command.output().await.unwrap();
        Run {
            succeeded: output.status.success(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
            requests: requests.lock().unwrap().clone(),
        }
    }

    /// Runs a call and an answer, and gives the last request.
    async fn converse(&self) -> Value {
        let mut run = self
            .run(vec![(self.call)(), (self.answer)(self.finished)])
            .await;
        assert!(run.succeeded, "{}", run.stderr);
        assert_eq!(run.stdout, "One has.\n");
        assert_eq!(run.stderr, "[search_orders]\n");
        run.requests.pop().unwrap()
    }
}

const OPENAI: Example = Example {
    program: env!("CARGO_BIN_EXE_openai"),
    prefix: "OPENAI",
    path: "/responses",
    key_header: "authorization",
    call: || {
        let output = openai_output();
        vec![
            json!({"type": "response.output_item.done", "output_index": 0, "item": output[0]}),
            json!({"type": "response.output_item.done", "output_index": 1, "item": output[1]}),
            json!({"type": "response.completed", "response": {"output": output}}),
        ]
    },
    answer: |status| {
        vec![
            json!({"type": "response.output_item.added", "output_index": 0, "item": {"type": "message"}}),
            json!({"type": "response.output_text.delta", "output_index": 0, "delta": "One "}),
            json!({"type": "response.output_text.delta", "output_index": 0, "delta": "has."}),
            json!({"type": format!("response.{status}"), "response": {"status": status}}),
        ]
    },
    finished: "completed",
    cut: "incomplete",
};

fn openai_output() -> Value {
    let arguments = json!({"status": "shipped", "customer": null, "total": null, "limit": 1});
    json!([
        {"type": "reasoning", "id": "r"},
        {"type": "function_call", "call_id": "c", "name": "search_orders", "arguments": arguments.to_string()},
    ])
}

const ANTHROPIC: Example = Example {
    program: env!("CARGO_BIN_EXE_anthropic"),
    prefix: "ANTHROPIC",
    path: "/v1/messages",
    key_header: "x-api-key",
    call: || {
        let block = json!({"type": "tool_use", "id": "c", "name": "search_orders", "input": {}});
        let deltas = [r#"{"status": "ship"#, r#"ped", "limit": 1}"#]
            .map(|piece| json!({"type": "input_json_delta", "partial_json": piece}));
        anthropic_turn(block, deltas, "tool_use")
    },
    answer: |reason| {
        let deltas = ["One ", "has."].map(|text| json!({"type": "text_delta", "text": text}));
        anthropic_turn(json!({"type": "text", "text": ""}), deltas, reason)
    },
    finished: "end_turn",
    cut: "max_tokens",
};

fn anthropic_turn(block: Value, [first, second]: [Value; 2], reason: &str) -> Vec<Value> {
    vec![
        json!({"type": "message_start", "message": {"type": "message", "role": "assistant", "content": []}}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": first}),
        json!({"type": "content_block_delta", "index": 0, "delta": second}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": reason}}),
        json!({"type": "message_stop"}),
    ]
}

const GEMINI: Example = Example {
    program: env!("CARGO_BIN_EXE_gemini"),
    prefix: "GEMINI",
    path: "/v1beta/models/m:streamGenerateContent",
    key_header: "x-goog-api-key",
    call: || gemini_turn([gemini_call(), json!({"text": ""})], "STOP"),
    answer: |reason| gemini_turn([json!({"text": "One "}), json!({"text": "has."})], reason),
    finished: "STOP",
    cut: "MAX_TOKENS",
};

fn gemini_call() -> Value {
    json!({"functionCall": {"name": "search_orders", "args": {"status": "shipped", "limit": 1.0}}, "thoughtSignature": "s"})
}

fn gemini_turn([first, last]: [Value; 2], reason: &str) -> Vec<Value> {
    vec![
        json!({"candidates": [{"content": {"role": "model", "parts": [first]}}]}),
        json!({"candidates": [{"content": {"role": "model", "parts": [last]}, "finishReason": reason}]}),
    ]
}

#[tokio::test]
async fn openai() {
    let last = OPENAI.converse().await;
    assert_eq!(
        json!(last["input"].as_array().unwrap()[1..3]),
        openai_output()
    );
    let result = last["input"][3]["output"].as_str().unwrap();
    assert!(result.contains(r#""id":1007"#));
}

#[tokio::test]
async fn anthropic() {
    let last = ANTHROPIC.converse().await;
    let call = json!({"type": "tool_use", "id": "c", "name": "search_orders", "input": {"status": "shipped", "limit": 1}});
    assert_eq!(
        last["messages"][1],
        json!({"role": "assistant", "content": [call]})
    );
    let result = last["messages"][2]["content"][0]["content"]
        .as_str()
        .unwrap();
    assert!(result.contains(r#""id":1007"#));
}

#[tokio::test]
async fn gemini() {
    let last = GEMINI.converse().await;
    assert_eq!(last["contents"][1]["parts"], json!([gemini_call()]));
    let result = &last["contents"][2]["parts"][0]["functionResponse"]["response"];
    assert_eq!(result["output"][0]["id"], 1007);
}

#[tokio::test]
async fn a_paused_turn_is_sent_back() {
    let run = ANTHROPIC
        .run(["pause_turn", "end_turn"].map(ANTHROPIC.answer).to_vec())
        .await;
    assert!(run.succeeded, "{}", run.stderr);
    assert_eq!(
        run.requests[1]["messages"][1]["content"][0]["text"],
        "One has."
    );
}

#[tokio::test]
async fn a_turn_that_does_not_end_well_is_a_failure() {
    for example in [OPENAI, ANTHROPIC, GEMINI] {
        let mut broken = (example.call)();
        broken.pop();
        let turns = [
            (broken, "broke off"),
            ((example.answer)(example.cut), "cut short"),
            (
                vec![json!({"error": {"message": "Overloaded"}})],
                "Overloaded",
            ),
        ];
        for (turn, problem) in turns {
            let run = example.run(vec![turn]).await;
            assert!(
                !run.succeeded && run.stderr.contains(problem),
                "{}",
                run.stderr
            );
            assert_eq!(run.requests.len(), 1);
        }
    }
}
