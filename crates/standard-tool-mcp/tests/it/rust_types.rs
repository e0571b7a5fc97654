//! What a Rust tool decides for itself still holds across the protocol.

use serde_json::json;
use standard_tool::{Context, ErrorKind, Rejection, Tool, tool, tool_set};
use standard_tool_mcp::{Client, Server};
use url::Url;

use crate::support::{NEW, OLD, call, list, run, server, start};

#[tokio::test]
async fn a_url_that_breaks_its_format_goes_there_and_back() {
    /// Echoes.
    #[tool]
    fn echo(link: Url) -> Url {
        link
    }
    let url = start(server([echo_tool()])).await;
    let tools = Client::url(url.clone()).connect().await.unwrap().tools();
    let link = "https://example.com/?a[]=1|2";
    let output = run(&tools, "echo", json!({"link": link})).await.unwrap();
    assert_eq!(output.into_value(), link);
    let refusal = run(&tools, "echo", json!({"link": "nowhere"})).await;
    assert_eq!(refusal.unwrap_err().kind(), ErrorKind::InvalidInput);

    // Other clients know no hints, and would refuse the result.
    for version in [OLD, NEW] {
        let entry = list(&url, version).await[0].take();
        assert_eq!(entry["inputSchema"]["properties"]["link"]["format"], "uri");
        let promise = entry["outputSchema"].to_string();
        assert!(
            promise.contains("string") && !promise.contains("format"),
            "{promise}"
        );
    }
}

#[tokio::test]
async fn an_error_arrives_as_it_left() {
    /// Fails.
    #[tool]
    fn fail(is_closed: bool) -> Result<Vec<f64>, Rejection> {
        if is_closed {
            return Err(Rejection::unavailable("closed").with_data(json!({"retry": 30})));
        }
        Ok(vec![f64::NAN])
    }
    let here = tool_set![fail_tool()].unwrap();
    let url = start(Server::new(here.clone())).await;
    let there = Client::url(url).connect().await.unwrap().tools();
    for is_closed in [true, false] {
        let input = json!({"is_closed": is_closed});
        let sent = run(&here, "fail", input.clone()).await.unwrap_err();
        let got = run(&there, "fail", input).await.unwrap_err();
        assert_eq!(
            (got.kind(), got.to_string(), got.issues(), got.data()),
            (sent.kind(), sent.to_string(), sent.issues(), sent.data())
        );
    }
}

#[tokio::test]
async fn a_raised_input_limit_holds_within_that_of_a_request() {
    let length = Tool::builder("length", "Counts.")
        .handler(|text: String, _: Context| async move { Ok(text.len()) })
        .input_limit(18 << 20);
    let url = start(Server::new(tool_set![length].unwrap())).await;
    let arguments = json!({"input": "a".repeat(17 << 20)});
    let result = call(&url, NEW, "length", arguments).await;
    assert_eq!(result["structuredContent"], 17 << 20);
}
