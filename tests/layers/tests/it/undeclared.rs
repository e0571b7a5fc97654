//! Fields that a schema doesn't declare, with no option set.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use standard_tool::{Context, Definition, Json, Output, RawSchema, Tool, ToolSet, tool, tool_set};
use standard_tool_providers::Provider;

use crate::{
    bank::{run, shown},
    support::start_exporting,
};

#[derive(Deserialize, JsonSchema)]
struct Options {
    #[serde(default, alias = "n")]
    #[schemars(range(max = 10))]
    count: u8,
    #[serde(default)]
    #[schemars(skip)]
    is_admin: bool,
}

/// Has fields that only serde knows of.
#[tool]
fn typed(options: Options) -> (u8, bool) {
    (options.count, options.is_admin)
}

fn raw() -> ToolSet {
    start_exporting();
    let schema = json!({"type": "object", "properties": {
        "dryRun": {"type": "boolean"},
        "mode": {"enum": ["read"]},
        "filter": {"type": "object", "properties": {"ownerId": {"type": "string"}}},
        "free": {"type": "object"},
    }});
    let definition = Definition::new("t", "").with_input_schema(RawSchema::new(schema).unwrap());
    let echo = Tool::from_definition(definition, |input, _| async { Ok(Output::new(input)) });
    ToolSet::from_tools([echo]).unwrap()
}

/// Whether the call is refused for an unknown field. Text, a tree and every provider must agree.
async fn is_refused(tools: &ToolSet, name: &str, input: Value) -> bool {
    let tree = tools
        .execute(name, input.clone().into(), Context::new())
        .await;
    let mut results = vec![
        run(tools, name, &input.to_string()).await,
        shown(tree.as_ref()),
    ];
    for provider in Provider::all().filter(|it| it.name() != "gemini-openapi") {
        let bound = provider.bind(tools).unwrap();
        let call = bound.call(None, name, Json::from_text(input.to_string()));
        results.push(shown(call.run(Context::new()).await.result()));
    }
    let refusals = results
        .iter()
        .filter(|it| it.contains("unknown field"))
        .count();
    assert!(refusals == 0 || refusals == results.len(), "{results:#?}");
    refusals > 0
}

#[tokio::test]
async fn the_arguments_take_no_other_field_and_their_objects_no_near_miss() {
    for (input, expected) in [
        (json!({"dry_run": true}), true),
        (json!({"mode": "read", "Mode": "delete"}), true),
        (json!({"unrelated": 1}), true),
        (json!({"filter": {"owner_id": "a"}}), true),
        (json!({"filter": {"ownerIds": "a"}}), true),
        (json!({"filter": {"unrelated": "a"}}), false),
        (json!({"free": {"anything": 1}}), false),
    ] {
        assert_eq!(
            is_refused(&raw(), "t", input.clone()).await,
            expected,
            "{input}"
        );
        assert!(!is_refused(&raw().open(), "t", input).await);
    }
    let refusal = run(&raw(), "t", r#"{"dry_run": true}"#).await;
    assert!(
        refusal.ends_with("dry_run: unknown field, did you mean `dryRun`?"),
        "{refusal}"
    );
}

#[tokio::test]
async fn a_rust_type_takes_only_what_its_schema_shows_even_if_opened() {
    start_exporting();
    let tools = tool_set![typed_tool()].unwrap();
    for tools in [tools.open(), tools] {
        for (options, expected) in [
            (json!({"n": 200}), true),
            (json!({"is_admin": true}), true),
            (json!({"count": 3}), false),
        ] {
            assert_eq!(
                is_refused(&tools, "typed", json!({"options": options})).await,
                expected
            );
        }
    }
}

#[tokio::test]
async fn only_closed_changes_the_schema_and_open_does_not_undo_it() {
    let says_so = |tools: &ToolSet| {
        let schema = tools
            .find("t")
            .unwrap()
            .input_json_schema()
            .unwrap()
            .unwrap();
        schema["additionalProperties"] == false
    };
    assert!(!says_so(&raw()));
    for tools in [raw().closed().open(), raw().open().closed()] {
        assert!(says_so(&tools));
        assert!(is_refused(&tools, "t", json!({"filter": {"unrelated": "a"}})).await);
    }
}
