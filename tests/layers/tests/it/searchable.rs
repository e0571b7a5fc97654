//! `call_tool` is no way round a guard, whichever consumer the call comes from.

use serde_json::{Value, json};
use standard_tool::{CallId, Context, ErrorKind, StandardTool, Tool, ToolSet, tool, tool_set};
use standard_tool_mcp::{Client, Server};
use standard_tool_providers::{Anthropic, OpenAiResponses};

use crate::support::{attribute, claude_reply, shout_tool, start_exporting, traced};

/// Reads a note.
#[tool(meta(read_only))]
fn read_note() -> &'static str {
    "read"
}

/// Erases a note.
#[tool(meta(destructive))]
fn erase_note() -> &'static str {
    "erased"
}

/// Logs in.
#[tool]
fn log_in(user: String, #[schemars(extend("writeOnly" = true))] password: String) -> bool {
    user == password
}

fn searchable() -> ToolSet {
    start_exporting();
    let tools = tool_set![
        read_note_tool(),
        erase_note_tool(),
        shout_tool(),
        log_in_tool()
    ];
    tools.unwrap().searchable_except(|_| false)
}

#[tokio::test]
async fn a_read_only_caller_neither_finds_nor_calls_the_rest() {
    struct IsReader(bool);

    let fitted = OpenAiResponses::new()
        .strict(true)
        .fit(&searchable())
        .unwrap();
    for (tools, arguments, query) in [
        (searchable(), json!({}), json!({"query": "note"})),
        (fitted, json!("{}"), json!({"query": "note", "limit": null})),
    ] {
        let server = Server::new(tools)
            .context_with(|request| async move {
                let role = request.headers().get("x-role");
                Ok(Context::new().with(IsReader(role.is_none_or(|role| role != "editor"))))
            })
            .tools_with(|tools, context| match context.get() {
                Some(IsReader(false)) => tools.clone(),
                _ => tools.filter(|tool| tool.meta().read_only() == Some(true)),
            })
            .shutdown_signal(std::future::pending());
        let server = server.bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/mcp", server.local_addr());
        tokio::spawn(server.serve());

        for (role, may_erase) in [("reader", false), ("editor", true)] {
            let client = Client::url(&url)
                .header("x-role", role)
                .connect()
                .await
                .unwrap();
            let tools = client.tools();
            let names: Vec<&str> = tools.iter().map(Tool::name).collect();
            assert_eq!(names, ["search_tools", "call_tool"]);
            let hints = tools.get("call_tool").unwrap().definition().meta();
            assert_eq!(hints.read_only(), Some(!may_erase));

            let found = tools.execute("search_tools", query.clone().into(), Context::new());
            let found = found.await.unwrap().into_value().to_string();
            assert!(found.contains("read_note("));
            assert_eq!(found.contains("erase_note("), may_erase);

            let call = |name| {
                let input = json!({"name": name, "arguments": arguments});
                tools.execute("call_tool", input.into(), Context::new())
            };
            assert_eq!(call("read_note").await.unwrap().into_value(), "read");
            assert_eq!(call("erase_note").await.is_ok(), may_erase);
        }
    }
}

#[tokio::test]
async fn a_layer_after_fitting_sees_the_real_tool_and_the_providers_id() {
    let fitted = Anthropic::new().strict(true).fit(&searchable()).unwrap();
    let tools = fitted.around(|call, _| async move {
        let seen = format!(
            "{} {} {:?}",
            call.definition().name(),
            call.arguments(),
            call.id()
        );
        Err(standard_tool::Error::new(ErrorKind::Denied, seen))
    });
    let input = json!({"name": "shout", "arguments": r#"{"word": "hi"}"#});
    let reply = claude_reply(&[("toolu_1", "call_tool", input)]);
    let claude = Anthropic::new().bind(&tools).unwrap();
    let messages = claude.answer(&reply, Context::new()).await.unwrap();
    assert_eq!(
        messages[0]["content"][0]["content"],
        r#"shout {"word":"hi"} Some("toolu_1")"#
    );
}

#[tokio::test]
async fn the_real_tool_has_one_span_with_the_id_and_without_its_secrets() {
    let tools = searchable().trace_arguments();
    let input = json!({"name": "log_in", "arguments": {"user": "ada", "password": "hunter2"}});
    let context = Context::new().with(CallId::new("c1"));
    let spans = traced(async { tools.execute("call_tool", input.into(), context).await }).await;

    let [real] = spans.as_slice() else {
        panic!("{spans:#?}");
    };
    assert_eq!(real.name, "execute_tool log_in");
    assert_eq!(
        attribute(real, "gen_ai.tool.call.id").as_deref(),
        Some("c1")
    );
    let arguments = attribute(real, "gen_ai.tool.call.arguments").unwrap();
    assert_eq!(
        serde_json::from_str::<Value>(&arguments).unwrap(),
        json!({"user": "ada", "password": "[secret]"})
    );
    assert!(!format!("{spans:?}").contains("hunter2"));
}
