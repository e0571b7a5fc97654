//! A client that follows its server, and a server whose tools change.

use std::{collections::HashSet, path::Path, time::Duration};

use futures_util::future::join_all;
use serde_json::json;
use standard_tool::{ErrorKind, Output, ToolSet};
use standard_tool_mcp::{Client, ClientErrorKind, Server};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
    sync::oneshot,
    time::timeout,
};

use crate::{
    child::{await_end, shell},
    support::{OLD, eventually, giving, reply, request, run, start},
};

/// The fixture, for a client that is held to the old handshake.
const OLDER: &str =
    r#"read -r first; case $first in *initialize*) { echo "$first"; cat; } | "$0";; esac"#;

fn named(names: &[&str]) -> ToolSet {
    ToolSet::from_tools(
        names
            .iter()
            .map(|name| giving(name, Output::new(json!(name)))),
    )
    .unwrap()
}

/// Sees only what `changed` announces.
async fn until(client: &mut Client, holds: impl Fn(&Client) -> bool) {
    let waiting = async { while client.changed().await && !holds(client) {} };
    timeout(Duration::from_secs(30), waiting).await.unwrap();
    assert!(holds(client));
}

fn has(name: &str) -> impl Fn(&Client) -> bool {
    move |client| client.tools().get(name).is_some()
}

#[tokio::test]
async fn a_changed_list_is_followed_in_both_eras_and_only_if_asked() {
    for script in [r#"exec "$0""#, OLDER] {
        let mut client = shell(script, Path::new(".")).follow().await.unwrap();
        for name in ["length", "ignore"] {
            run(&client.tools(), "withdraw", json!({"name": name}))
                .await
                .unwrap();
            until(&mut client, |client| !has(name)(client)).await;
        }
        assert!(has("length")(&client));
        client.shutdown().await;
        assert!(!client.changed().await);
    }

    let server = Server::new(named(&["a"]));
    let updater = server.updater();
    let url = start(server).await;
    let snapshot = Client::url(&url).connect().await.unwrap();
    let mut following = Client::url(&url).follow().await.unwrap();
    updater.replace(named(&["b"])).unwrap();
    until(&mut following, has("b")).await;
    assert!(has("a")(&snapshot));
    let error = run(&snapshot.tools(), "a", json!({})).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidInput);
}

