//! `--pin`, `--closed`, `--prefix`, `--output-limit` and `call --raw`.

use std::process::ExitCode;

use serde_json::json;
use standard_tool_commands::{Commands, Flag};

use crate::{ids, json_of, orders};

#[test]
fn a_pin_is_read_by_its_field_and_holds_whatever_is_sent() {
    let line =
        r#"--pin limit=9 call search_orders --pin limit=2 --pin status:="shipped" --input -"#;
    assert_eq!(ids(line, r#"{"limit": 50}"#), [1007, 1004]);
    assert_eq!(json_of("call get_order --pin id=1003", "")["id"], 1003);

    let (_, listed, _) = orders("list --json --pin id=1003 --only *_order", "");
    let listed: serde_json::Value = serde_json::from_str(&listed).unwrap();
    assert_eq!(listed["tools"][0]["inputSchema"]["properties"], json!({}));
}

#[test]
fn a_bad_pin_or_limit_is_bad_usage_that_repeats_no_value() {
    for (flags, expected) in [
        ("--pin limt=hunter2", "did you mean `limit`?"),
        ("--pin limit=hunter2", "must be an integer"),
        ("--pin limit:=hunter2", "is not JSON"),
        ("--pin hunter2", "write name=value"),
        ("--pin limit=${NO_SUCH_VARIABLE}", "is not set"),
        ("--output-limit 0", "above zero"),
    ] {
        let (status, _, error) = orders(&format!("list {flags}"), "");
        assert_eq!(status, 2);
        assert!(
            error.contains(expected) && !error.contains("hunter2"),
            "{error}"
        );
    }
    assert_eq!(orders("list --pin limit=many --exclude search*", "").0, 0);
}

#[test]
fn tools_are_selected_by_their_own_names_and_called_by_the_prefixed_ones() {
    let flags = "--prefix shop_ --only get_order";
    let listed = json_of(&format!("{flags} list --json"), "");
    assert_eq!(listed["tools"][0]["name"], "shop_get_order");
    assert_eq!(
        orders(&format!("{flags} call shop_get_order id=1003"), "").0,
        0
    );
    assert_eq!(orders(&format!("{flags} call get_order id=1003"), "").0, 2);
}

#[test]
fn a_cut_result_is_a_string_that_raw_prints_as_it_is() {
    let line = "call search_orders --output-limit 300";
    let cut = json_of(line, "");
    let cut = cut.as_str().unwrap();
    assert!(cut.len() <= 300 && cut.starts_with(r#"[{"id":"#));
    assert_eq!(orders(&format!("{line} --raw"), "").1, format!("{cut}\n"));
    assert_eq!(json_of("call get_order id=1003 --raw", "")["id"], 1003);
}

#[test]
fn a_flag_of_the_program_keeps_its_name() {
    let names = [
        "pin",
        "prefix",
        "tool-prefix",
        "closed",
        "output-limit",
        "raw",
    ];
    let mut commands = Commands::new("orders");
    for name in names {
        commands = commands.flag(Flag::option(name, "TEXT", "The program's own"));
    }
    let own = names.map(|name| format!("--{name}=own")).join(" ");
    let line =
        format!("call a_get_order {own} --tool-tool-prefix a_ --tool-pin id=1003 --tool-raw");
    let status = commands.args(line.split(' ')).run_with(|flags| async move {
        assert!(names.iter().all(|name| flags.get(name) == Some("own")));
        Ok(orders::tools()?)
    });
    assert_eq!(status, ExitCode::SUCCESS);
}
