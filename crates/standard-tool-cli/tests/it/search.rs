//! `search` and `export --defer`. tests/providers has `answer --defer`.

use serde_json::{Value, json};

use crate::{run, tool};

fn list() -> Value {
    let names = ["list_issues", "create_issue", "send_mail"];
    json!({"tools": names.map(|name| tool(name, json!({"type": "object"})))})
}

fn printed(args: &[&str]) -> Value {
    let (status, output, error) = run(&list(), args);
    assert_eq!(status, 0, "{error}");
    serde_json::from_str(&output).unwrap()
}

fn column(entries: &Value, key: &str) -> Value {
    let entries = entries.as_array().unwrap().iter();
    entries.map(|entry| entry[key].clone()).collect()
}

#[test]
fn search_lists_the_best_of_the_selected_tools() {
    let names = |args: &[&str]| {
        column(
            &printed(&[&["search", "--json"], args].concat())["tools"],
            "name",
        )
    };
    assert_eq!(
        names(&["open an issue"]),
        json!(["create_issue", "list_issues"])
    );
    assert_eq!(
        names(&["open", "issue", "--limit", "1"]),
        json!(["create_issue"])
    );
    assert_eq!(
        names(&["issue", "--exclude", "list_*"]),
        json!(["create_issue"])
    );
    assert_eq!(names(&["weather"]), json!([]));
    assert_eq!(
        run(&list(), &["search", "mail"]).1,
        "send_mail()\n    Café.\n"
    );
}

#[test]
fn export_defers_all_but_the_kept_tools() {
    let exported = printed(&["export", "--to", "anthropic", "--defer", "--keep", "send_*"]);
    assert_eq!(
        column(&exported, "defer_loading"),
        json!([true, true, null, null])
    );
}

#[test]
fn bad_usage_says_what_to_do() {
    let long = "a".repeat(4_097);
    for (args, message) in [
        (&["search", &long][..], "4096 characters"),
        (&["search", "a", "--limit", "0"], "--limit"),
        (
            &["export", "--to", "gemini", "--defer"],
            "searchable_except",
        ),
        (&["export", "--to", "anthropic", "--keep", "a"], "--defer"),
        (
            &["export", "--to", "anthropic", "--defer", "--keep", "a"],
            "matches no tool",
        ),
    ] {
        let (status, _, error) = run(&list(), args);
        assert!(status == 2 && error.contains(message), "{error}");
    }
}
