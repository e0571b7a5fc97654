use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use futures_executor::block_on;
use serde_json::json;
use standard_tool::{Context, Error, ErrorKind, StandardTool, Tool};

use crate::run;

fn halve() -> Tool<u8, u8> {
    Tool::builder("halve", "Halves.").handler(|n: u8, _: Context| async move {
        assert_ne!(n, 0, "secret");
        if n % 2 == 1 {
            Err("odd".into())
        } else {
            Ok(n / 2)
        }
    })
}

#[test]
fn any_failure_becomes_an_error_object() {
    let tool = halve().with_formatted_output();
    assert_eq!(run(&tool, "4").unwrap(), 2);
    assert_eq!(run(&tool, "3").unwrap(), json!({"error": "odd"}));
    assert_eq!(
        run(&tool, "0").unwrap(),
        json!({"error": "the tool failed with an internal error"})
    );
    assert_eq!(
        run(&tool, "300").unwrap(),
        json!({"error": "input validation failed: must be at most 255, got 300"})
    );
    assert!(
        tool.definition().output_schema().is_none() && tool.definition().input_schema().is_some()
    );
}

#[test]
fn a_formatter_runs_once_and_its_error_passes_through() {
    let runs = Arc::new(AtomicUsize::new(0));
    let counter = runs.clone();
    let tool = halve().with_formatter(|result| async move {
        counter.fetch_add(1, Ordering::SeqCst);
        match result {
            Ok(1) => Err(Error::new(ErrorKind::Unavailable, "no ones").into()),
            Ok(half) => Ok(format!("{half}!")),
            Err(error) => Ok(format!("sorry: {error}")),
        }
    });
    let call = |n| {
        block_on(tool.call(n, Context::new())).map_err(|error| (error.kind(), error.to_string()))
    };
    assert_eq!(call(4), Ok("2!".into()));
    assert_eq!(call(3), Ok("sorry: odd".into()));
    assert_eq!(call(2), Err((ErrorKind::Unavailable, "no ones".into())));
    assert_eq!(runs.load(Ordering::SeqCst), 3);
}
