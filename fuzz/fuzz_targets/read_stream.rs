//! Any bytes give an error or a reply that can be read, and the same wherever they are cut.
//!
//! ```sh
//! mkdir -p fuzz/corpus/read_stream
//! cargo +nightly fuzz run --sanitizer none read_stream fuzz/corpus/read_stream fuzz/seeds/read_stream
//! ```
#![no_main]

use std::sync::LazyLock;

use serde_json::Value;
use standard_tool::{Tool, tool_set};
use standard_tool_providers::{Bound, Provider, ResponseError};

static PROVIDERS: LazyLock<Vec<Bound>> = LazyLock::new(|| {
    let tool = Tool::builder("f", "f").handler(|_: Value, _| async { Ok(()) });
    let tools = tool_set![tool].unwrap();
    Provider::all()
        .map(|provider| provider.bind(&tools).unwrap())
        .collect()
});

fn read(bound: &Bound, body: &[u8], piece: usize) -> Result<Value, ResponseError> {
    let mut stream = bound.stream();
    for bytes in body.chunks(piece) {
        stream.feed(bytes)?;
    }
    stream.finish()
}

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    for bound in PROVIDERS.iter() {
        let whole = read(bound, body, usize::MAX).ok();
        let cut = read(bound, body, 1 + body.len() % 13).ok();
        assert_eq!(whole, cut, "{bound:?}");
        let Some(reply) = whole else {
            continue;
        };
        let _ = (bound.ending(&reply), bound.replay(&reply));
        let calls = bound.calls(&reply).unwrap_or_default();
        bound.results(calls.into_iter().map(|call| call.deny("no")));
    }
});
