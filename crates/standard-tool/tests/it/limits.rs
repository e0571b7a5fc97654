//! scripts/test also runs these under a cap on memory and time.

use futures_executor::block_on;
use serde_json::{Map, Value, json};
use standard_tool::{
    Context, ErrorKind, Json, RawSchema, StandardJsonSchema, Target, Tool, docs, tool_set,
};

use crate::{issues, run};

fn with_schema(schema: Value) -> Tool {
    let builder = Tool::builder("t", "t").input_schema(RawSchema::new(schema).unwrap());
    builder
        .handler(|_: Value, _: Context| async { Ok(()) })
        .erase()
}

#[test]
fn arguments_past_the_size_limit_are_refused_until_it_is_raised() {
    let typed =
        Tool::builder("t", "t").handler(|text: String, _: Context| async move { Ok(text.len()) });
    let tools = tool_set![typed].unwrap().prefixed("a_");
    let big = "x".repeat(16 << 20);
    for input in [Json::from_text(format!("\"{big}\"")), json!(big).into()] {
        let error = block_on(tools.execute("a_t", input.clone(), Context::new())).unwrap_err();
        assert!(
            error.to_string().contains("limit of 16777216 bytes"),
            "{error}"
        );
        let raised = tools.input_limit(17 << 20);
        assert_eq!(
            block_on(raised.execute("a_t", input, Context::new()))
                .unwrap()
                .into_value(),
            16 << 20
        );
    }
}

#[test]
fn nesting_past_the_limit_is_refused() {
    let tool = with_schema(json!({"items": {"$ref": "#"}}));
    let nested = |depth: usize| "[".repeat(depth) + &"]".repeat(depth);
    assert!(run(&tool, &nested(127)).is_ok());
    assert!(issues(&tool, &nested(1_000_000))[0].contains("recursion limit"));
    let deep = (0..128).fold(json!(1), |inner, _| json!([inner]));
    assert!(block_on(tool.call(deep, Context::new())).is_err());
    let deep = (0..200).fold(json!({}), |inner, _| json!({"not": inner}));
    assert!(
        RawSchema::new(deep)
            .unwrap_err()
            .to_string()
            .contains("127 levels")
    );
}

#[test]
fn a_hundred_thousand_bad_elements_give_a_short_message() {
    let tool = with_schema(
        json!({"items": {"anyOf": [{"properties": {"n": {"type": "string"}}, "type": "object"}, {"type": "null"}]}}),
    );
    let error =
        block_on(tool.call(json!(vec![json!({"n": 1}); 100_000]), Context::new())).unwrap_err();
    assert_eq!(error.issues().len(), 1001);
    assert!(error.to_string().len() < 2000);
}

#[test]
fn nested_unions_are_explained_at_the_leaf() {
    let operator = |name: &str| json!({"type": "object", "properties": {"arg": {"$ref": "#"}, "op": {"const": name}}, "required": ["op"]});
    let tool = with_schema(
        json!({"oneOf": [operator("a"), operator("b"), operator("c"), {"type": "number"}]}),
    );
    let value = (0..60).fold(json!("leaf"), |inner, _| json!({"arg": inner, "op": "c"}));
    assert_eq!(
        issues(&tool, &value.to_string()),
        [format!(
            "{}arg: must be an object or a number, got \"leaf\"",
            "arg.".repeat(59)
        )]
    );
}

#[test]
fn references_that_double_at_each_step_are_never_expanded() {
    let next = |n: usize| json!({"$ref": format!("#/$defs/d{}", n + 1)});
    for step in [
        |next: Value| json!({"anyOf": [next, next]}),
        |next: Value| json!({"properties": {"a": next, "b": next}, "type": "object"}),
    ] {
        let mut definitions: Map<_, _> =
            (0..40).map(|n| (format!("d{n}"), step(next(n)))).collect();
        definitions.insert("d40".into(), json!({"type": "object"}));
        let schema = json!({"$ref": "#/$defs/d0", "$defs": definitions});
        assert!(
            RawSchema::new(schema.clone())
                .unwrap()
                .input(&Target::OPENAPI_3_0)
                .unwrap_err()
                .to_string()
                .contains("too large or too deep")
        );
        let tool = with_schema(schema);
        assert_eq!(run(&tool, "1").unwrap_err().kind(), ErrorKind::InvalidInput);
        assert!(docs::markdown(&tool_set![tool].unwrap()).len() < 100_000);
    }
}