#[tokio::test]
async fn only_a_server_with_an_updater_says_that_its_list_may_change() {
    let hello = json!({"protocolVersion": OLD, "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}});
    let server = Server::new(named(&["a"]));
    let updater = server.updater();
    let url = start(server).await;
    let said = async || {
        reply(request(&url, OLD, "initialize", hello.clone())).await["result"]["capabilities"]
            .take()
    };
    assert_eq!(said().await, json!({"tools": {"listChanged": true}}));
    drop(updater);
    assert_eq!(said().await, json!({"tools": {}}));
}

#[tokio::test]
async fn a_dead_child_is_started_again_and_no_call_is_repeated() {
    let directory = tempfile::tempdir().unwrap();
    let client = shell(r#"echo $$ > pid; exec "$0""#, directory.path())
        .follow()
        .await
        .unwrap();
    let tools = client.tools();
    drop(client);
    let mut processes = HashSet::new();
    for _ in 0..3 {
        let endless =
            (0..8).map(|id| run(&tools, "work", json!({"id": id, "milliseconds": 600_000})));
        let killing = async {
            eventually(async || {
                run(&tools, "counts", json!({})).await.unwrap().into_value() == json!([8, 0])
            })
            .await;
            processes.insert(std::fs::read_to_string(directory.path().join("pid")).unwrap());
            run(&tools, "crash", json!({})).await.unwrap_err();
        };
        for outcome in tokio::join!(join_all(endless), killing).0 {
            let error = outcome.unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Unavailable);
            assert!(
                error.to_string().ends_with("may have taken effect"),
                "{error}"
            );
        }
        assert_eq!(
            run(&tools, "counts", json!({})).await.unwrap().into_value(),
            json!([0, 0])
        );
    }
    assert_eq!(processes.len(), 3);
    drop(tools);
    await_end(&directory.path().join("pid")).await;
}

#[tokio::test]
async fn a_child_that_cannot_start_is_tried_until_it_can() {
    let directory = tempfile::tempdir().unwrap();
    let script = r#"[ -e ready ] && exec "$0"; seq 9000 >&2; echo "no licence" >&2; exit 4"#;
    let mut client = shell(script, directory.path())
        .capture_stderr()
        .follow()
        .await
        .unwrap();
    let failure = client.failure().unwrap();
    assert_eq!(
        failure.to_string(),
        "MCP server `sh`: its process ended (exit status: 4)"
    );
    let stderr = failure.stderr().unwrap();
    assert!(
        stderr.starts_with("81") && stderr.ends_with("9000\nno licence"),
        "{stderr}"
    );
    assert!(!format!("{failure:?}").contains("licence"));
    assert!(client.tools().is_empty());

    let ready = directory.path().join("ready");
    std::fs::write(&ready, "").unwrap();
    until(&mut client, has("crash")).await;
    assert!(client.failure().is_none());

    std::fs::remove_file(&ready).unwrap();
    run(&client.tools(), "crash", json!({})).await.unwrap_err();
    until(&mut client, |client| client.failure().is_some()).await;
    let error = run(&client.tools(), "counts", json!({})).await.unwrap_err();
    assert!(
        error
            .to_string()
            .ends_with("(exit status: 4); the call did not run"),
        "{error}"
    );
}

/// Serves at this address until the sender is dropped.
async fn serve_at(
    address: &str,
    tools: ToolSet,
) -> (oneshot::Sender<()>, tokio::task::JoinHandle<()>) {
    let (stop, stopped) = oneshot::channel::<()>();
    let server = Server::new(tools)
        .bearer_token("t")
        .shutdown_timeout(Duration::from_secs(600));
    let server = server.shutdown_signal(async { drop(stopped.await) });
    let updater = server.updater();
    let server = server.bind(address).await.unwrap();
    let serving = tokio::spawn(async {
        server.serve().await.unwrap();
        drop(updater);
    });
    (stop, serving)
}

async fn free_address() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    listener.local_addr().unwrap().to_string()
}

#[tokio::test]
async fn a_url_that_is_down_or_lost_is_tried_until_it_answers() {
    let address = free_address().await;
    let builder = Client::url(format!("http://{address}/mcp")).header("Authorization", "Bearer t");
    let mut client = builder.follow().await.unwrap();
    assert_eq!(
        client.failure().unwrap().kind(),
        ClientErrorKind::Unavailable
    );

    let (stop, serving) = serve_at(&address, named(&["a"])).await;
    until(&mut client, has("a")).await;
    let first = client.tools();
    drop(stop);
    // The client's subscription doesn't hold the server up.
    timeout(Duration::from_secs(30), serving)
        .await
        .unwrap()
        .unwrap();
    let error = run(&first, "a", json!({})).await.unwrap_err();
    assert!(
        error.to_string().ends_with("the call did not run"),
        "{error}"
    );

    let _second = serve_at(&address, named(&["a", "b"])).await;
    until(&mut client, has("b")).await;
    assert_eq!(run(&first, "a", json!({})).await.unwrap().into_value(), "a");
    let invalid = Client::url("nowhere").follow().await.unwrap_err();
    assert_eq!(invalid.kind(), ClientErrorKind::InvalidConfig);
}

#[tokio::test]
async fn health_needs_no_token_and_fails_once_the_server_is_stopping() {
    let address = free_address().await;
    let (stop, _serving) = serve_at(&address, named(&["secret"])).await;
    let mut probe = TcpStream::connect(&address).await.unwrap();
    let mut ask = async || {
        probe
            .write_all(b"GET /health HTTP/1.1\r\nHost: 10.1.2.3\r\n\r\n")
            .await
            .unwrap();
        let mut answer = Vec::new();
        while !answer.ends_with(b"}") {
            answer.push(probe.read_u8().await.unwrap());
        }
        String::from_utf8(answer).unwrap()
    };
    let answer = ask().await;
    assert!(
        answer.starts_with("HTTP/1.1 200") && answer.ends_with("\r\n\r\n{\"status\":\"ok\"}"),
        "{answer}"
    );
    drop(stop);
    eventually(async || ask().await.starts_with("HTTP/1.1 503")).await;
}
