use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

use opentelemetry::trace::{SpanKind, Status};
use opentelemetry_sdk::trace::SpanData;
use serde_json::{Value, json};
use standard_tool::{
    BoxError, CallId, Context, Definition, Output, RawSchema, StandardTool, Tool, ToolSet, tool_set,
};
use standard_tool_providers::Anthropic;
use tower::buffer::BufferLayer;
use tracing::Instrument;

use crate::support::{attribute, claude_reply, run_in_rig, shout_tool, traced};

const ARGUMENTS: &str = "gen_ai.tool.call.arguments";
const ID: &str = "gen_ai.tool.call.id";

async fn call(tool: &impl StandardTool, input: Value) -> Vec<SpanData> {
    let context = Context::new().with(CallId::new("c1"));
    traced(async { tool.execute(input.into(), context).await }).await
}

fn only(mut spans: Vec<SpanData>) -> SpanData {
    assert_eq!(spans.len(), 1, "{spans:#?}");
    spans.remove(0)
}

#[tokio::test]
async fn a_call_has_the_conventions_fields_and_no_arguments() {
    let span = only(call(&shout_tool(), json!({"word": "private"})).await);
    assert_eq!(span.name, "execute_tool shout");
    assert_eq!(
        (&span.span_kind, &span.status),
        (&SpanKind::Internal, &Status::Unset)
    );
    for (key, value) in [
        ("gen_ai.operation.name", "execute_tool"),
        ("gen_ai.tool.name", "shout"),
        ("gen_ai.tool.type", "function"),
        ("gen_ai.tool.description", "Shouts a word."),
        (ID, "c1"),
    ] {
        assert_eq!(attribute(&span, key).as_deref(), Some(value));
    }
    assert_eq!(attribute(&span, "error.type"), None);
    assert!(!format!("{span:?}").to_lowercase().contains("private"));
}

#[tokio::test]
async fn a_failure_has_its_kind_and_not_its_message() {
    for (word, kind) in [
        (json!({"private": 1}), "invalid_input"),
        (json!({"word": "boom"}), "internal"),
    ] {
        let span = only(call(&shout_tool(), word).await);
        assert_eq!(attribute(&span, "error.type").as_deref(), Some(kind));
        assert_eq!(span.status, Status::error(""));
        assert!(!format!("{span:?}").contains("private"));
    }
}

#[tokio::test(start_paused = true)]
async fn a_cancelled_call_says_so_and_a_kept_context_holds_no_span_open() {
    let kept = Arc::new(OnceLock::new());
    let keep = kept.clone();
    let hang = Tool::from_definition(Definition::new("hang", ""), move |_, context| {
        keep.get_or_init(|| context);
        std::future::pending()
    });
    let running = async { hang.execute(json!({}).into(), Context::new()).await };
    let span = only(traced(tokio::time::timeout(Duration::from_secs(1), running)).await);
    assert!(kept.get().is_some());
    assert_eq!(attribute(&span, "error.type").as_deref(), Some("cancelled"));
}

#[tokio::test]
async fn however_many_wrappers_a_tool_has_a_call_has_one_span() {
    let by_hand = |tool: Tool| {
        Tool::from_definition(
            tool.definition().clone(),
            move |input, context| async move { tool.execute(input, context).await },
        )
    };
    let typed = Tool::builder("typed", "").handler(|_: Value, context: Context| async move {
        Ok(context.require::<CallId>()?.to_string())
    });
    let tool = by_hand(by_hand(Tool::new(typed))).renamed("a");
    let tool = Tool::new(tool.layer(BufferLayer::new(1)).with_formatted_output());
    let tools = tool_set![tool]
        .unwrap()
        .timeout(Duration::from_secs(60))
        .prefixed("shop_");
    let tools = tools.closed().output_limit(1000).mask_errors();
    let tools = tools.around(|call, next| async move {
        next.run(call.clone()).await?;
        next.run(call).await
    });

    let claude = Anthropic::new().bind(&tools).unwrap();
    let reply = claude_reply(&[("toolu_1", "shop_a", json!({}))]);
    let spans = traced(async {
        let messages = claude.answer(&reply, Context::new()).await.unwrap();
        assert_eq!(messages[0]["content"][0]["content"], "toolu_1");
    });
    let span = only(spans.await);
    assert_eq!(span.name, "execute_tool shop_a");
    assert_eq!(attribute(&span, ID).as_deref(), Some("toolu_1"));
}

#[tokio::test]
async fn a_tool_that_calls_another_has_a_child_span_without_its_id() {
    let outer = Tool::builder("outer", "").handler(|input: Value, context| async move {
        shout_tool().call(input.clone(), context).await?;
        Ok::<_, BoxError>(shout_tool().call(input, Context::new()).await?)
    });
    let mut spans = call(&outer, json!({"word": "hi"})).await;
    let outer = spans.pop().unwrap();
    assert_eq!((&*outer.name, spans.len()), ("execute_tool outer", 2));
    for inner in spans {
        assert_eq!(inner.name, "execute_tool shout");
        assert_eq!(inner.parent_span_id, outer.span_context.span_id());
        assert_eq!(attribute(&inner, ID), None);
    }
}

