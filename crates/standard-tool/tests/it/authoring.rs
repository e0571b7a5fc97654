use std::sync::{Arc, Mutex};

use futures_executor::block_on;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use standard_tool::{
    Attachment, BoxError, Context, ErrorKind, Media, Progress, Rejection, StandardTool, Tool, tool,
    tools,
};

use crate::{issues, run};

struct Locale(&'static str);

/// Greets people.
///
///     indented
#[tool(name = "hello", title = "Greeting", meta(read_only, open_world = false, team = "front", "x/y" = 3))]
async fn greet(
    /// Whom to greet.
    #[serde(rename = "who")]
    names: &[String],
    r#type: Option<&str>,
    #[serde(default)] mut input: u8,
    #[context] locale: &Locale,
    #[context] shout: Option<&bool>,
) -> String {
    input += 1;
    format!(
        "{} {} {type:?} {input} {shout:?}",
        locale.0,
        names.join("+")
    )
}

#[test]
fn a_function_describes_itself() {
    let tool = greet_tool();
    let definition = tool.definition();
    assert_eq!(
        (definition.name(), definition.title()),
        ("hello", Some("Greeting"))
    );
    assert_eq!(definition.description(), "Greets people.\n\n    indented");
    assert_eq!(
        json!(definition.meta().as_map()),
        json!({"readOnly": true, "openWorld": false, "team": "front", "x/y": 3})
    );
    let expected = json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "type": "object",
        "properties": {
            "who": {"description": "Whom to greet.", "type": "array", "items": {"type": "string"}},
            "type": {"type": ["string", "null"], "default": null},
            "input": {"type": "integer", "format": "uint8", "minimum": 0, "maximum": 255, "default": 0},
        },
        "required": ["who"],
        "additionalProperties": false,
    });
    assert_eq!(tool.input_json_schema().unwrap().unwrap(), expected);
    assert_eq!(
        tool.output_json_schema().unwrap().unwrap()["type"],
        "string"
    );
}

#[test]
fn the_context_reaches_the_handler_and_a_missing_value_is_named() {
    let input = || json!({"who": ["a", "b"], "type": "t"}).into();
    let output =
        block_on(greet_tool().execute(input(), Context::new().with(Locale("salut")).with(true)));
    assert_eq!(
        output.unwrap().into_value(),
        r#"salut a+b Some("t") 1 Some(true)"#
    );
    let error = block_on(greet_tool().execute(input(), Context::new())).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Internal);
    assert!(error.to_string().contains("Locale"), "{error}");
    assert_eq!(
        block_on(greet(&[], None, 0, &Locale("hi"), None)),
        "hi  None 1 None",
        "it is still a function"
    );
}

#[test]
fn a_blocking_call_never_waits_for_another_to_end() {
    // More than a common pool's 500 threads.
    const CALLS: usize = 520;
    static STARTED: Mutex<usize> = Mutex::new(0);
    static ALL_STARTED: std::sync::Condvar = std::sync::Condvar::new();

    /// Tells whether it saw every other call start.
    #[tool(blocking)]
    fn meet() -> bool {
        let mut started = STARTED.lock().unwrap();
        *started += 1;
        if *started == CALLS {
            ALL_STARTED.notify_all();
        }
        // The deadline only turns a hang into a failure.
        let deadline = std::time::Duration::from_secs(60);
        let waiting = ALL_STARTED.wait_timeout_while(started, deadline, |count| *count < CALLS);
        !waiting.unwrap().1.timed_out()
    }
    let tool = meet_tool();
    let calls = (0..CALLS).map(|_| tool.execute(json!({}).into(), Context::new()));
    for result in block_on(futures_util::future::join_all(calls)) {
        assert_eq!(result.unwrap().into_value(), true);
    }
}

