//! Public bug reports against other libraries. Each test is named for the kind of fault, and covers the kind.

use futures_executor::block_on;
use serde_json::{Value, json};
use standard_tool::{Context, ToolSet};
use standard_tool_providers::{FindingKind::*, Provider};

use crate::{case, echo, object, provider, response, targets};

const STRICT: [&str; 4] = [
    "openai-responses:strict",
    "openai-chat:strict",
    "anthropic:strict",
    "bedrock:strict",
];

fn text() -> Value {
    json!({"type": "string"})
}

/// The items that carry `output`, as the result of one call.
fn result(name: &str, output: Value) -> Value {
    let reply = response(name, &[("t", output)]);
    let bound = case(name, json!({"type": "object"})).0;
    block_on(bound.answer(&reply, Context::new()))
        .unwrap()
        .remove(0)
}

/// vercel/ai#11869
#[test]
fn strict_by_default() {
    let schema = json!({"type": "object", "properties": {"cursor": text()}});
    assert_eq!(
        case("openai-responses", schema.clone()).entry()["strict"],
        false
    );
    assert_eq!(
        case("openai-responses:strict", schema.clone()).entry()["strict"],
        true
    );
    for target in targets() {
        assert_eq!(
            case(&target, schema.clone()).decode(json!({"cursor": ""})),
            Ok(json!({"cursor": ""}))
        );
    }
}

/// nearai/ironclaw#4642
#[test]
fn null_for_optional() {
    let inner = json!({"type": "object", "properties": {"zone": text(), "owner": {"type": ["string", "null"]}}, "required": ["owner"]});
    let schema = object(
        json!({"list": {"type": "array", "items": {"anyOf": [{"type": "integer"}, {"$ref": "#/$defs/I"}]}}}),
    );
    let case = case(
        "openai-chat:strict",
        json!({"allOf": [schema], "$defs": {"I": inner}}),
    );
    assert_eq!(
        case.decode(json!({"list": [1, {"zone": null, "owner": null}]})),
        Ok(json!({"list": [1, {"owner": null}]}))
    );
}

/// github/github-mcp-server#1548
#[test]
fn object_without_properties() {
    for target in targets()
        .iter()
        .filter(|target| *target != "gemini-openapi")
    {
        for schema in [
            json!({"type": "object"}),
            json!({}),
            json!(true),
            json!({"type": "null"}),
        ] {
            // A grammar would forbid every key that these allow.
            if (target.starts_with("llama-cpp") || target.starts_with("vllm"))
                && schema.get("type").is_none()
            {
                assert_eq!(case(target, schema).field("entries")["type"], "object");
                continue;
            }
            assert_eq!(
                case(target, schema).schema()["properties"],
                json!({}),
                "{target}"
            );
        }
    }
    assert_eq!(
        *case("gemini-openapi", json!({"type": "object"})).entry(),
        json!({"name": "t", "description": "Echoes."})
    );
}

/// mark3labs/mcphost#35
#[test]
fn array_without_items() {
    let schema = object(
        json!({"words": {"type": "array"}, "deep": {"anyOf": [{"type": ["array", "null"]}, text()]}}),
    );
    let plain = case("openai-chat", schema.clone());
    assert_eq!(
        (
            &plain.field("words")["items"],
            &plain.field("deep")["anyOf"][0]["items"]
        ),
        (&json!({}), &json!({}))
    );
    for target in STRICT {
        let strict = case(target, schema.clone());
        assert!(
            strict.field("words")["items"]["description"]
                .as_str()
                .unwrap()
                .contains("JSON")
        );
        let sent = json!({"words": ["1", "\"a\"", "{\"b\":null}"], "deep": "x"});
        assert_eq!(
            strict.decode(sent),
            Ok(json!({"words": [1, "a", {"b": null}], "deep": "x"}))
        );
    }
}

