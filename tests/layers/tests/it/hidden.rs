//! The tools behind `call_tool`.

use serde_json::{Value, json};
use standard_tool::{Context, Definition, Meta, Output, RawSchema, StandardTool, Tool, ToolSet};
use standard_tool_providers::{Anthropic, Provider};

use crate::{
    bank::{KEY, Log, at_most_1000, bank, pinned_bank, run, run_in},
    support::start_exporting,
};

fn through_call_tool(arguments: Value) -> String {
    json!({"name": "pay", "arguments": arguments}).to_string()
}

fn named(name: &str, schema: Value, meta: Meta) -> Tool {
    start_exporting();
    let definition = Definition::new(name, "Shows a chart.").with_meta(meta);
    let definition = definition.with_input_schema(RawSchema::new(schema).unwrap());
    Tool::from_definition(definition, |_, _| async { Ok(Output::new(Value::Null)) })
}

#[tokio::test]
async fn a_set_that_is_formatted_tool_by_tool_keeps_its_hidden_tools() {
    let searchable = bank().searchable_except(|_| false);
    let formatted = searchable.iter().map(Tool::with_formatted_output);
    let tools = ToolSet::from_tools(formatted).unwrap().around(at_most_1000);
    let tools = tools
        .pin("tenant", "acme")
        .unwrap()
        .pin_secret("key", KEY)
        .unwrap();

    let sent = through_call_tool(json!({"cents": 5, "tenant": "globex"}));
    assert!(run(&tools, "call_tool", &sent).await.contains("acme"));
    let sent = through_call_tool(json!({"cents": 5000.0}));
    assert_eq!(
        run(&tools, "call_tool", &sent).await,
        r#"{"error":"over the limit"}"#
    );
    let found = run(&tools, "search_tools", r#"{"query": "pay"}"#).await;
    assert!(
        found.contains("cents") && !found.contains("tenant"),
        "{found}"
    );
}

#[test]
fn a_wrapper_that_would_keep_guards_from_hidden_tools_joins_no_set() {
    let searchable = bank().searchable_except(|_| false);
    let call_tool = searchable.find("call_tool").unwrap().clone();
    let wrapper = Tool::from_definition(
        call_tool.definition().clone(),
        async move |input, context| call_tool.execute(input, context).await,
    );
    let error = ToolSet::from_tools([wrapper]).unwrap_err().to_string();
    assert!(error.contains("call_tool"), "{error}");
}

#[tokio::test]
async fn a_providers_call_through_call_tool_names_the_real_tool() {
    let searchable = pinned_bank().searchable_except(|_| false);
    let tools = searchable.needs_approval_if(|tool| tool.name() == "pay");
    let claude = Anthropic::new().bind(&tools).unwrap();
    let sent = through_call_tool(json!({"cents": 5}));
    let call = claude.call(
        Some("1"),
        "call_tool",
        standard_tool::Json::from_text(&sent),
    );
    assert_eq!((call.tool(), call.needs_approval()), ("pay", true));
    assert_eq!(call.definition().unwrap().name(), "pay");
    assert_eq!(call.arguments().unwrap(), &json!({"cents": 5}));
    assert!(call.run_approved(Context::new()).await.result().is_ok());

    let log = Log::default();
    assert!(
        run_in(log.answering(false), &tools, "call_tool", &sent)
            .await
            .starts_with("denied")
    );
    assert_eq!(log.take(), [json!(["pay", {"cents": 5, "tenant": "acme"}])]);
}

#[tokio::test]
async fn a_limit_leaves_out_a_whole_signature_and_cuts_none() {
    let fields = json!({"properties": {"first_field": {"type": "string"}, "last_field": {"type": "integer"}}});
    let charts = (0..5).map(|n| named(&format!("chart_{n}"), fields.clone(), Meta::new()));
    let tools = ToolSet::from_tools(charts)
        .unwrap()
        .searchable_except(|_| false);
    for bytes in (256..700).step_by(13) {
        let found = run(
            &tools.output_limit(bytes),
            "search_tools",
            r#"{"query": "chart"}"#,
        )
        .await;
        let [names, ends] = ["chart_", "last_field?: integer)"].map(|it| found.matches(it).count());
        assert!(names == ends && names > 0, "{bytes}: {found}");
    }
}

#[tokio::test]
async fn a_tool_for_a_view_alone_is_neither_searchable_nor_declared() {
    let list = json!({"tools": [
        {"name": "chart", "description": "Shows a chart.", "inputSchema": {"type": "object"}},
        {"name": "refresh_chart", "inputSchema": {"type": "object"}, "_meta": {"ui": {"visibility": ["app"]}}},
    ]});
    start_exporting();
    let tools = standard_tool_mcp::list::from_json(list)
        .unwrap()
        .tools()
        .clone();
    let searchable = tools.searchable_except(|_| false);
    let found = run(&searchable, "search_tools", r#"{"query": "refresh chart"}"#).await;
    assert!(
        found.contains("chart(") && !found.contains("refresh_chart"),
        "{found}"
    );
    let result = run(&searchable, "call_tool", r#"{"name": "refresh_chart"}"#).await;
    assert!(
        result.contains("chart") && !result.starts_with("unavailable"),
        "{result}"
    );
    for provider in Provider::all() {
        for tools in [&tools, &searchable] {
            let bound = provider.bind(tools).unwrap();
            assert!(!bound.declarations().to_string().contains("refresh_chart"));
            assert!(
                bound
                    .call(None, "refresh_chart", json!({}).into())
                    .definition()
                    .is_none()
            );
        }
    }
}
