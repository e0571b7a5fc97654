//! `searchable_except`. tests/layers has the same behind MCP, the providers and a tracer.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use futures_executor::block_on;
use futures_util::FutureExt;
use serde_json::{Value, json};
use standard_tool::{
    Attachment, CallId, Context, Definition, Error, ErrorKind, InputLimit, Json, Media, Progress,
    RawSchema, StandardTool, Tool, ToolSet, tool, tool_set,
};

use crate::{run, search::echo};

/// Reads a file.
#[tool(meta(read_only, open_world = false))]
fn fs_read(
    /// Where it is.
    name: String,
) -> String {
    format!("read {name}")
}

/// Deletes a file.
#[tool(meta(destructive))]
fn fs_delete(name: String, limit: Option<u8>) -> String {
    format!("deleted {name} {limit:?}")
}

/// Tells the time.
#[tool(meta(read_only))]
fn now() -> u8 {
    12
}

fn searchable() -> ToolSet {
    let tools = tool_set![fs_read_tool(), now_tool(), fs_delete_tool()].unwrap();
    tools.searchable_except(|tool| tool.name() == "now")
}

fn hiding(tool: impl StandardTool + 'static) -> ToolSet {
    tool_set![tool].unwrap().searchable_except(|_| false)
}

fn names(tools: &ToolSet) -> Vec<&str> {
    tools.iter().map(Tool::name).collect()
}

fn description<'a>(tools: &'a ToolSet, name: &str) -> &'a str {
    tools.get(name).unwrap().definition().description()
}

fn search(tools: &ToolSet, query: &str) -> String {
    let found = run(
        tools.get("search_tools").unwrap(),
        &json!({"query": query}).to_string(),
    );
    found.unwrap().as_str().unwrap().to_owned()
}

fn call_with(
    tools: &ToolSet,
    name: &str,
    arguments: Value,
    context: Context,
) -> Result<Value, Error> {
    let input = json!({"name": name, "arguments": arguments}).to_string();
    let output = block_on(tools.execute("call_tool", Json::from_text(input), context))?;
    Ok(output.into_value())
}

fn call(tools: &ToolSet, name: &str, arguments: Value) -> Result<Value, Error> {
    call_with(tools, name, arguments, Context::new())
}

#[test]
fn a_hidden_tool_is_found_and_called() {
    let tools = searchable();
    assert_eq!(names(&tools), ["now", "search_tools", "call_tool"]);
    assert!(description(&tools, "search_tools").ends_with("There are 2 tools, named fs_* (2)."));
    assert_eq!(
        search(&tools, "reading"),
        "fs_read(name: string)\n  Reads a file.\n  - name: Where it is.\n"
    );
    assert!(search(&tools, "time").starts_with("No tool matches"));
    let input = r#" { "arguments" : {"name": "a,}\""} , "n\u0061me":"fs_read" } "#;
    assert_eq!(
        run(tools.get("call_tool").unwrap(), input).unwrap(),
        "read a,}\""
    );
}

#[test]
fn the_description_names_the_servers_whatever_their_prefix() {
    let all = [
        "google-maps_find_issue",
        "google-maps_route",
        "gh_get_issue",
        "gh_issue",
        "gh_x",
        "ping",
    ];
    let tools = ToolSet::from_tools(all.map(|name| echo(Definition::new(name, "")))).unwrap();
    let tools = tools.searchable_except(|_| false);
    let summary = "6 tools, named gh_* (3), google-maps_* (2) and 1 other. Common words in their names: issue.";
    assert!(description(&tools, "search_tools").ends_with(summary));

    let tools = tools.prefixed("my_");
    let text = description(&tools, "my_search_tools");
    assert!(
        text.contains("`my_call_tool`") && text.contains("my_gh_* (3)"),
        "{text}"
    );
}

#[test]
fn a_refusal_shows_the_fields_and_an_unknown_name_the_nearest() {
    let tools = searchable();
    let refusal = call(&tools, "fs_read", json!({})).unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::InvalidInput);
    assert_eq!(
        refusal.to_string(),
        search(&tools, "reading") + "input validation failed: arguments.name: is required"
    );
    for name in ["fs_raed", "read_a_thing"] {
        let unknown = call(&tools, name, json!({})).unwrap_err();
        assert_eq!(unknown.kind(), ErrorKind::UnknownTool);
        assert!(
            unknown.to_string().contains("did you mean `fs_read`?"),
            "{unknown}"
        );
    }
    let beside = r#"{"name": "fs_delete", "arguments": {"name": "a"}, "limit": 1}"#;
    assert!(run(tools.get("call_tool").unwrap(), beside).is_err());
}

#[test]
fn a_long_signature_is_cut_unless_it_is_the_only_hit() {
    let long = Definition::new("long_file", "word ".repeat(2_000) + "END");
    let tools = tool_set![echo(long), fs_read_tool()]
        .unwrap()
        .searchable_except(|_| false);
    let both = search(&tools, "file");
    assert!(both.len() < 4_300 && both.contains("fs_read(") && both.contains("a limit of 1"));
    let alone = run(
        tools.get("search_tools").unwrap(),
        r#"{"query": "long_file", "limit": 1}"#,
    );
    assert!(alone.unwrap().as_str().unwrap().ends_with("END\n"));

    let query = json!({"query": "a".repeat(4_097)}).to_string();
    let refusal = run(tools.get("search_tools").unwrap(), &query).unwrap_err();
    assert!(refusal.to_string().contains("at most 4096"), "{refusal}");
}