/// tailcallhq/forgecode#2974
#[test]
fn unsupported_format() {
    for format in ["uri", "uri-reference", "json-pointer"] {
        let case = case(
            "openai-responses:strict",
            object(json!({"link": {"type": "string", "format": format}})),
        );
        assert_eq!(
            *case.field("link"),
            json!({"type": "string", "description": format!("Format {format}.")})
        );
        assert_eq!(case.found(Loosened), ["link"]);
        assert!(
            case.decode(json!({"link": "not a \\ link"}))
                .unwrap_err()
                .contains("link: must be a valid")
        );
    }
}

/// makenotion/notion-mcp-server#102
#[test]
fn nested_all_of() {
    let limited = json!({"properties": {"id": {"maxLength": 3}}});
    let data = json!({"allOf": [object(json!({"id": text()})), {"allOf": [object(json!({"title": text()})), limited]}]});
    let case = case("openai-chat:strict", object(json!({"data": data})));
    let mut expected = object(json!({"id": {"type": "string", "maxLength": 3}, "title": text()}));
    expected["additionalProperties"] = false.into();
    assert_eq!(
        (case.field("data"), &case.entry()["strict"]),
        (&expected, &json!(true))
    );
}

/// zed-industries/zed#42393
#[test]
fn too_many_tools() {
    let set = |count: usize| {
        ToolSet::from_tools((0..count).map(|n| echo(&format!("t{n}"), json!({})))).unwrap()
    };
    for (name, limit) in [
        ("openai-chat", 128),
        ("gemini", 512),
        ("gemini-openapi", 512),
        ("gemini-interactions", 512),
    ] {
        assert!(provider(name).bind(&set(limit)).is_ok());
        let error = provider(name)
            .bind(&set(limit + 1))
            .unwrap_err()
            .to_string();
        assert!(error.contains(&format!("at most {limit} tools")), "{error}");
    }
    assert!(
        provider("openai-chat")
            .tool_limit(200)
            .bind(&set(133))
            .is_ok()
    );
    assert!(provider("bedrock").bind(&set(0)).is_err());
}

/// TanStack/ai#1212 and googleapis/js-genai#1275
#[test]
fn reasoning_item_dropped_and_thought_signature() {
    for name in Provider::all().map(|provider| provider.name()) {
        let reply = response(name, &[("t", json!({"n": 1})), ("t", json!({"n": 2}))]);
        let replay = case(name, json!({})).0.replay(&reply).unwrap();
        let text = json!(replay).to_string();
        assert!(
            text.contains("sealed") && text.contains("c0") && text.contains("c1"),
            "{name}: {text}"
        );
        assert_eq!(
            replay.len(),
            if ["openai-responses", "gemini-interactions"].contains(&name) {
                3
            } else {
                1
            }
        );
    }
    let reply = response("gemini", &[("t", json!({}))]);
    assert_eq!(
        case("gemini", json!({})).0.replay(&reply).unwrap(),
        [reply["candidates"][0]["content"].clone()]
    );
}

/// dearlordylord/huly-mcp#66
#[test]
fn root_combinator() {
    for (keyword, words) in [("anyOf", "at least"), ("oneOf", "exactly")] {
        let schema = json!({"type": "object", "properties": {"title": text(), "body": text()}, keyword: [{"required": ["title"]}, {"required": ["body"]}]});
        for target in [
            "anthropic",
            "anthropic:strict",
            "openai-chat",
            "bedrock",
            "ollama",
        ] {
            let case = case(target, schema.clone());
            assert!(case.schema().get(keyword).is_none() && case.field("title").is_object());
            assert_eq!(
                case.schema()["description"],
                format!("Give {words} one of: `title`; `body`.")
            );
            assert_eq!(case.found(Loosened), [""]);
            assert_eq!(
                case.decode(json!({})).unwrap_err(),
                "input validation failed: must have `title`, or `body`"
            );
        }
    }
}

/// beautyfree/appstore-connect-mcp#2
#[test]
fn property_key() {
    let long = "k".repeat(65);
    for key in ["where[kind]", "a b", "$top", "名前", "", long.as_str()] {
        for target in ["anthropic", "anthropic:strict", "bedrock", "gemini-openapi"] {
            let case = case(
                target,
                object(json!({"list": {"type": "array", "items": object(json!({key: text()}))}})),
            );
            let sent = case.field("list")["items"]["required"][0].as_str().unwrap();
            assert!(
                sent.len() <= 64
                    && sent.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
                    && !sent.is_empty()
            );
            assert_eq!(
                case.decode(json!({"list": [{sent: "x"}]})),
                Ok(json!({"list": [{key: "x"}]}))
            );
        }
    }
}

