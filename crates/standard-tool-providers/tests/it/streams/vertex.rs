//! Vertex's `partialArgs`.

use serde_json::{Value, json};

use super::{calls, read, turns::gemini_part};

/// A call of `f` with these arguments, each in a part of its own, and then `end` if it is given.
fn events(arguments: &[Value], end: Option<Value>) -> Vec<Value> {
    let head =
        json!({"functionCall": {"name": "f", "willContinue": true}, "thoughtSignature": "sealed"});
    let mut parts = vec![head];
    for argument in arguments {
        parts.push(json!({"functionCall": {"partialArgs": [argument], "willContinue": true}}));
    }
    parts.extend(end.map(|end| json!({"functionCall": end})));
    let mut events: Vec<_> = parts.into_iter().map(gemini_part).collect();
    events.push(json!({"candidates": [{"finishReason": "STOP"}]}));
    events
}

#[test]
fn pieces_are_put_where_their_paths_say() {
    let arguments = [
        json!({"jsonPath": "$.s", "stringValue": "Os", "willContinue": true}),
        json!({"jsonPath": "$.s", "stringValue": "lo"}),
        json!({"jsonPath": "$.list[0].n", "numberValue": 1.5}),
        json!({"jsonPath": "$.list[1][0]", "boolValue": false}),
        json!({"jsonPath": r#"$['a.b\'"]']["\u00e9"]"#, "nullValue": null}),
        json!({"json_path": "$.z", "string_value": null, "null_value": "NULL_VALUE"}),
    ];
    let reply = read("gemini", &events(&arguments, Some(json!({}))))
        .unwrap()
        .reply;
    let args =
        json!({"s": "Oslo", "list": [{"n": 1.5}, [false]], "a.b'\"]": {"é": null}, "z": null});
    let part = json!({"functionCall": {"name": "f", "args": args}, "thoughtSignature": "sealed"});
    assert_eq!(reply["candidates"][0]["content"]["parts"], json!([part]));
}

#[test]
fn a_call_runs_only_if_its_last_piece_promised_no_more() {
    let argument = [json!({"jsonPath": "$.s", "stringValue": "a"})];
    let ended = |end| calls("gemini", &events(&argument, end));
    assert_eq!(
        ended(Some(json!({"partialArgs": argument}))),
        json!([["f", {"s": "aa"}]])
    );
    assert_eq!(ended(None), json!([["f", null]]));
    assert_eq!(
        ended(Some(json!({"name": "g"}))),
        json!([["f", null], ["g", {}]])
    );
    let open_string = json!({"jsonPath": "$.s", "stringValue": "b", "willContinue": true});
    assert_eq!(
        ended(Some(json!({"partialArgs": [open_string]}))),
        json!([["f", null]])
    );
    assert_eq!(calls("gemini", &events(&[], None)), json!([["f", null]]));
}

#[test]
fn a_path_that_names_no_place_is_refused() {
    let deep = format!("${}", ".a".repeat(100_000));
    let cases = [
        ("$.a[4000000000]", "skips an item"),
        ("$.s.a", "another type"),
        ("$..a", "one place"),
        ("$.a[*]", "one place"),
        ("$['a", "one place"),
        (&deep, "127 levels"),
    ];
    for (path, problem) in cases {
        let arguments = ["$.s", path].map(|path| json!({"jsonPath": path, "stringValue": "a"}));
        let error = read("gemini", &events(&arguments, Some(json!({})))).unwrap_err();
        assert!(error.contains(problem) && error.len() < 200, "{error}");
    }
}