#[test]
fn a_union_that_loops_is_explained_once_for_each_value() {
    let again = "#/$defs/a";
    let list = json!({"$ref": again, "prefixItems": [{"$ref": again}]});
    let object =
        json!({"$ref": again, "type": "object", "oneOf": [{"$ref": again, "enum": [null]}, false]});
    let looping =
        json!({"oneOf": [{"oneOf": [list, object, {"prefixItems": [{"const": 1}]}]}, false]});
    let tool = with_schema(json!({"items": {"$ref": again}, "$defs": {"a": looping}}));
    let error = run(&tool, &json!(vec![json!([[true]]); 1000]).to_string()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidInput);
}

#[test]
fn reference_loops_and_long_chains_end() {
    let mut chain: Map<_, _> = (0..3000)
        .map(|n| {
            (
                format!("d{n}"),
                json!({"$ref": format!("#/$defs/d{}", n + 1)}),
            )
        })
        .collect();
    chain.insert("d3000".into(), json!({"type": "string"}));
    for schema in [
        json!({"$ref": "#", "type": "string"}),
        json!({"anyOf": [{"$ref": "#"}, {"allOf": [{"$ref": "#"}]}], "type": "string"}),
        json!({"$ref": "#/$defs/d0", "$defs": chain}),
    ] {
        assert!(
            RawSchema::new(schema.clone())
                .unwrap()
                .input(&Target::OPENAPI_3_0)
                .is_err()
        );
        let tool = with_schema(schema);
        assert_eq!(run(&tool, "1").unwrap_err().kind(), ErrorKind::InvalidInput);
        assert!(docs::prompt(&tool_set![tool].unwrap()).starts_with("t("));
    }
}

#[test]
fn a_conversion_that_would_copy_a_branch_into_itself_is_refused() {
    let closed = json!({"$ref": "#/$defs/a", "unevaluatedProperties": false});
    let schema = RawSchema::new(
        json!({"items": closed, "$defs": {"a": {"oneOf": [{"properties": {"p": closed}}]}}}),
    );
    assert!(
        schema
            .unwrap()
            .input(&Target::DRAFT_07)
            .unwrap_err()
            .to_string()
            .contains("too large or too deep")
    );
}

#[test]
fn a_costly_pattern_is_cut_short() {
    let hard = json!("a".repeat(5000) + "!").to_string();
    assert!(
        issues(&with_schema(json!({"pattern": "^(a+)+$"})), &hard)[0].starts_with("must match")
    );
    assert_eq!(
        issues(&with_schema(json!({"pattern": r"^(a|a?)+\1(?=b)$"})), &hard),
        ["takes too long to match against its pattern"]
    );
    assert!(RawSchema::new(json!({"pattern": "((a{1000}){1000}){1000}"})).is_err());
}

#[test]
fn a_schema_that_takes_exponential_time_to_check_is_refused() {
    let nested = |levels| {
        let level = |inner, _| json!({"allOf": [inner], "unevaluatedProperties": false});
        RawSchema::new((0..levels).fold(json!({"properties": {"x": {}}}), level))
    };
    assert!(nested(8).unwrap().is_valid(&json!({"x": 1})));
    assert!(nested(36).unwrap_err().to_string().contains("exponential"));

    // Each definition refers to the next twice, and the last one to the first.
    let looping = |length: usize| {
        let next = |n: usize| json!({"$ref": format!("#/$defs/n{}", (n + 1) % length)});
        let link = |n| {
            (
                format!("n{n}"),
                json!({"allOf": [next(n), {"not": {"not": next(n)}}]}),
            )
        };
        RawSchema::new(
            json!({"$ref": "#/$defs/n0", "$defs": Value::from_iter((0..length).map(link))}),
        )
    };
    assert!(looping(4).is_ok());
    assert!(looping(40).unwrap_err().to_string().contains("exponential"));
}

#[test]
fn a_refusal_with_too_many_ways_to_its_fault_is_plain() {
    let base = json!({"properties": {"name": {"type": "string"}, "child": {"$ref": "#"}}});
    let tool = with_schema(json!({"allOf": [base, {"properties": {"child": {"$ref": "#"}}}]}));
    let refusal = |levels| {
        let tree = (0..levels).fold(json!({"name": 5}), |inner, _| json!({"child": inner}));
        run(&tool, &tree.to_string()).unwrap_err().to_string()
    };
    assert!(refusal(2).contains("child.child.name: must be a string"));
    assert!(refusal(40).contains("too intricate"));
}
