//! A server's own JSON reaches `lint`, whichever way the server is named.

use std::process::Command;

use serde_json::{Value, json};

use super::{text, with_city};
use crate::{saved, texts};

/// An older server, whose two pages of tools are its arguments.
const SERVER: &str = r#"
while read -r line; do
    id=$(printf %s "$line" | sed -n 's/.*"id":\([0-9]*\).*/\1/p')
    case $line in
    *'"initialize"'*) reply='"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}' ;;
    *'"cursor":"2"'*) reply='"result":{"tools":['$2']}' ;;
    *'"tools/list"'*) reply='"result":{"nextCursor":"2","tools":['$1']}' ;;
    *) reply='"error":{"code":-32601,"message":"no such method"}' ;;
    esac
    [ -z "$id" ] || printf '{"jsonrpc":"2.0","id":%s,%s}\n' "$id" "$reply"
done
"#;

fn entry(name: &str, kind: &str) -> String {
    let mut tool = with_city(json!({"type": kind}));
    tool["name"] = name.into();
    tool.to_string()
}

/// Each finding's tool and fix.
fn found(flags: &[&str]) -> Vec<String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_standard-tool"));
    let (status, output, error) = texts(
        command
            .args(["lint", "--json"])
            .args(flags)
            .output()
            .unwrap(),
    );
    assert_eq!(status, 1, "{error}");
    let findings: Vec<Value> = serde_json::from_str(&output).unwrap();
    let one = |found| format!("{}: {}", text(found, "tool"), text(found, "fix"));
    findings.iter().map(one).collect()
}

const FIX: &str = "set `/inputSchema/properties/city/type` to \"string\"";

#[test]
fn what_a_client_mends_or_skips_is_reported() {
    let script = saved(SERVER);
    let (mended, skipped) = (entry("mended", "String"), entry("skipped", "str"));
    let words = [script.path().to_str().unwrap(), &mended, &skipped];
    let line = format!("sh {}", shell_words::join(words));
    let expected = [format!("mended: {FIX}"), format!("skipped: {FIX}")];
    assert_eq!(found(&["--mcp-command", &line]), expected);

    let config = json!({"mcpServers": {
        "a": {"command": "sh", "args": words},
        "b": {"command": "sh", "args": words},
    }});
    let config = saved(config.to_string());
    let path = config.path().to_str().unwrap();
    let expected = ["x_a_mended", "x_a_skipped", "x_b_mended"].map(|name| format!("{name}: {FIX}"));
    assert_eq!(
        found(&["--config", path, "--exclude", "b_skipped", "--prefix", "x_"]),
        expected
    );
}
