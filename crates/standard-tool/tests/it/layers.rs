//! `around`, and the call's id. `tests/layers` has tower, tracing and the consumers.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use futures_executor::block_on;
use serde_json::{Value, json};
use standard_tool::{
    BoxError, BoxFuture, CallId, Context, Definition, Error, ErrorKind, Json, Output, StandardTool,
    Tool, tool, tool_set,
};

use crate::run;

type Log = Arc<Mutex<Vec<String>>>;

struct User(&'static str);

/// Repeats a word.
#[tool(meta(read_only))]
fn repeat(word: &str, #[schemars(range(max = 5))] times: usize) -> String {
    assert!(word != "boom", "a secret");
    word.repeat(times)
}

/// Names the caller.
#[tool]
fn whoami(#[context] user: &User) -> String {
    user.0.to_owned()
}

/// Names the call.
#[tool]
fn which(#[context] id: Option<&CallId>) -> Option<String> {
    id.map(CallId::to_string)
}

/// Gives back its input as it came, with no schema to look at it.
fn echo() -> Tool {
    Tool::from_definition(Definition::new("echo", ""), |input, _| async {
        Ok(Output::new(Value::from(input.into_text())))
    })
}

fn logged(tool: &Tool, label: &'static str, log: &Log) -> Tool {
    let log = log.clone();
    tool.around(move |call, next| async move {
        let (name, id) = (call.definition().name(), call.id().unwrap_or("-"));
        log.lock().unwrap().push(format!("{label} {name} {id}"));
        let result = next.run(call).await;
        let outcome = result.as_ref().map_or_else(|e| e.kind().as_str(), |_| "ok");
        log.lock().unwrap().push(format!("{label} {outcome}"));
        result
    })
}

fn with_id(tool: &impl StandardTool, id: &str) -> Value {
    let context = Context::new().with(CallId::new(id));
    block_on(tool.execute(json!({}).into(), context))
        .unwrap()
        .into_value()
}

#[test]
fn the_last_layer_is_outermost_and_each_sees_the_tool_as_it_was() {
    let log = Log::default();
    let tool = logged(&which_tool(), "inner", &log).renamed("new");
    assert_eq!(with_id(&logged(&tool, "outer", &log), "c1"), "c1");
    let expected = ["outer new c1", "inner which c1", "inner ok", "outer ok"];
    assert_eq!(*log.lock().unwrap(), expected);
}

#[test]
fn a_callers_words_in_an_issue_do_not_replace_the_warning_of_an_attempt() {
    let refusing = echo().around(|call, next| async move {
        next.run(call).await?;
        let issue = standard_tool::Issue::new("got \"can't have taken effect\"");
        Err(Error::invalid_input([issue]))
    });
    let message = run(&refusing, "{}").unwrap_err().to_string();
    assert!(
        message.ends_with("; an earlier attempt may have taken effect"),
        "{message}"
    );
}

#[test]
fn changed_arguments_are_validated_and_held_to_the_limits() {
    let setting = |field: &'static str, value: Value| {
        repeat_tool().around(move |mut call, next| async move {
            call.arguments_mut()[field] = value;
            next.run(call).await
        })
    };
    let sent = r#"{"word": "ab", "times": 9}"#;
    assert_eq!(run(&setting("times", json!(2)), sent).unwrap(), "abab");
    assert_eq!(
        run(&setting("times", json!(6)), sent)
            .unwrap_err()
            .to_string(),
        "input validation failed: times: must be at most 5, got 6"
    );
    let large = setting("word", json!("a".repeat(200))).input_limit(100);
    assert!(
        run(&large, sent)
            .unwrap_err()
            .to_string()
            .contains("limit of 100 bytes")
    );
}

#[test]
fn a_layer_changes_the_context_and_the_result() {
    let tool = whoami_tool().around(|mut call, next| async move {
        call.context_mut().insert(User("ada"));
        let name = next.run(call).await?.into_value();
        Ok(Output::new(json!(name.as_str().map(str::to_uppercase))))
    });
    assert_eq!(run(&tool, "{}").unwrap(), "ADA");

    let anonymous = whoami_tool().around(|mut call, next| {
        call.context_mut().remove::<User>();
        next.run(call)
    });
    let context = Context::new().with(User("ada"));
    let refused = block_on(anonymous.call(json!({}), context.clone()));
    assert_eq!(refused.unwrap_err().kind(), ErrorKind::Internal);
    assert!(context.get::<User>().is_some());
}

#[test]
fn a_layer_answers_by_itself_or_runs_the_call_again() {
    let log = Log::default();
    let tool = logged(&repeat_tool(), "ran", &log);
    let cached = tool.around(|_, _| async { Ok(Output::new(json!("cached"))) });
    assert_eq!(run(&cached, "{}").unwrap(), "cached");
    assert!(log.lock().unwrap().is_empty());

    let again = tool.around(|call, next| async move {
        let mut first = call.clone();
        first.arguments_mut()["word"] = "boom".into();
        assert!(next.run(first).await.is_err());
        next.run(call).await
    });
    let result = block_on(again.call(json!({"word": "a", "times": 2}), Context::new()));
    assert_eq!(result.unwrap(), "aa");
    let expected = ["ran repeat -", "ran internal", "ran repeat -", "ran ok"];
    assert_eq!(*log.lock().unwrap(), expected);
}

