use std::fs;

use standard_tool_config::install::{Edit, Wrapper};

#[test]
fn a_file_that_changed_since_it_was_read_is_not_written() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("servers.json");
    fs::write(&file, r#"{"mcpServers": {"a": {"command": "a"}}}"#).unwrap();
    let edit = Edit::install(&file, &Wrapper::new("/bin/standard-tool")).unwrap();
    let later = r#"{"mcpServers": {"a": {"command": "b"}}}"#;
    fs::write(&file, later).unwrap();
    assert!(
        edit.save()
            .unwrap_err()
            .to_string()
            .contains("has changed since it was read")
    );
    assert_eq!(fs::read_to_string(&file).unwrap(), later);
}
