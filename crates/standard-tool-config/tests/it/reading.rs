use serde_json::{Value, json};
use standard_tool_config::{Config, ConfigError, ConfigErrorKind, ServerEntry};

fn summary(config: &Config) -> Vec<String> {
    let line = |entry: &ServerEntry| {
        let state = match entry.problem() {
            _ if !entry.is_enabled() => " off".to_owned(),
            Some(problem) => format!(" {problem}"),
            None => String::new(),
        };
        let (transport, target) = (entry.transport().unwrap(), entry.target().unwrap());
        format!("{} {transport} {target}{state}", entry.name())
    };
    config.servers().iter().map(line).collect()
}

fn saved(name: &str, bytes: impl AsRef<[u8]>) -> Result<Config, ConfigError> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    Config::from_file(folder.path().join(name))
}

fn entry(entry: Value) -> ServerEntry {
    let config = Config::from_text(&json!({"mcpServers": {"a": entry}}).to_string());
    config.unwrap().servers()[0].clone()
}

const DIALECTS: [&str; 9] = [
    r#"{"mcpServers": {"_comment": "Ours.",
        "a": {"command": "/opt/bin/café", "args": ["x", 1], "env": {"PORT": 80}},
        "b": {"type": "streamableHttp", "url": "https://b.example/mcp?key=1", "timeout": 60},
        "c": {"command": "c", "disabled": true}}}"#,
    r#"{"a": {"command": "KEY=1 café --fast"},
        "b": {"type": "streamable-http", "url": "https://user:pw@b.example"},
        "c": {"command": "c", "enabled": false}}"#,
    r#"// VS Code
       {"inputs": [], "servers": {
        "a": {"type": "stdio", "command": "${workspaceFolder}/café",}, /* a bare URL */
        "b": {"url": "https://b.example/mcp"},
        "c": {"command": "c", "disabled": true},
       }}"#,
    r#"{"editor.tabSize": 2, "mcp": {"servers": {
        "a": {"command": "C:\\bin\\café"}, "b": {"type": "http", "url": "https://b.example"},
        "c": {"command": "c", "disabled": true}}}}"#,
    r#"model = "any"
       [mcp_servers.a]
       command = "café"
       type = "stdio"
       [mcp_servers.a.env]
       RAW = "${NOT_A_VARIABLE_HERE}"
       [mcp_servers.a.tools.x]
       approval_mode = "prompt"
       [mcp_servers.b]
       url = "https://b.example/mcp"
       [mcp_servers.c]
       command = "c"
       enabled = false"#,
    r#"{"mcp": {"excluded": ["c"]}, "mcpServers": {
        "a": {"command": "café", "trust": true}, "b": {"httpUrl": "https://b.example/mcp"},
        "c": {"command": "c"}}}"#,
    r#"{"mcp": {"allowed": ["a", "b"]}, "mcpServers": {
        "a": {"type": "local", "command": "café", "tools": ["*"]},
        "b": {"url": "${NO_SUCH_VARIABLE:-https://b.example}/mcp"}, "c": {"command": "c"}}}"#,
    r#"{"context_servers": {
        "a": {"command": {"path": "café", "args": [], "env": null}, "source": "custom"},
        "b": {"url": "https://b.example"}, "c": {"command": "c", "enabled": false}}}"#,
    r#"{"$schema": "any", "mcp": {
        "a": {"type": "local", "command": ["café", "x"]},
        "b": {"type": "remote", "url": "https://b.example", "oauth": false},
        "c": {"type": "local", "command": ["c"], "enabled": false}}}"#,
];

#[test]
fn every_dialect_reads_the_same_however_it_was_saved() {
    let expected = ["a stdio café", "b http https://b.example", "c stdio c off"];
    for text in DIALECTS {
        assert_eq!(summary(&Config::from_text(text).unwrap()), expected);
        let windows = format!("\u{feff}{text}").replace('\n', "\r\n");
        let wide = |order: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(order).collect();
        let forms: [Vec<u8>; 3] = [
            windows.clone().into(),
            wide(u16::to_le_bytes),
            wide(u16::to_be_bytes),
        ];
        for (name, bytes) in ["MCP.JSON", "config.TOML", "servers"].iter().zip(forms) {
            assert_eq!(summary(&saved(name, bytes).unwrap()), expected, "{text}");
        }
    }
}

#[test]
fn a_file_may_have_two_roots() {
    let text = r#"{"mcpServers": {"a": {"command": "first"}},
        "servers": {"a": {"command": "second"}, "b": {"command": "b"}}}"#;
    assert_eq!(
        summary(&Config::from_text(text).unwrap()),
        ["a stdio first", "b stdio b"]
    );
}