/// elie222/inbox-zero#2323
#[test]
fn optional_budget() {
    let optional = |count: usize| json!({"type": "object", "properties": (0..count).map(|n| (format!("p{n}"), text())).collect::<Value>()});
    let strict = |sizes: &[usize]| -> Vec<bool> {
        let tools = ToolSet::from_tools(
            sizes
                .iter()
                .enumerate()
                .map(|(n, size)| echo(&format!("t{n}"), optional(*size))),
        );
        let bound = provider("anthropic:strict").bind(&tools.unwrap()).unwrap();
        let strict: Vec<bool> = bound
            .declarations()
            .as_array()
            .unwrap()
            .iter()
            .map(|tool| tool["strict"] == true)
            .collect();
        let reported = bound
            .report()
            .iter()
            .filter(|finding| finding.kind() == NotStrict)
            .count();
        assert_eq!(reported, strict.iter().filter(|strict| !**strict).count());
        strict
    };
    assert_eq!(strict(&[87, 12]), [false, true]);
    // Past 24 optional parameters, 16 more fit as unions with null.
    assert_eq!(
        strict(&[12, 12, 12, 4, 1, 0]),
        [true, true, true, true, false, true]
    );
    assert_eq!(strict(&[0; 21]), [vec![true; 20], vec![false]].concat());
    let sizes = [("a", 12), ("b", 11), ("t", 2)].map(|(name, size)| echo(name, optional(size)));
    let case = crate::Case(
        provider("anthropic:strict")
            .bind(&ToolSet::from_tools(sizes).unwrap())
            .unwrap(),
    );
    assert_eq!(case.schema()["required"], json!(["p0"]));
    assert_eq!(
        case.decode(json!({"p0": null, "p1": "x"})),
        Ok(json!({"p1": "x"}))
    );
}

/// zed-industries/zed#53919
#[test]
fn type_array() {
    let fields = json!({"note": {"type": ["string", "null"], "maxLength": 5}, "id": {"type": ["string", "integer"], "minimum": 1}});
    let case = case("gemini-openapi", object(fields));
    assert_eq!(
        *case.field("note"),
        json!({"type": "STRING", "nullable": true, "maxLength": "5"})
    );
    assert_eq!(
        *case.field("id"),
        json!({"anyOf": [{"type": "STRING"}, {"type": "INTEGER", "minimum": 1}]})
    );
}

/// microsoft/azure-devops-mcp#139
#[test]
fn non_string_enum() {
    let fields = json!({"level": {"type": "integer", "enum": [1, 2, 4]}, "mixed": {"enum": ["1", 1, 1.5, false]}});
    let case = case("gemini-openapi", object(fields));
    assert_eq!(
        *case.field("level"),
        json!({"type": "STRING", "enum": ["1", "2", "4"]})
    );
    assert_eq!(
        case.decode(json!({"level": "2", "mixed": "1"})),
        Ok(json!({"level": 2, "mixed": 1}))
    );
    assert_eq!(
        case.decode(json!({"level": 2, "mixed": "\"1\""})),
        Ok(json!({"level": 2, "mixed": "1"}))
    );
}

/// pydantic/pydantic-ai#1598
#[test]
fn recursive_ref() {
    let node = json!({"type": "object", "properties": {"kids": {"type": "array", "items": {"$ref": "#/$defs/N"}}}});
    let schema = json!({"type": "object", "properties": {"root": {"$ref": "#/$defs/N"}}, "required": ["root"], "$defs": {"N": node}});
    assert_eq!(*case("gemini", schema.clone()).schema(), schema);
    for target in ["gemini-openapi", "anthropic:strict"] {
        let case = case(target, schema.clone());
        assert!(case.schema().get("$defs").is_none());
        assert_eq!(
            case.decode(json!({"root": {"kids": ["{\"kids\":[{}]}"]}})),
            Ok(json!({"root": {"kids": [{"kids": [{}]}]}}))
        );
    }
}

