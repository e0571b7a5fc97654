//! Trace context with no exporter. `tests/layers` has one.

use serde_json::{Map, Value, json};
use standard_tool::{Context, Tool};
use standard_tool_mcp::{Client, Server};

use crate::support::{NEW, reply, request, server, start};

#[tokio::test]
async fn a_gateway_passes_on_the_trace_context_alone_and_only_with_the_feature() {
    let meta = Tool::builder("meta", "").handler(|_: Value, context: Context| async move {
        Ok(context.require::<Map<String, Value>>()?.clone())
    });
    let upstream = server([meta.erase()])
        .context_with(|request| async move { Ok(Context::new().with(request.meta().clone())) });
    let client = Client::url(start(upstream).await).connect().await.unwrap();
    // On another task, nothing but the call's context says where the call came from.
    let spawning = client
        .tools()
        .around(|call, next| async move { tokio::spawn(next.run(call)).await.unwrap() });

    let traceparent = "00-0000000000000000000000000000002a-000000000000002b-01";
    let sent = json!({"traceparent": traceparent, "tracestate": "a=1", "baggage": "user=ada"});
    for tools in [client.tools(), spawning] {
        let url = start(Server::new(tools)).await;
        let params = json!({"name": "meta", "_meta": sent});
        let reply = reply(request(&url, NEW, "tools/call", params)).await;
        let received = reply["result"]["structuredContent"].as_object().unwrap();
        for key in ["traceparent", "tracestate"] {
            assert_eq!(
                received.get(key),
                cfg!(feature = "tracing").then(|| &sent[key])
            );
        }
        assert_eq!(received.get("baggage"), None);
    }
}
