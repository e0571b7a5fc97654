//! The server on standard input and output, line by line.

use std::{collections::HashSet, process::Stdio, time::Duration};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines},
    process::{Child, ChildStdin, ChildStdout, Command},
    time::timeout,
};

use crate::support::{OLD, eventually, fixture};

struct Session {
    process: Child,
    input: ChildStdin,
    output: Lines<BufReader<ChildStdout>>,
}

impl Session {
    async fn open() -> Self {
        let mut command = Command::new(fixture());
        let mut process = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .kill_on_drop(true)
            .spawn()
            .unwrap();
        let (input, output) = (
            process.stdin.take().unwrap(),
            BufReader::new(process.stdout.take().unwrap()).lines(),
        );
        let mut session = Self {
            process,
            input,
            output,
        };
        let hello = json!({"protocolVersion": OLD, "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}});
        let hello = json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello});
        session
            .write("{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{}}\n")
            .await;
        session
            .write(&format!("\u{feff}{hello}\r\n\nnot JSON\n"))
            .await;
        assert_eq!(
            session.read().await["result"]["serverInfo"]["name"],
            "fixture"
        );
        session
    }

    async fn write(&mut self, text: &str) {
        self.input.write_all(text.as_bytes()).await.unwrap();
    }

    async fn call(&mut self, id: u32, name: &str, arguments: &str) {
        self.write(&format!("{}\n", line(id, name, arguments)))
            .await;
    }

    async fn read(&mut self) -> Value {
        serde_json::from_str(&self.output.next_line().await.unwrap().unwrap()).unwrap()
    }

    async fn await_counts(&mut self, counts: [u32; 2]) {
        eventually(async || {
            self.call(99, "counts", "{}").await;
            self.read().await["result"]["structuredContent"]["result"] == json!(counts)
        })
        .await;
    }
}

/// The id comes last, as the TypeScript SDK writes it.
fn line(id: u32, name: &str, arguments: &str) -> String {
    format!(
        r#"{{"method":"tools/call","params":{{"name":"{name}","arguments":{arguments}}},"jsonrpc":"2.0","id":{id}}}"#
    )
}

#[tokio::test]
async fn a_request_that_cannot_be_read_still_gets_its_reply() {
    let mut session = Session::open().await;
    let deep = format!("{}{}", "[".repeat(5000), "]".repeat(5000));
    let huge = format!("\"{}\"", "a".repeat(20 << 20));
    for (id, value) in (1..).zip([&deep, "1e999", r#""\ud800""#, &huge]) {
        session
            .call(id, "ignore", &format!(r#"{{"anything":{value}}}"#))
            .await;
        let reply = session.read().await;
        // Arguments are the tool's to read, so that a model hears what is wrong with them.
        let (place, expected) = if value == huge {
            ("/error/code", json!(-32600))
        } else {
            (
                "/result/_meta/standard-tool~1error/kind",
                json!("invalid_input"),
            )
        };
        assert!(
            reply["id"] == id && reply.pointer(place) == Some(&expected),
            "{reply}"
        );
    }
    session.call(9, "length", r#"{"text":"abc"}"#).await;
    assert_eq!(
        session.read().await["result"]["structuredContent"],
        json!({"result": 3})
    );
}

#[tokio::test]
async fn a_call_keeps_its_digits_whatever_the_size_of_its_reply() {
    let mut session = Session::open().await;
    for count in [1, 50_000] {
        let list = format!("[{}]", vec!["123456789012345678901"; count].join(","));
        session
            .call(1, "echo", &format!(r#"{{"list":{list}}}"#))
            .await;
        let reply = session.output.next_line().await.unwrap().unwrap();
        assert!(
            reply.contains(&format!(r#""structuredContent":{{"list":{list}}}"#)),
            "{reply:.300}"
        );
    }
}

#[tokio::test]
async fn cancelling_drops_the_call() {
    let mut session = Session::open().await;
    session
        .call(1, "work", r#"{"id":1,"milliseconds":600000}"#)
        .await;
    session.await_counts([1, 0]).await;
    let cancel =
        json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}});
    session.write(&format!("{cancel}\n")).await;
    session.await_counts([1, 1]).await;
}

#[tokio::test]
async fn closing_the_input_ends_the_server_after_its_last_reply() {
    let mut session = Session::open().await;
    session
        .write(&line(1, "work", r#"{"id":5,"milliseconds":100}"#))
        .await;
    let Session {
        mut process,
        input,
        mut output,
    } = session;
    drop(input);
    assert!(
        output
            .next_line()
            .await
            .unwrap()
            .unwrap()
            .contains(r#""id":5"#)
    );
    assert!(process.wait().await.unwrap().success());
}

#[tokio::test]
async fn sigterm_lets_a_call_finish_and_ends_the_server_with_its_input_open() {
    let mut session = Session::open().await;
    // Longer than the second that the last replies are given.
    session
        .call(1, "work", r#"{"id":5,"milliseconds":3000}"#)
        .await;
    session.await_counts([1, 0]).await;
    kill_process(
        Pid::from_raw(session.process.id().unwrap().cast_signed()).unwrap(),
        Signal::TERM,
    )
    .unwrap();
    assert_eq!(session.read().await["result"]["structuredContent"]["id"], 5);
    assert!(session.process.wait().await.unwrap().success());
}

#[tokio::test]
async fn a_call_that_outlasts_the_input_is_told_that_it_may_have_taken_effect() {
    let mut session = Session::open().await;
    for id in [1, 2] {
        let arguments = r#"{"id":1,"milliseconds":600000}"#;
        session.call(id, "work", arguments).await;
    }
    session.await_counts([2, 0]).await;
    let cancel =
        json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 2}});
    session.write(&format!("{cancel}\n")).await;
    session.await_counts([2, 1]).await;

    let mut output = session.output;
    drop(session.input);
    let reply: Value = output.next_line().await.unwrap().unwrap().parse().unwrap();
    let message = reply["error"]["message"].as_str().unwrap();
    assert!(reply["id"] == 1 && message.ends_with("it may have taken effect"));
    assert_eq!(output.next_line().await.unwrap(), None);
}

#[tokio::test]
async fn no_more_is_read_while_the_replies_are_not_and_none_is_lost() {
    let mut session = Session::open().await;
    let mut sent = 0;
    // A write this short is whole or nothing. One that takes a second is taken to be held up.
    loop {
        let call = session.call(sent, "length", r#"{"text":"abc"}"#);
        if timeout(Duration::from_secs(1), call).await.is_err() {
            break;
        }
        sent += 1;
        assert!(sent < 20_000, "the server reads without bound");
    }
    let mut answered = HashSet::new();
    for _ in 0..sent {
        answered.insert(session.read().await["id"].as_u64().unwrap());
    }
    assert_eq!(answered, (0..u64::from(sent)).collect());
}
