//! The binary over saved lists. The suites in `scripts/suites` cover its other sources.
#![allow(clippy::unwrap_used, clippy::expect_used)]

mod check;
mod diff;
mod install;
mod lint;
mod reshaping;
mod search;

use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};

fn command(file: &tempfile::NamedTempFile, args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_standard-tool"));
    command
        .args(args)
        .arg("--from")
        .arg(file.path())
        .env_remove("CLICOLOR_FORCE");
    command
}

fn saved(bytes: impl AsRef<[u8]>) -> tempfile::NamedTempFile {
    let file = tempfile::Builder::new().suffix(".JSON").tempfile().unwrap();
    std::fs::write(&file, bytes).unwrap();
    file
}

fn run(list: &Value, args: &[&str]) -> (i32, String, String) {
    texts(command(&saved(list.to_string()), args).output().unwrap())
}

fn texts(output: Output) -> (i32, String, String) {
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

fn tool(name: &str, schema: Value) -> Value {
    json!({"name": name, "description": "Café.", "inputSchema": schema})
}

#[test]
fn a_list_that_an_earlier_release_saved_opens_whole() {
    let list: Value = serde_json::from_str(include_str!("saved-120725a.json")).unwrap();
    let (status, printed, warnings) = run(&list, &["list", "--json"]);
    assert_eq!((status, warnings.as_str()), (0, ""));
    assert_eq!(serde_json::from_str::<Value>(&printed).unwrap(), list);
}

#[test]
fn a_list_reads_the_same_however_it_was_saved() {
    let list = json!({"tools": [tool("a", json!({"type": "object"}))]});
    let clean = run(&list, &["list"]);
    assert_eq!(clean, (0, "a()\n    Café.\n".into(), String::new()));
    assert_eq!(
        run(
            &json!({"jsonrpc": "2.0", "id": 1, "result": list}),
            &["list"]
        ),
        clean
    );
    let windows = format!("\u{feff}{list:#}").replace('\n', "\r\n");
    let wide =
        |order: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(order).collect::<Vec<u8>>();
    for bytes in [
        windows.clone().into_bytes(),
        wide(u16::to_le_bytes),
        wide(u16::to_be_bytes),
    ] {
        assert_eq!(
            texts(command(&saved(bytes), &["list"]).output().unwrap()),
            clean
        );
    }
    let (status, _, error) = texts(
        command(&saved(b"{\"caf\xe9\": 1}"), &["list"])
            .output()
            .unwrap(),
    );
    assert!(status == 2 && error.contains("save it as UTF-8"), "{error}");
}

#[test]
fn a_file_past_the_limit_is_refused_unread() {
    let file = saved("");
    file.as_file().set_len(1 << 30).unwrap();
    let (status, _, error) = texts(command(&file, &["list"]).output().unwrap());
    assert!(status == 2 && error.contains("128 MiB"), "{error}");
}

#[test]
fn a_broken_tool_is_named_and_hides_no_other() {
    let list = json!({"tools": [tool("broken", json!({"$ref": "#/nowhere"})), tool("fine", json!({"type": "object"}))]});
    let (status, output, error) = run(&list, &["list"]);
    assert!(
        status == 0 && output.starts_with("fine(") && error.contains("`broken`"),
        "{error}"
    );
    let (status, output, _) = run(&list, &["export", "--to", "anthropic"]);
    assert_eq!(
        (
            status,
            &serde_json::from_str::<Value>(&output).unwrap()[0]["name"]
        ),
        (1, &json!("fine"))
    );
    let (status, output, _) = run(&list, &["check", "--to", "gemini", "--json"]);
    assert_eq!(
        (
            status,
            &serde_json::from_str::<Value>(&output).unwrap()[0]["kind"]
        ),
        (1, &json!("refused"))
    );
    assert_eq!(
        run(
            &list,
            &["export", "--to", "anthropic", "--exclude", "broken"]
        )
        .0,
        0
    );
    assert_eq!(run(&list, &["call", "fine"]).0, 3, "a saved tool can't run");
}

#[test]
fn a_tool_for_a_view_alone_is_named_and_not_exported() {
    let mut for_view = tool("refresh", json!({"type": "object"}));
    for_view["_meta"] = json!({"ui": {"visibility": ["app"]}});
    let list = json!({"tools": [for_view, tool("chart", json!({"type": "object"}))]});
    for command in ["export", "check"] {
        let (status, output, error) = run(&list, &[command, "--to", "anthropic"]);
        assert!(
            output.contains("chart") && !output.contains("refresh"),
            "{output}"
        );
        assert!(
            status == 0 && error.contains("`refresh` is left out"),
            "{error}"
        );
    }
}

#[test]
fn too_many_tools_is_an_error_that_gives_the_limit() {
    let list = json!({"tools": (0..130).map(|n| tool(&format!("t{n}"), json!({"type": "object"}))).collect::<Value>()});
    let (status, output, error) = run(&list, &["export", "--to", "openai-chat"]);
    assert!(
        status == 1 && output.is_empty() && error.contains("at most 128"),
        "{error}"
    );
    let findings: Value = serde_json::from_str(&run(&list, &["check", "--json"]).1).unwrap();
    let refused = findings
        .as_array()
        .unwrap()
        .iter()
        .filter(|finding| finding["kind"] == "refused" && finding["provider"] == "openai-chat");
    assert_eq!(
        refused
            .map(|finding| finding["tool"].clone())
            .collect::<Value>(),
        json!(["t128", "t129"])
    );
}

/// The schema allows `expected` alone, so reaching "can't run" proves what the pairs were read as.
#[track_caller]
fn reads(properties: Value, pairs: &[&str], expected: Value) {
    let list = json!({"tools": [tool("t", json!({"type": "object", "properties": properties, "const": expected}))]});
    let (status, _, error) = run(&list, &[&["call", "t"], pairs].concat());
    assert_eq!(status, 3, "{error}");
}

#[test]
fn a_value_is_read_by_its_schema() {
    let (text, integer) = (json!({"type": "string"}), json!({"type": "integer"}));
    reads(
        json!({"zip": text, "n": integer, "any": {}}),
        &["zip=01234", "n=5", "any=5"],
        json!({"zip": "01234", "n": 5, "any": "5"}),
    );
    reads(
        json!({"help": {"type": "boolean"}, "input": text}),
        &["help=true", "input=a=b"],
        json!({"help": true, "input": "a=b"}),
    );
    reads(
        json!({"w": {"enum": ["auto", 100]}, "s": {"type": ["string", "null"]}}),
        &["w=100", "s:=null"],
        json!({"w": 100, "s": null}),
    );
    let lists = json!({"ids": {"type": "array", "items": integer}, "tags": {"type": "array", "items": text}});
    reads(
        lists.clone(),
        &["ids=1", "tags=[x]", "ids=2"],
        json!({"ids": [1, 2], "tags": ["[x]"]}),
    );
    reads(
        lists,
        &["ids=[1,2]", "--input", r#"{"ids": [9], "tags": []}"#],
        json!({"ids": [1, 2], "tags": []}),
    );
    let dotted =
        json!({"a.b": integer, "map": {"type": "object", "additionalProperties": integer}});
    reads(
        dotted,
        &["a.b=1", "map.x.y=2"],
        json!({"a.b": 1, "map": {"x.y": 2}}),
    );
}

#[test]
fn a_value_has_the_type_that_any_member_of_an_all_of_gives_it() {
    let typed = json!({"properties": {"n": {"type": "integer"}}});
    let bounded = json!({"properties": {"n": {"minimum": 1}}});
    for members in [[&typed, &bounded], [&bounded, &typed]] {
        reads(
            json!({"v": {"allOf": members}}),
            &["v.n=5"],
            json!({"v": {"n": 5}}),
        );
    }
}

#[test]
fn a_pair_that_is_not_understood_is_refused() {
    let list = json!({"tools": [tool("t", json!({"type": "object", "properties": {"count": {"type": "integer"}}}))]});
    let cases = [
        ("cuont=1", "did you mean `count`?"),
        ("count", "not name=value"),
        ("count:=x", "not valid JSON"),
        ("count=1 count=2", "given twice"),
    ];
    for (pairs, message) in cases {
        let (status, _, error) = run(
            &list,
            &["call", "t"]
                .into_iter()
                .chain(pairs.split(' '))
                .collect::<Vec<_>>(),
        );
        assert!(status == 2 && error.contains(message), "{pairs}: {error}");
    }
}

#[test]
fn hostile_text_gives_the_terminal_no_command() {
    let hostile = "a\u{1b}]0;x\u{7}\u{9b}2J\u{202e}";
    let list = json!({"tools": [{"name": hostile, "description": hostile, "inputSchema": {"properties": {hostile: {"enum": [hostile]}}}}]});
    for args in [
        &["list"][..],
        &["list", "--json"],
        &["show", hostile],
        &["docs"],
        &["check"],
        &["call", "other"],
    ] {
        let (_, output, error) = texts(
            command(&saved(list.to_string()), args)
                .env("CLICOLOR_FORCE", "1")
                .output()
                .unwrap(),
        );
        let all = output + &error;
        assert!(
            all.contains("\\u001b")
                && !all.contains("\u{1b}]")
                && !all.contains(['\u{7}', '\u{9b}', '\u{202e}']),
            "{args:?}: {all:?}"
        );
    }
}

#[test]
fn the_table_lines_up_whatever_a_name_is_written_in() {
    // Each name, as it is printed, and the columns that it fills there.
    let names = [
        ("plain", "plain", 5),
        ("天気を調べる", "天気を調べる", 12),
        ("cafe\u{301}", "cafe\u{301}", 4),
        ("go🚀", "go🚀", 4),
        ("a\u{7}", "a\\u0007", 7),
    ];
    let tools = names.map(|(name, ..)| tool(name, json!({"type": "object"})));
    let (_, table, _) = run(&json!({"tools": tools}), &["check", "--to", "anthropic"]);

    let end_of_sizes = table.find("bytes").unwrap() + "bytes".len();
    for (_, printed, columns) in names {
        let rest = table.lines().find_map(|line| line.strip_prefix(printed));
        let last_digit = rest.unwrap().rfind(|c: char| c.is_ascii_digit()).unwrap();
        assert_eq!(columns + last_digit + 1, end_of_sizes, "{printed}\n{table}");
    }
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let list =
        json!({"tools": [{"name": "t", "description": "x".repeat(1 << 20), "inputSchema": {}}]});
    let file = saved(list.to_string());
    let mut child = command(&file, &["list", "--json"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    assert_eq!(
        texts(child.wait_with_output().unwrap()),
        (0, String::new(), String::new())
    );
}

#[test]
#[ignore = "needs third-party data in STANDARD_TOOL_CORPUS"]
fn real_tools_are_all_exported_with_their_property_names() {
    let corpus = std::env::var("STANDARD_TOOL_CORPUS").expect("STANDARD_TOOL_CORPUS is not set");
    /// A definition counts only if something refers to it.
    fn names(root: &Value) -> std::collections::HashSet<&String> {
        let (mut found, mut followed, mut pending) =
            (std::collections::HashSet::new(), Vec::new(), vec![root]);
        while let Some(node) = pending.pop() {
            pending.extend(node.as_array().into_iter().flatten());
            for (keyword, value) in node.as_object().into_iter().flatten() {
                match (keyword.as_str(), value) {
                    ("$defs" | "definitions", _) => {}
                    ("$ref", Value::String(to)) if !followed.contains(&to) => {
                        followed.push(to);
                        pending.extend(root.pointer(&to[1..]));
                    }
                    ("properties", Value::Object(fields)) => {
                        found.extend(fields.keys());
                        pending.extend(fields.values());
                    }
                    _ => pending.push(value),
                }
            }
        }
        found
    }
    for to in [
        "openai-responses --strict",
        "anthropic --strict",
        "gemini-openapi",
        "ollama",
        "llama-cpp",
    ] {
        let (mut kept, mut all) = (0, 0);
        for file in std::path::Path::new(&corpus)
            .join("tools")
            .read_dir()
            .unwrap()
        {
            let bytes = std::fs::read(file.unwrap().path()).unwrap();
            let mut list: Value = serde_json::from_slice(&bytes).unwrap();
            let is_for_model = |tool: &Value| tool["_meta"]["ui"]["visibility"] != json!(["app"]);
            list["tools"].as_array_mut().unwrap().retain(is_for_model);
            let file = saved(bytes);
            let output = command(&file, &["export"])
                .arg("--to")
                .args(to.split(' '))
                .output()
                .unwrap();
            let exported: Value = serde_json::from_slice(&output.stdout).unwrap();
            let (tools, declared) = (
                list["tools"].as_array().unwrap(),
                exported[0].get("functionDeclarations").unwrap_or(&exported),
            );
            assert_eq!(declared.as_array().unwrap().len(), tools.len());
            for (index, tool) in tools.iter().enumerate() {
                let places = ["/parameters", "/function/parameters", "/input_schema"];
                let sent = places
                    .iter()
                    .find_map(|place| declared[index].pointer(place))
                    .unwrap_or(&Value::Null);
                let (before, after) = (names(&tool["inputSchema"]), names(sent));
                (kept, all) = (
                    kept + before.intersection(&after).count(),
                    all + before.len(),
                );
            }
        }
        println!("{to}: {kept} of {all} property names");
        assert!(kept * 100 >= all * 98, "{to}: {kept} of {all}");
    }
}
