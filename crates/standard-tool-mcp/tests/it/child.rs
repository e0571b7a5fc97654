//! The client, with a server in a child process.

use std::{
    path::Path,
    process::Command,
    sync::{Arc, Mutex},
    time::Duration,
};

use serde_json::json;
use standard_tool::{Context, ErrorKind};
use standard_tool_mcp::{Client, ClientBuilder, ClientErrorKind};

use crate::support::{eventually, fixture, run};

/// A launcher, in which `$0` is the fixture server.
pub(crate) fn shell(script: &str, directory: &Path) -> ClientBuilder {
    let mut command = Command::new("sh");
    command
        .args(["-c", script])
        .arg(fixture())
        .current_dir(directory);
    Client::command(command)
}

pub(crate) async fn await_end(pid_file: &Path) {
    let pid = std::fs::read_to_string(pid_file).unwrap();
    eventually(async || {
        let state = Command::new("ps")
            .args(["-o", "stat=", "-p", pid.trim()])
            .output()
            .unwrap()
            .stdout;
        matches!(state.trim_ascii().first(), None | Some(b'Z'))
    })
    .await;
}

#[tokio::test]
async fn a_server_is_called_despite_its_banner_and_reports_progress() {
    let client = shell(
        r#"echo Welcome; echo '{"level":"info"}'; exec "$0""#,
        Path::new("."),
    )
    .connect()
    .await
    .unwrap();
    assert_eq!(client.instructions().unwrap(), "For tests.");
    let reports = Arc::new(Mutex::new(Vec::new()));
    let heard = reports.clone();
    let context = Context::new()
        .on_progress(move |report| heard.lock().unwrap().push((report.done(), report.total())));
    client
        .tools()
        .execute("test_tool_with_progress", json!({}).into(), context)
        .await
        .unwrap();
    assert_eq!(
        *reports.lock().unwrap(),
        [0.0, 50.0, 100.0].map(|done| (done, Some(100.0)))
    );
}

#[tokio::test]
async fn a_call_that_is_dropped_or_late_is_cancelled_on_the_server() {
    let client = Client::command(Command::new(fixture()))
        .timeout(Duration::from_secs(2))
        .connect()
        .await
        .unwrap();
    let tools = client.tools();
    let counts = async |expected: [u32; 2]| {
        eventually(async || {
            run(&tools, "counts", json!({})).await.unwrap().into_value() == json!(expected)
        })
        .await;
    };
    let endless = || run(&tools, "work", json!({"id": 1, "milliseconds": 600_000}));
    tokio::select! {
        _ = endless() => panic!("the call ended"),
        () = counts([1, 0]) => {}
    }
    counts([1, 1]).await;
    assert_eq!(endless().await.unwrap_err().kind(), ErrorKind::TimedOut);
    counts([2, 2]).await;
}

#[tokio::test]
async fn a_dead_server_is_unavailable_until_a_refresh() {
    // The sleep holds the server's output open.
    let client = shell(r#"sleep 600 & exec "$0""#, Path::new("."))
        .connect()
        .await
        .unwrap();
    let tools = client.tools();
    for (name, effect) in [
        ("crash", "may have taken effect"),
        ("counts", "did not run"),
    ] {
        let error = run(&tools, name, json!({})).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unavailable);
        assert_eq!(
            error.to_string(),
            format!("MCP server `sh`: its process ended (exit status: 7); the call {effect}")
        );
    }
    _ = client.refresh().await.unwrap();
    run(&tools, "counts", json!({})).await.unwrap();

    client.shutdown().await;
    assert_eq!(
        run(&tools, "counts", json!({})).await.unwrap_err().kind(),
        ErrorKind::Unavailable
    );
    assert_eq!(
        client.refresh().await.unwrap_err().kind(),
        ClientErrorKind::Unavailable
    );
}

#[tokio::test]
async fn the_children_of_a_server_end_with_the_last_tool_or_on_shutdown() {
    let directory = tempfile::tempdir().unwrap();
    let stubborn = r#"trap '' TERM; sleep 600 & echo $! > pid; "$0"; wait"#;
    let tools = shell(stubborn, directory.path())
        .connect()
        .await
        .unwrap()
        .tools();
    run(&tools, "counts", json!({})).await.unwrap();
    drop(tools);
    await_end(&directory.path().join("pid")).await;

    let client = shell(stubborn, directory.path()).connect().await.unwrap();
    client.shutdown().await;
    await_end(&directory.path().join("pid")).await;
}

#[tokio::test]
async fn a_command_that_is_no_server_is_named_without_its_arguments() {
    let mut missing = Command::new("./no-such-server");
    missing.arg("--key=s3cret");
    let error = Client::command(missing).connect().await.unwrap_err();
    assert!(
        error
            .to_string()
            .starts_with("MCP server `./no-such-server`: cannot start it"),
        "{error}"
    );
    assert!(!format!("{error:?}").contains("s3cret"));

    let directory = tempfile::tempdir().unwrap();
    assert!(
        shell("exit 3", directory.path())
            .connect()
            .await
            .unwrap_err()
            .to_string()
            .contains("exit status: 3")
    );
    let silent = shell("echo $$ > pid; exec sleep 600", directory.path())
        .connect_timeout(Duration::from_secs(1));
    assert_eq!(
        silent.connect().await.unwrap_err().kind(),
        ClientErrorKind::TimedOut
    );
    await_end(&directory.path().join("pid")).await;
}

#[tokio::test]
async fn a_server_that_quits_on_discovery_gets_the_old_handshake() {
    let script =
        r#"read -r first; case $first in *initialize*) { echo "$first"; cat; } | "$0";; esac"#;
    let client = shell(script, Path::new(".")).connect().await.unwrap();
    assert_eq!(
        run(&client.tools(), "length", json!({"text": "ab"}))
            .await
            .unwrap()
            .into_value(),
        json!({"result": 2})
    );
}

#[test]
fn tools_can_be_awaited_outside_tokio() {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let tools = runtime
        .block_on(Client::command(Command::new(fixture())).connect())
        .unwrap()
        .tools();
    let length = || futures_executor::block_on(run(&tools, "length", json!({"text": "ab"})));
    assert_eq!(length().unwrap().into_value(), 2);
    drop(runtime);
    assert_eq!(length().unwrap_err().kind(), ErrorKind::Unavailable);
}
