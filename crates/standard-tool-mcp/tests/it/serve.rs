use std::{
    io,
    sync::{Arc, Mutex},
    time::Duration,
};

use serde_json::{Value, json};
use standard_tool::{Context, Definition, Output, Progress, StandardTool, Tool, ToolSet, tool};
use standard_tool_mcp::Refusal;
use tokio::sync::{mpsc, oneshot};

use crate::support::{NEW, OLD, call, echo, giving, list, reply, request, schema, server, start};

/// The length of a text.
#[tool]
fn length(text: String) -> usize {
    assert!(text != "boom", "a secret");
    text.len()
}

/// A tool whose calls each hand the test a sender, and wait on it. The sender closes if the call is dropped.
fn held() -> (Tool, mpsc::UnboundedReceiver<oneshot::Sender<()>>) {
    let (started, calls) = mpsc::unbounded_channel();
    let tool = Tool::from_definition(Definition::new("held", ""), move |_, context: Context| {
        let (release, released) = oneshot::channel();
        started.send(release).unwrap();
        context.report_progress(Progress::new(0.0));
        async { Ok(Output::new(json!(released.await.is_ok()))) }
    });
    (tool, calls)
}

fn call_held(url: &str) -> tokio::task::JoinHandle<Value> {
    tokio::spawn(reply(request(
        url,
        NEW,
        "tools/call",
        json!({"name": "held"}),
    )))
}

