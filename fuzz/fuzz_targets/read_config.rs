//! Any text gives an error or entries, and no entry shows a path. Nothing is started or contacted.
//!
//! ```sh
//! mkdir -p fuzz/corpus/read_config
//! cargo +nightly fuzz run --sanitizer none read_config fuzz/corpus/read_config fuzz/seeds/read_config
//! ```
#![no_main]

use standard_tool_config::{
    Config,
    install::{Edit, Wrapper},
};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(config) = Config::from_text(text) else {
        return;
    };
    // The edit is only planned, in which it reads its own text again.
    let file = std::env::temp_dir().join(format!("read_config-{}", std::process::id()));
    std::fs::write(&file, text).unwrap();
    let named = config.servers().iter().map(|entry| entry.name());
    _ = Edit::install(
        &file,
        &named.fold(Wrapper::new("standard-tool"), Wrapper::server),
    );
    for entry in config.servers() {
        let target = entry.target().unwrap_or_default();
        let bare = target.split_once("://").map_or(target, |(_, host)| host);
        assert!(!bare.contains(['/', '\\']), "{target}");
        match entry.problem() {
            Some(problem) => assert_eq!(problem.server(), Some(entry.name())),
            None => assert!(entry.transport().is_some()),
        }
    }
});