#[test]
fn arguments_arrive_as_they_were_meant() {
    /// Spells a number.
    #[tool]
    fn spell(n: u128) -> String {
        n.to_string()
    }
    let input = format!(
        r#"{{"name": "spell", "arguments": {{"n": {}}}}}"#,
        u128::MAX
    );
    let tools = hiding(spell_tool());
    let output = block_on(tools.execute("call_tool", Json::from_text(input), Context::new()));
    assert_eq!(output.unwrap().into_value(), u128::MAX.to_string());

    let taking = |schema| {
        hiding(echo(
            Definition::new("t", "").with_input_schema(RawSchema::new(schema).unwrap()),
        ))
    };
    let list = taking(json!({"type": "array", "items": {"type": "integer"}}));
    assert!(search(&list, "t").starts_with("t(input: integer[])"));
    assert_eq!(call(&list, "t", json!({"input": [1]})).unwrap(), json!([1]));
    let object = taking(json!({"type": "object"}));
    assert_eq!(
        call(&object, "t", json!({"input": 1})).unwrap(),
        json!({"input": 1})
    );
    assert_eq!(
        run(object.get("call_tool").unwrap(), r#"{"name": "t"}"#).unwrap(),
        json!({})
    );
}

#[test]
fn media_progress_and_cancelling_pass_through() {
    /// Draws.
    #[tool]
    fn draw(#[context] context: &Context) -> Media {
        context.report_progress(Progress::new(1.0));
        Media::empty().with(Attachment::image(*b"png", "image/png"))
    }
    let heard = Arc::new(Mutex::new(Vec::new()));
    let hear = heard.clone();
    let context = Context::new().on_progress(move |step| hear.lock().unwrap().push(step.done()));
    let tools = hiding(draw_tool());
    let output = block_on(tools.execute("call_tool", json!({"name": "draw"}).into(), context));
    assert_eq!(output.unwrap().media().len(), 1);
    assert_eq!(*heard.lock().unwrap(), [1.0]);

    let held = Arc::new(());
    let weak = Arc::downgrade(&held);
    let tools = hiding(Tool::from_definition(
        Definition::new("hang", ""),
        move |_, _| async move {
            let _held = weak.upgrade();
            std::future::pending().await
        },
    ));
    let mut running = tools.execute("call_tool", json!({"name": "hang"}).into(), Context::new());
    assert!((&mut running).now_or_never().is_none());
    assert_eq!(Arc::strong_count(&held), 2);
    drop(running);
    assert_eq!(Arc::strong_count(&held), 1);

    let late = call(&tools.timeout(Duration::from_millis(1)), "hang", json!({}));
    assert_eq!(late.unwrap_err().kind(), ErrorKind::TimedOut);
}

#[test]
fn an_approval_layer_sees_the_real_tool_once() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = seen.clone();
    // A set that was taken apart and put together is no different.
    let rebuilt = ToolSet::from_tools(searchable().iter().cloned()).unwrap();
    let tools = rebuilt.around(move |call, next| async move {
        let entry = format!(
            "{} {} {:?}",
            call.definition().name(),
            call.arguments(),
            call.id()
        );
        log.lock().unwrap().push(entry);
        if call.definition().meta().destructive() == Some(true) {
            return Err(Error::new(ErrorKind::Denied, "ask first"));
        }
        next.run(call).await
    });
    let context = Context::new().with(CallId::new("c1"));
    assert_eq!(
        call_with(&tools, "fs_read", json!({"name": "a"}), context).unwrap(),
        "read a"
    );
    assert_eq!(
        call(&tools, "fs_delete", json!({})).unwrap_err().kind(),
        ErrorKind::Denied
    );
    assert_eq!(
        *seen.lock().unwrap(),
        [r#"fs_read {"name":"a"} Some("c1")"#, "fs_delete {} None"]
    );

    // The search keeps its layer when what it hides changes.
    let fewer = tools.filter(|tool| tool.name() == "fs_read");
    assert!(!search(&fewer, "file").contains("fs_delete"));
    assert!(seen.lock().unwrap()[2].starts_with("search_tools"));
}

#[test]
fn a_filter_reaches_the_hidden_tools_and_the_hints_follow() {
    let hints = |tools: &ToolSet| {
        let meta = tools.get("call_tool").unwrap().definition().meta();
        [
            meta.read_only(),
            meta.destructive(),
            meta.idempotent(),
            meta.open_world(),
        ]
        .map(Option::unwrap)
    };
    let all = searchable();
    assert_eq!(hints(&all), [false, true, false, true]);
    assert_eq!(
        hints(&hiding(echo(Definition::new("silent", "")))),
        hints(&all)
    );

    let tools = all.filter(|tool| tool.meta().read_only() == Some(true));
    assert_eq!(hints(&tools), [true, false, true, false]);
    assert!(description(&tools, "search_tools").contains("There is 1 tool"));
    assert!(!search(&tools, "fs_delete").contains("fs_delete"));
    let unknown = call(&tools, "fs_delet", json!({"name": "a"})).unwrap_err();
    assert!(!unknown.to_string().contains("fs_delete"));
    let barred = call(&tools, "fs_delete", json!({"name": "a"})).unwrap_err();
    assert_eq!(barred.kind(), ErrorKind::UnknownTool);

    assert!(call(&all, "fs_delete", json!({"name": "a"})).is_ok());
    assert_eq!(names(&all.filter(|tool| tool.name() == "now")), ["now"]);
}

#[test]
fn reshaping_reaches_the_hidden_arguments_and_not_those_of_the_same_name_in_front() {
    let tools = searchable().pin("name", "ours").unwrap();
    let tools = tools.restrict("limit", [1]).unwrap();
    let sent = json!({"name": "theirs", "limit": 1});
    assert_eq!(
        call(&tools, "fs_delete", sent).unwrap(),
        "deleted ours Some(1)"
    );
    assert!(call(&tools, "fs_delete", json!({"limit": 2})).is_err());
    assert!(search(&tools, "reading").starts_with("fs_read()"));
    assert!(searchable().pin("query", "a").is_err());

    let open = RawSchema::new(json!({"properties": {"a": {}}})).unwrap();
    let tools = hiding(echo(Definition::new("t", "").with_input_schema(open)));
    assert!(call(&tools.closed(), "t", json!({"b": 1})).is_err());
    assert!(call(&tools.closed(), "t", json!({"a": 1})).is_ok());
    let cut = call(&tools.output_limit(300), "t", json!({"a": "a".repeat(999)}));
    assert!(cut.unwrap().as_str().unwrap().len() <= 300);

    let failing = Tool::from_definition(Definition::new("t", ""), |_, _| async {
        Err(Error::new(ErrorKind::Failed, "secret"))
    });
    let masked = call(&hiding(failing).mask_errors(), "t", json!({}));
    assert_eq!(masked.unwrap_err().to_string(), "the tool failed");
}

#[test]
fn try_map_changes_what_is_found_and_keeps_hidden_names_distinct() {
    let tools = searchable();
    assert!(search(&tools, "zebra").starts_with("No tool"));
    let changed = tools.try_map(|tool| Ok(tool.with_description("Zebra.")));
    assert!(search(&changed.unwrap(), "zebra").contains("fs_read("));
    assert!(tools.try_map(|tool| Ok(tool.renamed("same"))).is_err());
}

#[test]
fn each_hidden_tool_keeps_its_own_input_limit() {
    let tools = tool_set![
        echo(Definition::new("large", "")).input_limit(20 << 20),
        echo(Definition::new("small", "")).input_limit(100),
        echo(Definition::new("usual", "")),
    ];
    let tools = tools.unwrap().searchable_except(|_| false);
    assert_eq!(
        tools.get("call_tool").unwrap().definition().input_limit(),
        Some(20 << 20)
    );
    let sized = |bytes: usize| json!({"a": "a".repeat(bytes - 8)});
    let takes = |name, bytes, context| {
        let input = json!({"name": name, "arguments": sized(bytes)});
        block_on(tools.execute("call_tool", input.into(), context)).is_ok()
    };
    assert!(takes("large", 17 << 20, Context::new()) && !takes("usual", 17 << 20, Context::new()));
    assert!(!takes("small", 200, Context::new()));
    assert!(!takes(
        "usual",
        200,
        Context::new().with(InputLimit::new(100))
    ));

    let tight = tools.input_limit(100);
    assert!(
        call(&tight, "large", sized(100)).is_ok() && call(&tight, "large", sized(101)).is_err()
    );
}

#[test]
fn names_never_clash() {
    let all = tool_set![now_tool()].unwrap();
    assert_eq!(names(&all.searchable_except(|_| true)), ["now"]);

    let own = tool_set![now_tool().renamed("call_tool"), fs_read_tool()].unwrap();
    assert_eq!(
        call(&own.searchable_except(|_| false), "call_tool", json!({})).unwrap(),
        12
    );
    let beside = own.searchable_except(|tool| tool.name() == "call_tool");
    assert_eq!(
        names(&beside),
        ["call_tool", "search_tools_2", "call_tool_2"]
    );
    assert!(description(&beside, "search_tools_2").contains("`call_tool_2`"));

    let twice = searchable().searchable_except(|tool| tool.name() == "now");
    assert_eq!(names(&twice), names(&searchable()));

    let merged = searchable().merge(&searchable().prefixed("b_")).unwrap();
    let merged = merged.filter(|tool| tool.name() == "b_fs_read");
    assert_eq!(names(&merged), ["b_search_tools", "b_call_tool"]);
    let input = r#"{"name": "b_fs_read", "arguments": {"name": "a"}}"#;
    assert_eq!(
        run(merged.get("b_call_tool").unwrap(), input).unwrap(),
        "read a"
    );
}