#[test]
fn a_bad_file_says_where_and_quotes_nothing() {
    let cases: [(&str, &[u8], &str); 8] = [
        ("a.json", b"{\"a\": \"s3cret\"\n \"b\": 1}", "on line "),
        ("a.json", br#"{"a": "C:\Users\s3cret"}"#, r"as \\"),
        ("a.json", b"[s3cret", "is not JSON"),
        ("a.toml", b"[a]\nb = s3cret", "on line 2"),
        ("a.json", b"{\"caf\xe9\": 1}", "save it as UTF-8"),
        ("a.json", b"", "names no servers"),
        (
            "a.json",
            br#"{"size": 2, "hook": {"command": "s3cret"}}"#,
            "names no servers",
        ),
        (
            "a.json",
            br#"{"mcpServers": ["s3cret"]}"#,
            "names no servers",
        ),
    ];
    for (name, bytes, expected) in cases {
        let error = saved(name, bytes).unwrap_err();
        let message = error.to_string();
        assert_eq!(error.kind(), ConfigErrorKind::Invalid);
        assert!(
            message.contains(name) && message.contains(expected),
            "{message}"
        );
        assert!(!message.contains("s3cret"), "{message}");
    }
}

#[test]
fn a_bad_entry_says_what_to_do_and_quotes_no_value() {
    let ours = |settings: Value| json!({"command": "a", "standard-tool": settings});
    let cases = [
        (json!("s3cret"), "must be an object"),
        (json!({"settings": {}}), "neither `command` nor `url`"),
        (
            json!({"command": "a", "url": "http://s3cret"}),
            "`type` must be",
        ),
        (json!({"command": ""}), "names no program"),
        (
            json!({"command": "a", "args": "s3cret"}),
            "`args` must be a list",
        ),
        (json!({"command": "a", "disabled": "true"}), "true or false"),
        (json!({"command": "a", "timeout": -1}), "above zero"),
        (json!({"command": "a", "timeout": 1e300}), "above zero"),
        (json!({"url": "s3cret"}), "whole http://"),
        (
            json!({"type": "sse", "url": "http://a/s3cret"}),
            "Streamable HTTP",
        ),
        (
            json!({"command": "a", "args": ["s3cret${NO_SUCH}"]}),
            "NO_SUCH is not set",
        ),
        (
            json!({"command": "a", "env": {"A": "$NO_SUCH"}}),
            "NO_SUCH is not set",
        ),
        (
            json!({"url": "http://a", "headers": {"A": "{env:NO_SUCH}"}}),
            "NO_SUCH is not set",
        ),
        (
            json!({"url": "http://a", "bearer_token_env_var": "s3cret"}),
            "is not set",
        ),
        (
            json!({"command": "a", "args": ["${input:a-b}"]}),
            "STANDARD_TOOL_INPUT_A_B",
        ),
        (
            json!({"command": "a", "args": ["{file:s3cret}"]}),
            "only the client",
        ),
        (
            json!({"command": "a", "standardTool": {}}),
            "as `standard-tool`",
        ),
        (ours(json!({"exlude": ["a"]})), "did you mean `exclude`?"),
        (ours(json!({"exclude": "s3cret"})), "must be a list"),
        (ours(json!({"outputLimit": 0})), "above zero"),
        (ours(json!({"prefix": 1})), "must be a string"),
        (
            ours(json!({"pin": {"a": ["${NO_SUCH}"]}})),
            "NO_SUCH is not set",
        ),
    ];
    for (value, expected) in cases {
        let entry = entry(value);
        let message = entry.problem().unwrap().to_string();
        assert!(
            message.starts_with("server `a`: ") && message.contains(expected),
            "{message}"
        );
        assert!(!message.contains("s3cret"), "{message}");
    }
}

#[test]
fn debug_shows_no_secret() {
    let text = r#"{"a": {"command": "/s3cret/a", "args": ["s3cret"], "env": {"A": "s3cret"}},
        "b": {"url": "http://s3cret@b/s3cret?s3cret", "headers": {"A": "s3cret"}}}"#;
    let shown = format!("{:?}", Config::from_text(text).unwrap());
    assert!(
        shown.contains("http://b") && !shown.contains("s3cret"),
        "{shown}"
    );
}

#[test]
fn input_past_a_limit_is_refused() {
    let refusal = |text: String| Config::from_text(&text).unwrap_err().to_string();
    let large = saved("a.json", vec![b' '; (16 << 20) + 1]).unwrap_err();
    assert!(large.to_string().contains("16 MiB"));
    let many: String = (0..257).map(|n| format!("[mcp_servers.s{n}]\n")).collect();
    assert!(refusal(many).contains("256 servers"));
    assert!(refusal(r#"{"a":"#.repeat(100_000)).contains("nesting"));
    assert!(refusal(format!("a = {}", "[".repeat(100_000))).contains("recurs"));

    let problem = |argument: String| {
        let entry = entry(json!({"command": "a", "args": [argument]}));
        entry.problem().map(ToString::to_string)
    };
    let nested = |depth: usize| "${NO_SUCH:-".repeat(depth) + &"}".repeat(depth);
    assert_eq!(problem(nested(8)), None);
    assert!(problem(nested(9)).unwrap().contains("limit of 8"));
    assert!(
        problem("${PATH}".repeat(300_000))
            .unwrap()
            .contains("1 MiB")
    );
    assert_eq!(problem("${".repeat(300_000)), None);
}