#[test]
fn progress_reaches_the_listener() {
    /// Works.
    #[tool(blocking)]
    fn work(#[context] context: &Context) {
        context.report_progress(Progress::new(1.0).with_total(2.0));
    }
    let heard = Arc::new(Mutex::new(Vec::new()));
    let sink = heard.clone();
    let context = Context::new().on_progress(move |progress| sink.lock().unwrap().push(progress));
    assert_eq!(
        block_on(work_tool().execute(json!({}).into(), context))
            .unwrap()
            .into_value(),
        Value::Null
    );
    assert_eq!(*heard.lock().unwrap(), [Progress::new(1.0).with_total(2.0)]);
    assert!(work_tool().definition().output_schema().is_none());
    assert_eq!(issues(&work_tool(), r#"{"x": 1}"#), ["x: unknown field"]);
}

#[derive(Debug, thiserror::Error)]
enum ShopError {
    #[error(transparent)]
    Rejected(#[from] Rejection),
    #[error("sold out")]
    SoldOut,
}

#[test]
fn an_error_is_a_failure_unless_it_holds_a_rejection() {
    /// Fails in the way asked.
    #[tool]
    fn fail(way: u8) -> anyhow::Result<()> {
        Err(match way {
            0 => ShopError::SoldOut.into(),
            1 => ShopError::from(Rejection::denied("not yours")).into(),
            2 => Rejection::invalid_input("too odd")
                .with_path(["way"])
                .into(),
            _ => anyhow::Error::from(Rejection::denied("no")).context("while buying"),
        })
    }
    let outcome = |way: u8| {
        run(&fail_tool(), &json!({"way": way}).to_string()).map_err(|e| (e.kind(), e.to_string()))
    };
    assert_eq!(outcome(0), Err((ErrorKind::Failed, "sold out".into())));
    assert_eq!(outcome(1), Err((ErrorKind::Denied, "not yours".into())));
    assert_eq!(
        outcome(2),
        Err((
            ErrorKind::InvalidInput,
            "input validation failed: way: too odd".into()
        ))
    );
    assert_eq!(outcome(3), Err((ErrorKind::Denied, "no".into())));

    /// Calls another tool badly.
    #[tool]
    async fn outer(input: Value) -> Result<Value, BoxError> {
        Ok(fail_tool().call(input, Context::new()).await?)
    }
    for input in [r#"{"input": {"way": 2}}"#, r#"{"input": {"way": "x"}}"#] {
        assert_eq!(
            run(&outer_tool(), input).unwrap_err().kind(),
            ErrorKind::Failed,
            "the outer caller is not to blame"
        );
    }
}

#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
struct Query {
    #[schemars(range(max = 9))]
    step: u32,
}

struct Counter<T> {
    total: Mutex<u32>,
    secret: T,
}

#[tools]
impl<T: AsRef<str> + Send + Sync + 'static> Counter<T> {
    /// Adds.
    #[tool]
    async fn add(&self, #[input] Query { step }: Query) -> Result<u32, String> {
        let mut total = self.total.lock().map_err(|_| "poisoned")?;
        *total += step;
        Ok(*total + self.secret_length())
    }

    #[tool(description = "Draws.", blocking)]
    fn draw() -> Media<Query> {
        Media::new(Query { step: 1 })
            .with(Attachment::image([1, 2], "image/png"))
            .with_text("a chart")
    }

    /// Is not compiled.
    #[cfg(any())]
    #[tool]
    fn absent(&self) {}

    fn secret_length(&self) -> u32 {
        self.secret.as_ref().len() as u32
    }
}

#[test]
fn methods_share_their_state_and_keep_their_order() {
    let tools = Arc::new(Counter {
        total: Mutex::new(0),
        secret: "key",
    })
    .tools()
    .unwrap();
    assert_eq!(
        tools.iter().map(Tool::name).collect::<Vec<_>>(),
        ["add", "draw"]
    );
    let call =
        |name, input: Value| block_on(tools.execute(name, input.into(), Context::new())).unwrap();
    assert_eq!(call("add", json!({"step": 2})).into_value(), 5);
    assert_eq!(call("add", json!({"step": 2})).into_value(), 7);
    let drawn = call("draw", json!({}));
    assert_eq!(
        (drawn.text(), drawn.media()[0].bytes()),
        (Some("a chart"), &[1, 2][..])
    );
    assert_eq!(drawn.into_value(), json!({"step": 1}));
}

#[test]
fn a_typed_call_is_validated_too() {
    let offset = Arc::new(1);
    let tool = Tool::builder("next", "Adds one.").handler(|query: Query, _: Context| async move {
        Ok(Query {
            step: query.step + *offset,
        })
    });
    let call =
        |step| block_on(tool.call(Query { step }, Context::new())).map_err(|error| error.kind());
    assert_eq!(call(1), Ok(Query { step: 2 }));
    assert_eq!(call(10), Err(ErrorKind::InvalidInput));
    assert_eq!(call(9), Err(ErrorKind::InvalidOutput));
}

#[test]
fn a_context_shows_its_types_and_not_its_values() {
    let shown = format!("{:?}", Context::new().with(String::from("hunter2")));
    assert!(
        shown.contains("String") && !shown.contains("hunter2"),
        "{shown}"
    );
}