#[test]
fn a_layers_panic_is_an_internal_error() {
    let tool = echo().around(|call, next| {
        assert!(call.id().is_some(), "a secret");
        next.run(call)
    });
    let error = run(&tool, "{}").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Internal);
    assert!(!error.to_string().contains("secret"));
}

#[test]
fn reading_the_arguments_leaves_them_as_they_were_sent() {
    let tool = echo().around(|call, next| {
        assert!(call.arguments().is_object());
        assert!(!format!("{call:?}").contains("3402"));
        next.run(call)
    });
    let call = |text| block_on(tool.execute(Json::from_text(text), Context::new())).unwrap();
    let text = r#"{"a":1.10,"z":340282366920938463463374607431768211455}"#;
    assert_eq!(call(text).into_value(), text);
    assert_eq!(call(" ").into_value(), "{}");
}

#[test]
fn arguments_that_a_layer_could_not_read_never_run() {
    let reading = echo().around(|call, next| {
        assert!(call.clone().arguments().is_null());
        next.run(call)
    });
    let changing = echo().around(|mut call, next| {
        call.arguments_mut()["dry_run"] = true.into();
        next.run(call)
    });
    for text in [r#"{"force": true, "n": 1e999}"#, r#"{"force": tr"#] {
        for tool in [&reading, &changing] {
            let error = run(tool, text).unwrap_err();
            assert!(error.to_string().contains("not valid JSON"), "{error}");
        }
    }
}

#[test]
fn a_layer_travels_with_its_tool_and_no_unknown_name_reaches_it() {
    let log = Log::default();
    let seen = log.clone();
    let layered = tool_set![which_tool(), repeat_tool()]
        .unwrap()
        .around(move |call, next| {
            seen.lock()
                .unwrap()
                .push(call.definition().name().to_owned());
            next.run(call)
        });
    let kept = layered.filter(|tool| tool.name() == "which").prefixed("a_");
    let tools = tool_set![echo()].unwrap().merge(&kept).unwrap();
    for name in ["echo", "a_which", "a_repeat"] {
        let result = block_on(tools.execute(name, json!({}).into(), Context::new()));
        assert_eq!(result.is_ok(), name != "a_repeat");
    }
    with_id(layered.get("which").unwrap(), "c1");
    assert_eq!(*log.lock().unwrap(), ["which", "which"]);
}

#[test]
fn a_layer_keeps_a_tools_types() {
    let half = Tool::builder("half", "")
        .handler(|n: u8, _| async move { Ok(n / 2) })
        .around(|call, next| next.run(call));
    assert_eq!(block_on(half.call(8, Context::new())).unwrap(), 4_u8);
}

struct ByHand(Definition, Tool);

impl StandardTool for ByHand {
    fn definition(&self) -> &Definition {
        &self.0
    }

    fn execute(&self, input: Json, context: Context) -> BoxFuture<'_, Result<Output, Error>> {
        self.1.execute(input, context)
    }
}

/// Tools of this name that call `which`, in the two forms that wrappers are written in.
fn calling_which(name: &str) -> [Tool; 2] {
    let definition = Definition::new(name, "");
    [
        Tool::new(ByHand(definition.clone(), which_tool())),
        Tool::from_definition(definition, |input, context| async {
            which_tool().execute(input, context).await
        }),
    ]
}

#[test]
fn the_id_passes_through_wrappers() {
    let formatted = Tool::new(which_tool().renamed("a").with_formatted_output());
    for tool in calling_which("which").into_iter().chain([formatted]) {
        let tool = tool.around(|call, next| next.run(call));
        let tool = tool.renamed("b").timeout(Duration::from_secs(60));
        assert_eq!(with_id(&tool, "c1"), "c1");
    }
}

#[test]
fn a_call_that_a_tool_or_a_layer_makes_has_no_id() {
    // Even under the same name, as in recursion.
    let handler = Tool::builder("which", "").handler(|input: Value, context| async move {
        Ok::<_, BoxError>(which_tool().call(input, context).await?)
    });
    let layer = which_tool().around(|call, _| async move {
        which_tool()
            .execute(json!({}).into(), call.context().clone())
            .await
    });
    for tool in calling_which("outer").into_iter().chain([handler, layer]) {
        assert_eq!(with_id(&tool, "c1"), Value::Null);
    }
}

#[test]
fn a_handler_can_give_its_own_calls_an_id_even_an_equal_one() {
    let outer = Tool::builder("outer", "").handler(|input: Value, context: Context| async move {
        let context = context.with(CallId::new("c1"));
        Ok::<_, BoxError>(which_tool().call(input, context).await?)
    });
    assert_eq!(with_id(&outer, "c1"), "c1");
}
