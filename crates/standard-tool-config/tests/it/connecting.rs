use std::future::pending;

use serde_json::{Value, json};
use standard_tool::{Context, Definition, ErrorKind, Output, RawSchema, Tool, ToolSet};
use standard_tool_config::{Config, Gateway};
use standard_tool_mcp::{Server, Updater};

/// Tools that give back their arguments, each with one field.
fn tools(fields: &[(&str, &str)]) -> ToolSet {
    let tool = |(name, field): &(&str, &str)| {
        let schema = json!({"type": "object", "properties": {*field: {"type": "string"}}});
        let definition = Definition::new(*name, "Echoes.");
        let definition = definition.with_input_schema(RawSchema::new(schema).unwrap());
        Tool::from_definition(definition, |input, _| async { Ok(Output::new(input)) })
    };
    ToolSet::from_tools(fields.iter().map(tool)).unwrap().open()
}

async fn serve(tools: ToolSet) -> (String, Updater) {
    let server = Server::new(tools).shutdown_signal(pending());
    let updater = server.updater();
    let server = server.bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/mcp", server.local_addr());
    tokio::spawn(server.serve());
    (url, updater)
}

fn config(servers: Value) -> Config {
    Config::from_text(&json!({"mcpServers": servers}).to_string()).unwrap()
}

fn names(gateway: &Gateway) -> Vec<String> {
    let tools = gateway.tools();
    tools.iter().map(|tool| tool.name().to_owned()).collect()
}

async fn call(tools: &ToolSet, name: &str, input: Value) -> Result<Value, ErrorKind> {
    let result = tools.execute(name, input.into(), Context::new()).await;
    result.map(Output::into_value).map_err(|error| error.kind())
}

#[tokio::test]
async fn each_new_list_passes_the_entrys_rules() {
    let (url, updater) = serve(tools(&[("open", "owner"), ("drop_a", "x")])).await;
    let rules = json!({"pin": {"owner": "ours"}, "exclude": ["drop_*"]});
    let servers = json!({"gh": {"url": url, "standard-tool": rules}});
    let mut gateway = config(servers).follow().await;
    assert_eq!(names(&gateway), ["gh_open"]);

    let next = tools(&[("open", "login"), ("close", "owner"), ("drop_b", "x")]);
    updater.replace(next).unwrap();
    assert!(gateway.changed().await);
    assert_eq!(names(&gateway), ["gh_close"]);
    let skipped = gateway.skipped()[0].to_string();
    assert!(
        skipped.starts_with("gh_open: cannot pin `owner`"),
        "{skipped}"
    );
    let set = gateway.tools();
    let sent = call(&set, "gh_close", json!({})).await;
    assert_eq!(sent, Ok(json!({"owner": "ours"})));
    let stray = call(&set, "gh_close", json!({"dry_run": true})).await;
    assert_eq!(stray, Err(ErrorKind::InvalidInput));

    // No rule matches now, which is no longer a sign of a slip.
    updater.replace(tools(&[("other", "x")])).unwrap();
    assert!(gateway.changed().await);
    assert_eq!(names(&gateway), ["gh_other"]);

    gateway.shutdown().await;
    assert!(!gateway.changed().await);
    let late = call(&set, "gh_close", json!({})).await;
    assert_eq!(late, Err(ErrorKind::Unavailable));
}

#[tokio::test]
async fn names_that_clash_are_both_left_out() {
    let (first, _) = serve(tools(&[("b_c", "x"), ("d", "x")])).await;
    let (second, _) = serve(tools(&[("c", "x"), ("e", "x")])).await;
    let servers = json!({"a": {"url": first}, "a b": {"url": second}});
    let gateway = config(servers).connect().await;
    assert_eq!(names(&gateway), ["a_d", "a_b_e"]);
    let skipped = gateway.skipped();
    assert_eq!(skipped.len(), 1);
    assert!(
        skipped[0]
            .to_string()
            .starts_with("a_b_c: the servers `a` and `a b`")
    );
}

#[tokio::test]
async fn tools_outlive_their_gateway() {
    let (url, _) = serve(tools(&[("echo", "x")])).await;
    let set = config(json!({"a": {"url": url}})).connect().await.tools();
    tokio::task::yield_now().await;
    assert_eq!(
        call(&set, "a_echo", json!({"x": "1"})).await,
        Ok(json!({"x": "1"}))
    );
}

#[tokio::test]
async fn the_released_key_keeps_its_meaning() {
    let (url, _updater) = serve(tools(&[("get", "owner"), ("got", "a"), ("put", "a")])).await;
    let all = json!({
        "only": ["g*"], "exclude": ["got"], "readOnly": false, "prefix": "x_", "pin": {"owner": "ours"},
        "closed": false, "outputLimit": 200, "timeoutSeconds": 5,
    });
    let servers = json!({"gh": {"url": url, "standard-tool": all}});
    let gateway = config(servers).connect().await;
    assert_eq!(names(&gateway), ["x_get"]);
    let tools = gateway.tools();
    let result = call(&tools, "x_get", json!({"extra": 1})).await;
    assert_eq!(result, Ok(json!({"extra": 1, "owner": "ours"})));
    let cut = call(&tools, "x_get", json!({"extra": "x".repeat(999)})).await;
    assert!(cut.unwrap().as_str().unwrap().len() <= 200);
}
