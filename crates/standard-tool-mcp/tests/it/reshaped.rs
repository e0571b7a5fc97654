//! A server's tools, imported, reshaped and served again.

use serde_json::{Value, json};
use standard_tool::{Definition, Error, ErrorKind, Output, Tool};
use standard_tool_mcp::{Client, Server};

use crate::support::{NEW, OLD, call, list, schema, server, start};

/// Gives this many rows, or fails with a long message that repeats the token.
fn rows() -> Tool {
    let input = json!({"type": "object", "properties": {"token": {}, "count": {}}});
    let output = json!({"type": "object", "required": ["rows"]});
    let definition = Definition::new("rows", "")
        .with_input_schema(schema(input))
        .with_output_schema(schema(output));
    Tool::from_definition(definition, |input, _| async {
        let input = input.into_value()?;
        let Some(count) = input["count"].as_u64() else {
            let message = format!("bad token {}. ", input["token"]).repeat(1000);
            let data = json!({"sent": input, "log": message});
            return Err(Error::new(ErrorKind::Failed, message).with_data(data));
        };
        let rows: Value = (0..count).collect();
        Ok(Output::new(json!({"rows": rows})))
    })
}

#[tokio::test]
async fn a_client_reads_no_pinned_value_and_no_more_than_the_limit() {
    let upstream = start(server([rows()])).await;
    let client = Client::url(upstream).connect().await.unwrap();
    let tools = client.tools().pin("token", "hunter2").unwrap();
    let url = start(Server::new(tools.closed().output_limit(500))).await;

    for version in [OLD, NEW] {
        let listed = &list(&url, version).await[0];
        assert!(listed.get("outputSchema").is_none() && !listed.to_string().contains("token"));
        assert_eq!(listed["inputSchema"]["additionalProperties"], false);

        let short = call(&url, version, "rows", json!({"count": 2})).await;
        assert_eq!(short["structuredContent"], json!({"rows": [0, 1]}));

        let long = call(&url, version, "rows", json!({"count": 9000})).await;
        let text = long["content"][0]["text"].as_str().unwrap();
        assert!(text.starts_with(r#"{"rows":[0,1,"#) && text.contains("succeeded"));
        assert!(long["isError"] != true && long.get("structuredContent").is_none());

        let failed = call(&url, version, "rows", json!({})).await;
        assert_eq!(failed["isError"], true);
        assert_eq!(failed["structuredContent"]["sent"]["token"], "[hidden]");
        for result in [long.to_string(), failed.to_string()] {
            assert!(
                result.len() < 1000 && !result.contains("hunter2"),
                "{result}"
            );
        }
    }
}
