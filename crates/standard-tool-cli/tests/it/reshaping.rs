//! The reshaping flags, over each kind of source.

use serde_json::{Value, json};

use crate::{command, run, saved, texts, tool};

fn list() -> Value {
    let fields = json!({"owner": {"type": "string"}, "dryRun": {"type": "boolean"}});
    json!({"tools": [
        tool("wipe", json!({"type": "object", "properties": fields, "required": ["owner"]})),
        tool("broken", json!({"$ref": "#/nowhere"})),
    ]})
}

#[test]
fn a_saved_list_is_pinned_closed_and_prefixed() {
    let flags = ["--pin", "owner=${OWNER}", "--closed", "--prefix", "gh_"];
    let file = saved(list().to_string());
    let run = |args: &[&str]| {
        let mut command = command(&file, args);
        texts(command.args(flags).env("OWNER", "ours").output().unwrap())
    };
    let (status, output, error) = run(&["list"]);
    assert_eq!(status, 0);
    assert!(
        output.starts_with("gh_wipe(dryRun?") && error.contains("`gh_broken`"),
        "{output}"
    );

    let (status, _, error) = run(&["call", "gh_wipe", "--input", r#"{"dry_run": true}"#]);
    assert!(
        status == 2 && error.contains("did you mean `dryRun`?"),
        "{error}"
    );
}

#[test]
fn a_server_is_pinned_too() {
    let file = saved(list().to_string());
    let binary = env!("CARGO_BIN_EXE_standard-tool");
    let server = shell_words::join([binary, "serve", "--from", file.path().to_str().unwrap()]);
    let call = |flags: &[&str]| {
        let mut command = std::process::Command::new(binary);
        command.args(["--mcp-command", &server, "call", "wipe"]);
        texts(command.args(flags).output().unwrap())
    };
    assert!(call(&[]).2.contains("owner: is required"));
    // The call now passes the server's own check, and finds that a saved list has no code.
    let (_, _, error) = call(&["--pin", "owner=ours"]);
    assert!(error.contains("saved list"), "{error}");
}

#[test]
fn a_documents_pin_takes_any_spelling_and_is_checked() {
    let parameters = json!([
        {"name": "X-Tenant", "in": "header", "schema": {"type": "integer"}},
        {"name": "page", "in": "query", "schema": {"type": "integer"}},
    ]);
    let document = json!({
        "openapi": "3.1.0",
        "servers": [{"url": "http://127.0.0.1"}],
        "paths": {"/": {"get": {"operationId": "get", "parameters": parameters}}},
    });
    let (status, _, error) = run(&document, &["list", "--pin", "x-tenant=a"]);
    assert!(
        status == 2 && error.contains("must be an integer"),
        "{error}"
    );
    let (status, output, error) = run(
        &document,
        &["list", "--pin", "x-tenant=7", "--prefix", "a_"],
    );
    assert!(status == 0 && output.starts_with("a_get(page?"), "{error}");
    assert!(!output.contains("Tenant"));
}
