//! An addon whose tools misbehave in every way that the bridge has to survive. The JavaScript suite loads it.
#![allow(clippy::panic, missing_docs)]

use std::{
    sync::{
        Condvar, Mutex, OnceLock, PoisonError,
        atomic::{AtomicU32, Ordering::SeqCst},
    },
    time::Duration,
};

use serde_json::{Value, json};
use standard_tool::{
    Attachment, BoxError, BoxFuture, Context, ConversionError, Error, ErrorKind, Issue, Json,
    Media, Progress, RawSchema, StandardJsonSchema, StandardSchema, Target, Tool, ToolSet, tool,
    tool_set,
};
use standard_tool_node::JsContext;

standard_tool_node::export!(tools(), context = context);

struct User(String);

fn context(js: &JsContext) -> Result<Context, Error> {
    match js.get::<String>("user")? {
        Some(user) if user == "banned" => Err(Error::new(
            ErrorKind::Denied,
            "this user may not call tools",
        )),
        Some(user) if user == "panic" => panic!("secret in the hook"),
        Some(user) => Ok(Context::new().with(User(user))),
        None => Ok(Context::new()),
    }
}

fn tools() -> Result<ToolSet, BoxError> {
    match std::env::var("FIXTURE_LOAD").as_deref() {
        Ok("error") => return Err("no database".into()),
        Ok("panic") => panic!("no configuration"),
        _ => {}
    }
    let double = Tool::builder("double", "Doubles a number that is written as text.")
        .input_schema(NumberAsText)
        .handler(|input: Value, _| async move { Ok(input["n"].as_i64().map(|n| n * 2)) });
    let bad_output = Tool::builder("bad_output", "Breaks its own output schema.")
        .output_schema(RawSchema::new(
            json!({"type": "object", "properties": {"total": {"type": "integer"}}}),
        )?)
        .handler(|_: Value, _| async { Ok(json!({"total": "many"})) });
    let count = Tool::builder("count", "Reports progress, and keeps its context for ever.")
        .handler(|_: Value, context: Context| async move {
            static KEPT: OnceLock<Context> = OnceLock::new();
            for done in [1.0, 2.0] {
                context.report_progress(Progress::new(done).with_total(2.0));
            }
            KEPT.get_or_init(|| context);
            Ok("counted")
        });
    let layered = whoami_tool()
        .renamed("layered")
        .around(|mut call, next| async move {
            let user = format!("the caller of {}", call.id().unwrap_or("no id"));
            call.context_mut().insert(User(user));
            next.run(call).await
        });
    Ok(tool_set![
        whoami_tool(),
        numbers_tool(),
        crash_tool(),
        hang_tool(),
        hanging_tool(),
        meet_tool(),
        picture_tool(),
        double,
        bad_output,
        count,
        layered
    ]?)
}

/// Names the caller.
#[tool(title = "Who am I", meta(read_only))]
fn whoami(#[context] user: Option<&User>) -> Option<String> {
    user.map(|user| user.0.clone())
}

/// Gives back its numbers, and how Rust prints the first.
#[tool]
fn numbers(unsigned: Option<u64>, signed: Option<Vec<i64>>, float: Option<f64>) -> Value {
    json!({"unsigned": unsigned, "signed": signed, "float": float, "printed": unsigned.map(|n| n.to_string())})
}

/// Panics.
#[tool]
fn crash() -> String {
    panic!("secret in the handler")
}

static HANGING: AtomicU32 = AtomicU32::new(0);

/// Never ends.
#[tool]
async fn hang() {
    struct Counted;
    impl Drop for Counted {
        fn drop(&mut self) {
            HANGING.fetch_sub(1, SeqCst);
        }
    }
    HANGING.fetch_add(1, SeqCst);
    let _counted = Counted;
    std::future::pending().await
}

/// How many calls of `hang` are running.
#[tool]
fn hanging() -> u32 {
    HANGING.load(SeqCst)
}

/// Blocks its thread until this many calls are blocked here, and says whether they came.
#[tool]
fn meet(calls: u32) -> bool {
    static ARRIVED: (Mutex<u32>, Condvar) = (Mutex::new(0), Condvar::new());
    let mut arrived = ARRIVED.0.lock().unwrap_or_else(PoisonError::into_inner);
    *arrived += 1;
    ARRIVED.1.notify_all();
    let waited = ARRIVED
        .1
        .wait_timeout_while(arrived, Duration::from_secs(20), |arrived| *arrived < calls);
    waited.is_ok_and(|(_, wait)| !wait.timed_out())
}

/// Gives an image beside its value.
#[tool]
fn picture() -> Media<Value> {
    Media::new(json!({"width": 1})).with(Attachment::image(*b"PNG", "image/png"))
}

/// Reads `{"n": "21"}` and gives `{"n": 21}`, after a wait.
struct NumberAsText;

impl StandardSchema for NumberAsText {
    fn vendor(&self) -> &str {
        "fixture"
    }

    fn validate(&self, value: Json) -> BoxFuture<'_, Result<Json, Error>> {
        Box::pin(async move {
            tokio::time::sleep(Duration::from_millis(50)).await;
            match value.into_value()?["n"].as_str().map(str::parse::<i64>) {
                Some(Ok(n)) => Ok(json!({"n": n}).into()),
                _ => Err(Error::invalid_input([
                    Issue::new("must be digits").with_path(["n"])
                ])),
            }
        })
    }
}

impl StandardJsonSchema for NumberAsText {
    fn input(&self, _: &Target) -> Result<Value, ConversionError> {
        Ok(json!({"type": "object", "properties": {"n": {"type": "string"}}, "required": ["n"]}))
    }

    fn output(&self, _: &Target) -> Result<Value, ConversionError> {
        Ok(json!({"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}))
    }
}
