//! Each step is a process of its own.
#![allow(clippy::unwrap_used)]

use std::{
    fs::{self, File},
    path::Path,
    process::{Command, Output},
};

use serde_json::{Value, json};

fn approval(command: &str, folder: &Path) -> Output {
    Command::new(env!("CARGO_BIN_EXE_approval"))
        .args([command, "turn.json"])
        .current_dir(folder)
        .stdin(File::open(folder.join("reply.json")).unwrap())
        .output()
        .unwrap()
}

#[test]
fn a_saved_reply_is_decided_later_and_run_once_by_a_new_process() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let call =
        |id, name, input| json!({"type": "tool_use", "id": id, "name": name, "input": input});
    let reply = json!({"role": "assistant", "stop_reason": "tool_use", "content": [
        call("read", "get_order", json!({"id": 1003})),
        call("edited", "cancel_order", json!({"id": 1003, "reason": "oops"})),
        call("left", "cancel_order", json!({"id": 1003})),
        call("spoilt", "cancel_order", json!({"id": 1003})),
        call("wrong", "cancel_order", json!({})),
    ]});
    fs::write(folder.join("reply.json"), reply.to_string()).unwrap();
    assert!(approval("hold", folder).status.success());

    let file = folder.join("turn.json");
    let mut held: Value = fs::read_to_string(&file).unwrap().parse().unwrap();
    held["decisions"][1]["approved"] = true.into();
    held["decisions"][1]["arguments"]["reason"] = "Ordered twice".into();
    held["decisions"][3]["approved"] = true.into();
    held["decisions"][3]["arguments"]["id"] = "soon".into();
    fs::write(&file, held.to_string()).unwrap();

    let messages: Value = serde_json::from_slice(&approval("run", folder).stdout).unwrap();
    assert_eq!(messages[0]["content"], reply["content"]);
    let expected = [
        "pending",
        "Ordered twice",
        "the user did not approve it",
        "id: must be an integer",
        "id: is required",
    ];
    for (index, words) in expected.into_iter().enumerate() {
        let result = messages[1]["content"][index]["content"].as_str().unwrap();
        assert!(result.contains(words), "{result}");
    }
    let again = approval("run", folder);
    assert!(!again.status.success() && again.stdout.is_empty());
}
