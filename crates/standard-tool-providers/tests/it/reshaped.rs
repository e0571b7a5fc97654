//! Reshaped tools, as a provider gets them.

use std::path::Path;

use futures_executor::block_on;
use serde_json::{Value, json};
use standard_tool::{Context, RawSchema, StandardTool, Tool, ToolSet};

use crate::{Case, echo, object, provider, response, targets};

fn bound(target: &str, tool: &Tool) -> Case {
    let tools = ToolSet::from_tools([tool.clone()]).unwrap();
    Case(provider(target).bind(&tools).unwrap())
}

#[test]
fn a_pinned_restricted_and_closed_tool_works_for_each_provider() {
    let text = json!({"type": "string"});
    let schema = json!({"allOf": [
        object(json!({"token": text})),
        object(json!({"queue": text, "note": text})),
    ]});
    let tool = echo("t", schema).pin("token", "hunter2").unwrap();
    let tool = tool.restrict("queue", ["spam", "drafts"]).unwrap().closed();
    for target in targets() {
        let case = bound(&target, &tool);
        let entry = case.entry().to_string();
        assert!(
            !entry.contains("token") && !entry.contains("hunter2"),
            "{entry}"
        );
        assert!(entry.contains("drafts"), "{entry}");
        assert_eq!(case.entry()["strict"] == true, target.ends_with(":strict"));

        let answer = |arguments: Value| {
            let name = target.trim_end_matches(":strict");
            let response = response(name, &[("t", arguments)]);
            let items = block_on(case.0.answer(&response, Context::new()));
            json!(items.unwrap()).to_string()
        };
        assert!(answer(json!({"queue": "spam", "note": "hi"})).contains("hunter2"));
        assert!(answer(json!({"queue": "all", "note": "hi"})).contains("must be one of"));
        assert!(answer(json!({"queue": "spam", "note": "", "nte": ""})).contains("did you mean"));
    }
}

/// An object with every field that the schema itself declares, and the same within.
fn every_field(root: &Value, schema: &Value, depth: usize) -> Value {
    let Some(depth) = depth.checked_sub(1) else {
        return Value::Null;
    };
    if let Some(items) = schema.get("items") {
        return json!([every_field(root, items, depth)]);
    }
    let mut beside = Vec::from_iter(
        schema["$ref"]
            .as_str()
            .and_then(|to| root.pointer(&to[1..])),
    );
    beside.extend(schema["allOf"].as_array().into_iter().flatten());
    beside.extend([&schema["anyOf"][0], &schema["oneOf"][0]]);
    let mut value = Value::Null;
    for other in beside.into_iter().filter(|other| other.is_object()) {
        match every_field(root, other, depth) {
            Value::Object(fields) => {
                for (name, field) in fields {
                    value[name] = field;
                }
            }
            items @ Value::Array(_) => return items,
            _ => {}
        }
    }
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        value[name] = every_field(root, field, depth);
    }
    value
}

fn strays(tool: &Tool, arguments: &Value) -> Vec<String> {
    let outcome = block_on(tool.execute(arguments.clone().into(), Context::new()));
    let issues = outcome.err().map(|error| error.issues().to_vec());
    let strays = issues.into_iter().flatten();
    let strays = strays.filter(|issue| issue.message().starts_with("unknown field"));
    strays.map(|issue| format!("{:?}", issue.path())).collect()
}

#[test]
#[ignore = "needs third-party data in STANDARD_TOOL_CORPUS"]
fn real_tools_are_closed_and_pinned_without_loss() {
    let corpus = std::env::var("STANDARD_TOOL_CORPUS").expect("STANDARD_TOOL_CORPUS is not set");
    let (mut tools, mut closed_anew, mut pins) = (0, 0, 0);
    for file in Path::new(&corpus).join("tools").read_dir().unwrap() {
        let bytes = std::fs::read(file.unwrap().path()).unwrap();
        let list: Value = serde_json::from_slice(&bytes).unwrap();
        for entry in list["tools"].as_array().unwrap() {
            let (name, open) = (&entry["name"], echo("t", entry["inputSchema"].clone()));
            let schema = open.input_json_schema().unwrap().unwrap();
            let closed = open.closed();
            tools += 1;

            for target in ["openai-responses:strict", "anthropic:strict"] {
                let (open, closed) = (bound(target, &open), bound(target, &closed));
                assert_eq!(open.entry()["strict"], closed.entry()["strict"], "{name}");
            }
            let mut arguments = every_field(&schema, &schema, 8);
            let before = strays(&open, &arguments);
            let mut after = strays(&closed, &arguments);
            after.retain(|stray| !before.contains(stray));
            assert_eq!(after, [""; 0], "{name}");

            let fields = schema["properties"].as_object().into_iter().flatten();
            for (field, _) in fields {
                let pinned = open.pin_with(field, |_| Ok(Value::Null)).unwrap();
                let pinned = pinned.input_json_schema().unwrap().unwrap();
                assert!(pinned["properties"].get(field).is_none(), "{name}");
                RawSchema::new(pinned).unwrap();
                pins += 1;
            }
            if schema.get("properties").is_some() && schema.get("additionalProperties").is_none() {
                arguments["no such field"] = 1.into();
                let found = strays(&closed, &arguments);
                assert!(found.concat().contains("no such field"), "{name}");
                closed_anew += 1;
            }
        }
    }
    println!("{tools} tools, {closed_anew} closed anew at the root, {pins} pins");
    assert!(closed_anew > 0 && pins > 0);
}

#[test]
fn a_tool_checks_again_what_a_layer_may_have_changed() {
    /// Gives the count back.
    #[standard_tool::tool]
    fn count(#[schemars(range(max = 5))] n: u8) -> u8 {
        n
    }
    let bare = count_tool().erase();
    let layered = bare.around(|mut call, next| async move {
        call.arguments_mut()["n"] = json!(6);
        next.run(call).await
    });
    let run = |tool: &Tool, n: u32| {
        let Case(bound) = bound("anthropic", &tool.renamed("t"));
        let call = bound.call(None, "t", json!({"n": n}).into());
        let outcome = block_on(call.run(Context::new()));
        match outcome.result() {
            Ok(output) => output.to_value().to_string(),
            Err(error) => error.to_string(),
        }
    };
    assert_eq!(run(&bare, 5), "5");
    let refusal = "input validation failed: n: must be at most 5, got 6";
    assert_eq!(run(&bare, 6), refusal);
    assert_eq!(run(&layered, 5), refusal);
}
