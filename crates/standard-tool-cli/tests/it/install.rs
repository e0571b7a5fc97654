//! `install` and `uninstall`, each in a home of its own.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use serde_json::{Value, json};
use tempfile::TempDir;

const BINARY: &str = env!("CARGO_BIN_EXE_standard-tool");

struct Home(TempDir);

impl Home {
    fn new() -> Self {
        let home = Self(tempfile::tempdir().unwrap());
        fs::create_dir(home.path("project")).unwrap();
        home
    }

    fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    fn save(&self, file: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), bytes).unwrap();
        self.path(file)
    }

    /// The exit status, and all that was printed.
    fn run(&self, args: &[&str]) -> (i32, String) {
        let mut command = Command::new(BINARY);
        command
            .env_clear()
            .env("HOME", self.0.path())
            .current_dir(self.path("project"));
        let output = command.args(args).stdin(Stdio::null()).output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(!printed.contains("s3cret"), "{printed}");
        (output.status.code().unwrap(), printed)
    }

    fn ok(&self, args: &[&str]) -> String {
        let (status, printed) = self.run(args);
        assert_eq!(status, 0, "{printed}");
        printed
    }
}

fn read(file: &Path) -> String {
    fs::read_to_string(file).unwrap()
}

/// Each has the commands `a`, with arguments, and `b`, without, and the URL `c`.
const FILES: [(&str, &str); 7] = [
    (
        ".cursor/mcp.json",
        "{\n\t\"mcpServers\": {\n\t\t\"a\": {\n\t\t\t\"command\": \"caf\\u00e9\",\n\t\t\t\"args\": [\n\t\t\t\t\"--key=s3cret\",\n\t\t\t\t3.10\n\t\t\t]\n\t\t},\n\t\t\"b\": {\"command\": \"b\"},\n\t\t\"c\": {\"url\": \"https://c.example/mcp\", \"headers\": {\"X-Key\": \"s3cret\"}}\n\t}\n}",
    ),
    (
        ".claude.json",
        "{\"n\":1e3,\"mcpServers\":{\"a\":{\"command\":\"a\",\"args\":[\"s3cret\"]},\"c\":{\"type\":\"http\",\"url\":\"https://c.example/mcp\",\"headers\":{\"X-Key\":\"s3cret\"}}},\"projects\":{\"/\":{\"mcpServers\":{\"b\":{\"command\":\"b\",\"args\":[]}}}}}\n",
    ),
    (
        ".config/Code/User/mcp.json",
        "// Mine.\n{\n  \"servers\": {\n    \"a\": { \"command\": \"a\", /* why */ \"args\": [ \"s3cret\", ], },\n    \"b\": {\n      \"command\": \"b\" // last\n    },\n    \"c\": {\n      \"type\": \"http\",\n      \"url\": \"https://c.example/mcp\"\n    },\n  },\n}\n",
    ),
    (
        ".codex/config.toml",
        "model = 'any' # mine\n\n[mcp_servers.a]\ncommand  = 'a' # why\nargs = [\n  's3cret', # key\n]\n\n[mcp_servers.a.env]\nA = \"1\"\n\n[mcp_servers.b]\ncommand = \"b\"\n\n[mcp_servers.c]\nurl = \"https://c.example/mcp\"\nhttp_headers = { X-Key = \"s3cret\" }",
    ),
    (
        ".config/zed/settings.json",
        "{\n  \"context_servers\": {\n    \"a\": {\"command\": {\"path\": \"a\", \"args\": [\"s3cret\"]}},\n    \"b\": {\"command\": \"b\", \"args\": null},\n    \"c\": {\"url\": \"https://c.example/mcp\"}\n  }\n}\n",
    ),
    (
        ".config/opencode/opencode.jsonc",
        "{\n  \"mcp\": {\n    \"a\": {\"type\": \"local\", \"command\": [\"a\", \"s3cret\"]},\n    \"b\": {\"type\": \"local\", \"command\": [\"b\"]},\n    \"c\": {\"type\": \"remote\", \"url\": \"https://c.example/mcp\", \"headers\": {\"X-Key\": \"s3cret\"}}\n  }\n}\n",
    ),
    (
        ".cline/data/settings/cline_mcp_settings.json",
        "{\"mcpServers\": {\n \"a\": {\"transport\": {\"type\": \"stdio\", \"command\": \"a\", \"args\": [\"s3cret\"]}},\n \"b\": {\"command\": \"b\"},\n \"c\": {\"type\": \"streamableHttp\", \"url\": \"https://c.example/mcp\"}\n}}",
    ),
];

fn variants(text: &str) -> [Vec<u8>; 4] {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let wide = |order: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(order).collect();
    [
        text.into(),
        windows.clone().into(),
        wide(u16::to_le_bytes),
        wide(u16::to_be_bytes),
    ]
}

fn targets(home: &Home, file: &Path) -> Vec<String> {
    let listed = home.ok(&["--config", file.to_str().unwrap(), "servers", "--json"]);
    let listed: Vec<Value> = serde_json::from_str(&listed).unwrap();
    let mut targets: Vec<_> = listed
        .iter()
        .map(|it| {
            format!(
                "{} {}",
                it["name"].as_str().unwrap(),
                it["target"].as_str().unwrap()
            )
        })
        .collect();
    targets.sort();
    targets
}

