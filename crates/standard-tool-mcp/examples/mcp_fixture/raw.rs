//! An older server that answers a call with whatever bytes it is told to.

use serde_json::{Value, json};

/// The reply to a request. A call's is its argument `reply`, with the id for `ID`, a byte that is not UTF-8 for `¤`,
/// 64 MiB of letters for `HUGE`, and the request as a string for `REQUEST`.
pub(crate) fn answer(request: &str) -> Option<Vec<u8>> {
    let message: Value = serde_json::from_str(request).ok()?;
    let id = message.get("id")?;
    let mut reply = match message["method"].as_str()? {
        "initialize" => json!({"result": {
            "protocolVersion": "2025-06-18", "capabilities": {"tools": {}},
            "serverInfo": {"name": "raw", "version": "1"},
        }}),
        "tools/list" => {
            json!({"result": {"tools": [{"name": "say", "inputSchema": {"type": "object"}}]}})
        }
        "tools/call" => {
            let mut reply = message["params"]["arguments"]["reply"]
                .as_str()?
                .replace("ID", &id.to_string());
            if reply.contains("HUGE") {
                reply = reply.replace("HUGE", &"a".repeat(64 << 20));
            }
            let reply = reply.replace("REQUEST", &Value::from(request).to_string());
            let parts: Vec<&[u8]> = reply.split('¤').map(str::as_bytes).collect();
            return Some(parts.join(&0xe9));
        }
        _ => json!({"error": {"code": -32601, "message": "no such method"}}),
    };
    reply["jsonrpc"] = "2.0".into();
    reply["id"] = id.clone();
    Some(reply.to_string().into_bytes())
}