/// twentyhq/twenty#21712
#[test]
fn ref_key_in_result() {
    for output in [
        json!({"$ref": "x"}),
        json!({"a": [{"b": {"$ref": "#/$defs/X"}}]}),
    ] {
        assert_eq!(
            result("gemini", output.clone())["parts"][0]["functionResponse"]["response"],
            json!({"output": output.to_string()})
        );
        assert_eq!(
            result("gemini-interactions", output.clone())["result"],
            output.to_string()
        );
    }
    let wrapped = result("gemini", json!({"error": "$ref"}));
    assert_eq!(
        wrapped["parts"][0]["functionResponse"]["response"],
        json!({"output": {"error": "$ref"}})
    );
}

/// aws/aws-sdk-js-v3#7330 and maximhq/bifrost#5762
#[test]
fn non_object_output_and_reserved_key_in_result() {
    let bound = case("bedrock", json!({})).0;
    let content = |output: Value| {
        let outcome = bound
            .call(Some("1"), "t", json!({}).into())
            .finish(Ok(output.into()));
        bound.results([outcome])[0]["content"][0]["toolResult"]["content"].clone()
    };
    for output in [
        json!([1, 2]),
        json!(1),
        json!(null),
        json!(""),
        json!({"items": [{"__type": "Thing"}]}),
    ] {
        assert_eq!(
            content(output.clone()),
            json!([{"text": output.to_string()}])
        );
    }
    assert_eq!(content(json!({"a": 1})), json!([{"json": {"a": 1}}]));
}

/// genkit-ai/aws-bedrock-js-plugin#664
#[test]
fn results_split() {
    for (name, list) in [
        ("bedrock", "content"),
        ("anthropic", "content"),
        ("gemini", "parts"),
    ] {
        let reply = response(name, &[("t", json!({})), ("t", json!({}))]);
        let items = block_on(case(name, json!({})).0.answer(&reply, Context::new())).unwrap();
        assert_eq!(
            (
                items.len(),
                &items[0]["role"],
                items[0][list].as_array().unwrap().len()
            ),
            (1, &json!("user"), 2)
        );
    }
}

/// can1357/oh-my-pi#4488
#[test]
fn boolean_subschema() {
    let fields = json!({"value": true, "never": false, "inner": object(json!({"x": true})), "either": {"anyOf": [false, text()]}});
    let case = case("ollama", json!({"type": "object", "properties": fields}));
    assert_eq!(
        case.schema()["properties"],
        json!({"value": {}, "inner": object(json!({"x": {}})), "either": text()})
    );
}

/// ollama/ollama#11444
#[test]
fn keywords_dropped() {
    let mut schema = object(json!({"mode": {"const": "fast"}, "n": {"$ref": "#/$defs/N"}}));
    schema["$defs"] = json!({"N": {"type": "integer", "maximum": 9}});
    let case = case("ollama", schema);
    assert_eq!(
        *case.field("mode"),
        json!({"type": "string", "enum": ["fast"]})
    );
    assert_eq!(
        *case.field("n"),
        json!({"type": "integer", "maximum": 9, "description": "At most 9."})
    );
    let error = case.decode(json!({"mode": "slow", "n": 10})).unwrap_err();
    assert!(
        error.contains("mode: must be \"fast\"") && error.contains("n: must be at most 9"),
        "{error}"
    );
}

/// ggml-org/llama.cpp#25746
#[test]
fn grammar_too_large() {
    let fields = json!({"text": {"type": "string", "maxLength": 4000}, "list": {"type": "array", "items": text(), "maxItems": 2000}});
    let case = case("ollama", object(json!({"doc": object(fields)})));
    assert_eq!(
        case.field("doc")["properties"]["text"],
        json!({"type": "string", "description": "At most 4000 characters."})
    );
    assert!(
        case.field("doc")["properties"]["list"]
            .get("maxItems")
            .is_none()
    );
    assert!(
        case.decode(json!({"doc": {"text": "x".repeat(4001), "list": []}}))
            .is_err()
    );
}