#[test]
fn each_clients_file_comes_back_byte_for_byte_however_it_was_saved() {
    for (name, text) in FILES {
        for bytes in variants(text) {
            let home = Home::new();
            let file = home.save(name, &bytes);
            assert_eq!(
                (
                    home.run(&["install"]).0,
                    home.run(&["install", "--dry-run", "--yes"]).0
                ),
                (2, 0)
            );
            assert_eq!(fs::read(&file).unwrap(), bytes);

            assert!(
                home.ok(&["install", "--yes"])
                    .contains("c: left alone: it is a URL")
            );
            assert_eq!(
                targets(&home, &file),
                ["a standard-tool", "b standard-tool", "c https://c.example"]
            );
            let once = fs::read(&file).unwrap();
            assert_eq!(once[..2], bytes[..2]);
            assert!(home.ok(&["install", "--yes"]).contains("nothing to change"));
            home.ok(&["install", "--yes", "--to", "gemini"]);
            assert_eq!(
                fs::read(&file).unwrap().len(),
                once.len() - if bytes.contains(&0) { 8 } else { 4 }
            );
            home.ok(&["install", "--yes", "--server", "c"]);
            assert_eq!(targets(&home, &file)[2], "c standard-tool");

            home.ok(&["uninstall", "--yes"]);
            assert_eq!(
                String::from_utf8_lossy(&fs::read(&file).unwrap()),
                String::from_utf8_lossy(&bytes)
            );
        }
    }
}

#[test]
fn uninstall_keeps_later_edits_and_needs_no_backup_for_a_command() {
    for (name, text) in FILES {
        let home = Home::new();
        let file = home.save(name, text);
        home.ok(&["install", "--yes"]);
        let edit = |text: &str| text.replace("https://c.example", "https://moved.example");
        fs::write(&file, edit(&read(&file))).unwrap();
        home.ok(&["uninstall", "--yes"]);
        assert_eq!(read(&file), edit(text));

        let expected = targets(&home, &file);
        home.ok(&["install", "--yes"]);
        fs::remove_dir_all(home.path(".local/share/standard-tool")).unwrap();
        home.ok(&["uninstall", "--yes"]);
        assert_eq!(targets(&home, &file), expected);
        assert!(!read(&file).contains("serve\""));
    }
}

#[test]
fn comments_come_back_beside_an_edit_and_other_commands_see_through_the_wrapper() {
    let text = "[mcp_servers.u]\nurl = \"http://127.0.0.1:1/mcp\" # remote\nstartup_timeout_sec = 20\n\
                [mcp_servers.u.http_headers]\n# from Bob\nX = \"1\"\n\n[mcp_servers.s]\nurl = \"http://127.0.0.1:1/sse\"\n";
    let home = Home::new();
    let file = home.save(".codex/config.toml", text);
    let printed = home.ok(&["install", "--server", "u", "--server", "s", "--yes"]);
    assert!(
        printed.contains("s: left alone: it may use the old `sse`"),
        "{printed}"
    );
    let printed = home.ok(&[
        "--config",
        file.to_str().unwrap(),
        "--server",
        "u",
        "logout",
    ]);
    assert!(printed.contains("you were not signed in to u"), "{printed}");
    let listed = home.ok(&["--config", file.to_str().unwrap(), "servers", "--json"]);
    assert_eq!(
        serde_json::from_str::<Value>(&listed).unwrap()[0]["signedIn"],
        false
    );
    assert!(
        home.run(&["doctor", "--server", "u"])
            .1
            .contains("check its URL")
    );

    fs::write(&file, read(&file).replace("= 20", "= 30")).unwrap();
    home.ok(&["uninstall", "--yes"]);
    assert_eq!(read(&file), text.replace("= 20", "= 30"));
}