#[tokio::test]
async fn the_server_introduces_itself_and_keeps_no_session() {
    let url = start(
        server([])
            .name("shop")
            .version("1.2")
            .instructions("Be kind."),
    )
    .await;
    let hello = json!({"protocolVersion": OLD, "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}});
    let response = request(&url, OLD, "initialize", hello)
        .send()
        .await
        .unwrap();
    assert!(!response.headers().contains_key("mcp-session-id"));
    let result = response.json::<Value>().await.unwrap()["result"].take();
    assert_eq!(
        result["serverInfo"],
        json!({"name": "shop", "version": "1.2"})
    );
    assert_eq!(result["instructions"], "Be kind.");
}

#[tokio::test]
async fn failures_are_results_and_an_unknown_tool_is_a_protocol_error() {
    let url = start(server([length_tool()])).await;
    for version in [NEW, OLD] {
        let invalid = call(&url, version, "length", json!({"text": 1})).await;
        assert_eq!(invalid["isError"], true);
        assert!(
            invalid["content"][0]["text"]
                .as_str()
                .unwrap()
                .contains("text: ")
        );
        let panicked = call(&url, version, "length", json!({"text": "boom"})).await;
        assert_eq!(panicked["isError"], true);
        assert!(!panicked.to_string().contains("secret"));
        assert_eq!(
            reply(request(&url, version, "tools/call", json!({"name": "x"}))).await["error"]["code"],
            -32602
        );
    }
}

#[tokio::test]
async fn the_largest_input_fits_in_a_request() {
    let url = start(server([length_tool()])).await;
    let size = (16 << 20) - 100;
    assert_eq!(
        call(&url, OLD, "length", json!({"text": "a".repeat(size)})).await["structuredContent"]["result"],
        size
    );
}

struct User(String);

/// Who is calling.
#[tool]
fn whoami(#[context] user: &User) -> String {
    user.0.clone()
}

#[tokio::test]
async fn each_caller_has_its_own_context_and_tools() {
    let own = ToolSet::from_tools([echo(
        Definition::new("length", "").with_input_schema(schema(json!({"type": "string"}))),
    )]);
    let own = own.unwrap();
    let hooked = server([whoami_tool(), length_tool()])
        .context_with(|request| async move {
            let token = request
                .bearer_token()
                .ok_or(Refusal::unauthorized("who?").with_challenge("Bearer realm=\"a\""))?;
            assert!(token != "boom");
            let team = request
                .meta()
                .get("team")
                .and_then(Value::as_str)
                .unwrap_or_default();
            Ok(Context::new().with(User(format!("{token}{team}"))))
        })
        .tools_with(
            move |tools, context| match context.get::<User>().unwrap().0.as_str() {
                "admin" => tools.clone(),
                "tenant" => own.clone(),
                _ => tools.filter(|definition| definition.name() == "whoami"),
            },
        );
    let url = start(hooked).await;
    for version in [NEW, OLD] {
        let ask = |token, method, params| {
            reply(request(&url, version, method, params).bearer_auth(token))
        };
        let refused = request(&url, version, "tools/list", json!({}))
            .send()
            .await
            .unwrap();
        assert_eq!(refused.status(), 401);
        assert_eq!(refused.headers()["www-authenticate"], "Bearer realm=\"a\"");
        assert_eq!(
            ask("boom", "tools/list", json!({})).await["error"]["code"],
            -32603
        );

        let me = ask(
            "ada",
            "tools/call",
            json!({"name": "whoami", "_meta": {"team": "@red"}}),
        )
        .await;
        assert_eq!(me["result"]["content"][0]["text"], "ada@red");
        assert_eq!(
            ask("ada", "tools/list", json!({})).await["result"]["tools"]
                .as_array()
                .unwrap()
                .len(),
            1
        );
        assert_eq!(
            ask("admin", "tools/list", json!({})).await["result"]["tools"]
                .as_array()
                .unwrap()
                .len(),
            2
        );

        let measure = json!({"name": "length", "arguments": {"text": "abc", "input": "own"}});
        assert_eq!(
            ask("ada", "tools/call", measure.clone()).await["error"]["code"],
            -32602
        );
        assert_eq!(
            ask("tenant", "tools/call", measure).await["result"]["content"][0]["text"],
            "own"
        );
        let near = ask("ada", "tools/call", json!({"name": "lengt"})).await;
        assert!(
            !near.to_string().contains("length"),
            "a hidden tool is not suggested: {near}"
        );
    }
}

#[tokio::test]
async fn progress_comes_in_order_and_before_the_result() {
    let tool = Tool::from_definition(Definition::new("t", ""), |_, context: Context| async move {
        for done in [1.0, 1.0, f64::NAN, 2.0, 3.0] {
            context.report_progress(Progress::new(done).with_total(3.0));
        }
        Ok(Output::new(json!("done")))
    });
    let url = start(server([tool])).await;
    for version in [NEW, OLD] {
        let calling = request(
            &url,
            version,
            "tools/call",
            json!({"name": "t", "_meta": {"progressToken": "p"}}),
        );
        let stream = calling.send().await.unwrap().text().await.unwrap();
        let events = stream
            .lines()
            .filter_map(|line| serde_json::from_str::<Value>(line.strip_prefix("data:")?).ok());
        let seen: Vec<_> = events
            .map(|event| event["params"]["progress"].as_f64())
            .collect();
        assert_eq!(seen, [Some(1.0), Some(2.0), Some(3.0), None]);
    }
}

#[tokio::test]
async fn hanging_up_drops_the_call() {
    let (tool, mut calls) = held();
    let url = start(server([tool])).await;
    for version in [NEW, OLD] {
        for meta in [json!({}), json!({"progressToken": 1})] {
            let calling = tokio::spawn(reply(request(
                &url,
                version,
                "tools/call",
                json!({"name": "held", "_meta": meta}),
            )));
            let mut release = calls.recv().await.unwrap();
            calling.abort();
            tokio::time::timeout(Duration::from_secs(30), release.closed())
                .await
                .unwrap();
        }
    }
}

#[tokio::test]
async fn a_call_beyond_the_limit_fails_without_running() {
    let (tool, mut calls) = held();
    let url = start(server([tool, giving("quick", Output::new(json!(1)))]).call_limit(1)).await;
    let first = call_held(&url);
    let release = calls.recv().await.unwrap();
    assert_eq!(
        call(&url, NEW, "held", json!({})).await["_meta"]["standard-tool/error"]["kind"],
        "unavailable"
    );
    assert!(calls.is_empty());
    assert_eq!(list(&url, NEW).await.as_array().unwrap().len(), 2);
    release.send(()).unwrap();
    first.await.unwrap();
    assert_eq!(
        call(&url, NEW, "quick", json!({})).await["structuredContent"],
        1
    );
}

#[tokio::test]
async fn stopping_lets_a_call_finish_but_not_for_ever() {
    for finishes in [true, false] {
        let (tool, mut calls) = held();
        let (stop, stopped) = oneshot::channel::<()>();
        let timeout = if finishes {
            Duration::MAX
        } else {
            Duration::from_millis(50)
        };
        let stoppable = server([tool])
            .shutdown_signal(async { drop(stopped.await) })
            .shutdown_timeout(timeout);
        let bound = stoppable.bind("127.0.0.1:0").await.unwrap();
        let address = bound.local_addr();
        let serving = tokio::spawn(bound.serve());
        let calling = call_held(&format!("http://{address}/mcp"));
        let mut release = calls.recv().await.unwrap();

        drop(stop);
        crate::support::eventually(async || tokio::net::TcpStream::connect(address).await.is_err())
            .await;
        if finishes {
            release.send(()).unwrap();
            assert_eq!(calling.await.unwrap()["result"]["structuredContent"], true);
        } else {
            release.closed().await;
        }
        serving.await.unwrap().unwrap();
    }
}

#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<u8>>>);

impl io::Write for Log {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[tokio::test]
async fn each_call_has_a_span_without_its_arguments() {
    let log = Log::default();
    let writer = log.clone();
    // For the whole process, since tracing caches for all threads whether a span is wanted.
    tracing_subscriber::fmt()
        .with_ansi(false)
        .with_max_level(tracing::Level::DEBUG)
        .with_writer(move || writer.clone())
        .init();
    let definition = length_tool()
        .definition()
        .clone()
        .with_name("traced")
        .without_output_schema();
    let url = start(server([echo(definition)]).bearer_token("t0ken-of-trace")).await;
    for text in [json!("argument-of-trace"), json!(["argument-of-trace"])] {
        let params = json!({"name": "traced", "arguments": {"text": text}});
        reply(request(&url, NEW, "tools/call", params).bearer_auth("t0ken-of-trace")).await;
    }
    let log = String::from_utf8(log.0.lock().unwrap().clone()).unwrap();
    assert!(
        log.contains(r#"call ended tool="traced" outcome="ok""#),
        "{log}"
    );
    assert!(
        log.contains(r#"call ended tool="traced" outcome="invalid_input""#),
        "{log}"
    );
    assert!(!log.contains("-of-trace"), "{log}");
}

#[tokio::test]
async fn arguments_reach_the_tool_however_the_message_is_written() {
    let url = start(server([length_tool()])).await;
    let send = async |params: &str| {
        let body = format!(
            r#"{{ "params": {params}, "id": 1, "method": "tools\/call", "jsonrpc": "2.0" }}"#
        );
        reply(request(&url, OLD, "tools/call", json!({})).body(body)).await
    };
    let spaced = send(
        r#"{"_meta": {"arguments": {}}, "arguments" : { "text": "é}\"" } , "name": "l\u0065ngth"}"#,
    )
    .await;
    assert_eq!(spaced["result"]["structuredContent"]["result"], 4);
    for value in [
        format!("{}{}", "[".repeat(100_000), "]".repeat(100_000)),
        r#""\ud800""#.into(),
    ] {
        let refused = send(&format!(
            r#"{{"name": "length", "arguments": {{"text": {value}}}}}"#
        ))
        .await;
        assert_eq!(
            refused["result"]["_meta"]["standard-tool/error"]["kind"],
            "invalid_input"
        );
    }
    assert_eq!(
        send(r#"{"name": "length", "arguments": ["a"]}"#).await["error"]["code"],
        -32602
    );
}