#[tokio::test]
async fn rigs_own_span_is_the_one() {
    let tools = tool_set![shout_tool()].unwrap();
    let span = only(traced(run_in_rig(&tools.trace_arguments())).await);
    assert_eq!(attribute(&span, ID).as_deref(), Some("rig_1"));
    assert_eq!(
        attribute(&span, ARGUMENTS).as_deref(),
        Some(r#"{"word":"hi"}"#)
    );

    // A call within the tool is one that rig knows nothing of.
    let outer = Tool::builder("shout", "").handler(|input: Value, context| async move {
        Ok::<_, BoxError>(shout_tool().call(input, context).await?)
    });
    let spans = traced(run_in_rig(&tool_set![outer].unwrap())).await;
    let names: Vec<_> = spans.iter().map(|span| &span.name).collect();
    assert_eq!(names, ["execute_tool shout", "execute_tool"]);
}

#[tokio::test]
async fn arguments_are_recorded_when_asked_for_without_the_secret_ones() {
    let schema = json!({"properties": {
        "user": {"type": "string"},
        "password": {"type": "string", "format": "password"},
        "card": {"properties": {"number": {"writeOnly": true}}},
    }});
    let definition =
        Definition::new("sign_in", "").with_input_schema(RawSchema::new(schema).unwrap());
    let tool = Tool::from_definition(definition, |_, _| async { Ok(Output::new(Value::Null)) });
    // A span of the user's own lies between the call's and the layer that records.
    let tools = ToolSet::from_tools([tool]).unwrap().trace_arguments();
    let tools = tools.around(|call, next| next.run(call).instrument(tracing::info_span!("own")));
    let recorded = async |input| {
        let spans = call(tools.get("sign_in").unwrap(), input).await;
        attribute(&only(spans), ARGUMENTS).unwrap()
    };

    let shown = recorded(json!({"user": "ada", "password": "p", "card": {"number": 4}})).await;
    let expected = json!({"user": "ada", "password": "[secret]", "card": "[secret]"});
    assert_eq!(serde_json::from_str::<Value>(&shown).unwrap(), expected);
    assert_eq!(
        recorded(json!(r#"{"password": "p"}"#)).await,
        r#""[secret]""#
    );
    assert_eq!(
        recorded(json!({"pasword": "p"})).await,
        r#"{"pasword":"[secret]"}"#
    );
    let long = recorded(json!({"user": "é".repeat(10_000)})).await;
    assert_eq!((long.chars().count(), long.ends_with('…')), (8_193, true));
}

#[tokio::test]
async fn a_secret_pin_stays_out_of_traced_arguments_in_either_order() {
    let pin = |tool: Tool| tool.pin_secret("word", "private").unwrap();
    for tool in [
        pin(shout_tool().erase()).trace_arguments(),
        pin(shout_tool().erase().trace_arguments()),
    ] {
        let span = only(call(&tool, json!({})).await);
        assert_eq!(attribute(&span, ARGUMENTS).as_deref(), Some("{}"));
    }
}

#[tokio::test]
async fn a_fitted_tool_has_one_span_and_its_layers_have_the_id() {
    let tool = shout_tool().around(|call, _| async move { Ok(json!(call.id()).into()) });
    let fitted = Anthropic::new().fit(&tool_set![tool.renamed("a.b")].unwrap());
    let fitted = fitted.unwrap();
    let spans = traced(async {
        let tool = fitted.iter().next().unwrap();
        let context = Context::new().with(CallId::new("c1"));
        assert_eq!(
            tool.call(json!({"word": "hi"}), context).await.unwrap(),
            "c1"
        );
    });
    assert_eq!(attribute(&only(spans.await), ID).as_deref(), Some("c1"));
}

#[tokio::test]
async fn a_secret_stays_out_of_the_span_of_a_fitted_tool() {
    let schema = json!({"properties": {"pin": {"type": "string", "writeOnly": true}}});
    let definition = Definition::new("t", "").with_input_schema(RawSchema::new(schema).unwrap());
    let tool = Tool::from_definition(definition, |_, _| async { Ok(Output::new(Value::Null)) });
    let fitted = Anthropic::new().strict(true).fit(&tool_set![tool].unwrap());
    let tools = fitted.unwrap().closed().trace_arguments();
    let span = only(call(tools.get("t").unwrap(), json!({"pin": "9999"})).await);
    assert_eq!(
        attribute(&span, ARGUMENTS).unwrap(),
        r#"{"pin":"[secret]"}"#
    );
}