#[cfg(unix)]
#[test]
fn a_command_in_the_home_folder_still_starts() {
    let home = Home::new();
    std::os::unix::fs::symlink(BINARY, home.path("server")).unwrap();
    let tools = home.save("api.json", r#"{"openapi": "3.1.0", "servers": [{"url": "http://127.0.0.1:1"}], "paths": {"/": {"get": {"operationId": "ping"}}}}"#);
    let entry = json!({"command": "~/server", "args": ["--from", tools, "serve"]});
    let file = home.save(
        ".cursor/mcp.json",
        json!({"mcpServers": {"a": entry}}).to_string(),
    );
    home.ok(&["install", "--yes"]);
    assert!(read(&file).contains("--keep-names"));
    assert!(
        home.ok(&["--config", file.to_str().unwrap(), "list"])
            .contains("a_ping")
    );
    assert!(home.ok(&["doctor"]).contains("1 tool"));
}

#[test]
fn only_command_and_args_change_and_headers_stay_out_of_args() {
    let home = Home::new();
    let mut servers = json!({
        "a": {"command": "npx", "args": ["-y", "a"], "env": {"KEY": "s3cret"}, "trust": true},
        "c": {"type": "http", "url": "https://c.example/mcp", "headers": {"Authorization": "Bearer s3cret"}},
        "line": {"command": "npx -y s3cret"},
        "own": {"url": "https://own.example", "type": "http", "oauth": {"clientId": "theirs"}},
    });
    let file = home.save("any.json", format!("{:#}", json!({"mcpServers": servers})));
    let file_name = file.to_str().unwrap();
    assert!(
        home.ok(&["install", file_name, "--yes"])
            .contains("line: left alone: its `command` is a whole line")
    );
    assert!(
        home.ok(&[
            "install", file_name, "--yes", "--server", "c", "--server", "own"
        ])
        .contains("own: left alone")
    );
    assert_eq!(home.run(&["install", file_name, "--server", "d"]).0, 2);

    let original = servers.clone();
    let program = Path::new(BINARY).canonicalize().unwrap();
    servers["a"]["command"] = json!(program);
    servers["a"]["args"] = json!([
        "serve",
        "--to",
        "portable",
        "--keep-names",
        "--",
        "npx",
        "-y",
        "a"
    ]);
    servers["c"] = json!({
        "type": "stdio",
        "command": program,
        "args": ["serve", "--to", "portable", "--keep-names", "--mcp-url", "https://c.example/mcp", "--header-env", "Authorization=STANDARD_TOOL_HEADER_1"],
        "env": {"STANDARD_TOOL_HEADER_1": "Bearer s3cret"},
    });
    assert_eq!(read(&file).parse::<Value>().unwrap()["mcpServers"], servers);

    // A token that is changed while it is wrapped is the one that comes back.
    fs::write(
        &file,
        read(&file).replace("Bearer s3cret", "Bearer s3cret2"),
    )
    .unwrap();
    home.ok(&["uninstall", file_name, "--yes"]);
    let expected = original
        .to_string()
        .replace("Bearer s3cret", "Bearer s3cret2");
    assert_eq!(
        read(&file).parse::<Value>().unwrap()["mcpServers"],
        expected.parse::<Value>().unwrap()
    );
}

#[test]
fn an_entry_keeps_its_layout() {
    let home = Home::new();
    let ours = r#""serve", "--to", "portable", "--keep-names", "--""#;
    let cases = [
        (
            ".mcp.json",
            r#"{"mcpServers": {"a": {"command": "a", "args": ["x"]}, "b": {"command": "b"}}}"#,
            r#"{"mcpServers": {"a": {"command": "standard-tool", "args": [OURS, "a", "x"]}, "b": {"command": "standard-tool", "args": [OURS, "b"]}}}"#,
        ),
        (
            "opencode.json",
            r#"{"mcp": {"a": {"command": ["a", "x"]}}}"#,
            r#"{"mcp": {"a": {"command": ["standard-tool", OURS, "a", "x"]}}}"#,
        ),
        (
            ".codex/config.toml",
            "[mcp_servers.a]\ncommand = 'a' # why\nargs = ['x']\n",
            "[mcp_servers.a]\ncommand = \"standard-tool\" # why\nargs = [OURS, \"a\", 'x']\n",
        ),
    ];
    for (name, before, after) in cases {
        let file = home.save(&format!("project/{name}"), before);
        home.ok(&["install", name, "--yes"]);
        assert_eq!(read(&file), after.replace("OURS", ours));
    }
}

#[test]
fn a_projects_file_changes_only_when_named_and_gets_the_bare_name() {
    let home = Home::new();
    let text = r#"{"mcpServers": {"a": {"command": "a"}}}"#;
    let file = home.save("project/.mcp.json", text);
    assert!(
        home.ok(&["install", "--yes"])
            .contains("changes only when you name it")
    );
    assert_eq!(read(&file), text);
    home.ok(&["install", ".mcp.json", "--yes"]);
    assert!(read(&file).contains(r#""command": "standard-tool""#));
}

#[cfg(unix)]
#[test]
fn a_link_and_permissions_stay_and_the_backup_is_private() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let home = Home::new();
    let real = home.save("dotfiles/mcp.json", FILES[0].1);
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    fs::create_dir(home.path(".cursor")).unwrap();
    symlink(&real, home.path(FILES[0].0)).unwrap();
    home.ok(&["install", "--client", "cursor", "--yes"]);
    let mode = |file: &Path| file.metadata().unwrap().permissions().mode() & 0o777;
    assert!(home.path(FILES[0].0).is_symlink() && read(&real).contains("--keep-names"));
    let backup = home
        .path(".local/share/standard-tool/backups")
        .read_dir()
        .unwrap()
        .next()
        .unwrap();
    assert_eq!((mode(&real), mode(&backup.unwrap().path())), (0o640, 0o600));
}

#[test]
fn doctor_says_when_there_is_no_server() {
    let home = Home::new();
    home.save(".cursor/mcp.json", r#"{"mcpServers": {}}"#);
    assert!(home.ok(&["doctor"]).contains("list no servers"));
}
