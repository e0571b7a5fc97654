//! Orders of builder calls that a reader could fear.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use standard_tool::{Context, Json, Rejection, ToolSet};
use standard_tool_providers::{Anthropic, OpenAiChat, Provider};

use crate::{
    bank::{KEY, Log, at_most_1000, bank, pinned_bank, run, shown, without_card},
    support::{attribute, claude_reply, traced},
};

#[tokio::test]
async fn a_guard_reads_the_integer_that_the_handler_will() {
    let tools = pinned_bank().around(at_most_1000);
    for cents in ["5000", "5000.0", "5e3", "50000e-1", "5000.000"] {
        let text = format!(r#"{{"cents": {cents}}}"#);
        assert_eq!(run(&tools, "pay", &text).await, "denied: over the limit");
        let tree: Value = serde_json::from_str(&text).unwrap();
        let result = tools.execute("pay", tree.into(), Context::new()).await;
        assert_eq!(shown(result.as_ref()), "denied: over the limit");
        for provider in Provider::all() {
            let bound = provider.bind(&tools).unwrap();
            let call = bound.call(Some("1"), "pay", Json::from_text(&text));
            let outcome = call.run(Context::new()).await;
            assert_eq!(shown(outcome.result()), "denied: over the limit");
        }
    }
    assert!(
        run(&tools, "pay", r#"{"cents": 5e2}"#)
            .await
            .contains(r#""paid":500"#)
    );
}

#[tokio::test]
async fn a_guard_that_is_added_after_fit_sees_the_tools_own_form() {
    let log = Log::default();
    let fitted = OpenAiChat::new().strict(true).fit(&pinned_bank()).unwrap();
    let tools = log.auditing(&fitted.around(at_most_1000));
    let sent = r#"{"cents": "5000", "memo": null, "labels": [{"key": "a", "value": "b"}]}"#;
    assert_eq!(run(&tools, "pay", sent).await, "denied: over the limit");
    let seen = &log.take()[0][1];
    assert_eq!(
        (&seen["cents"], &seen["labels"]),
        (&json!(5000), &json!({"a": "b"}))
    );
}

#[tokio::test]
async fn a_secret_that_is_pinned_last_is_neither_formatted_nor_cut_nor_traced() {
    let sent = r#"{"cents": 1, "tenant": "acme", "memo": "fail"}"#;
    let limited = (256..320)
        .step_by(7)
        .map(|bytes| bank().output_limit(bytes));
    for tools in limited.chain([bank().with_formatted_output(), bank().trace_arguments()]) {
        let tools = tools.pin_secret("key", KEY).unwrap();
        let spans = traced(async {
            let result = run(&tools, "pay", sent).await;
            assert!(result.contains("the bank refused [hidden]"), "{result}");
        });
        let spans = spans.await;
        assert!(attribute(&spans[0], "gen_ai.tool.name").is_some());
        assert!(!format!("{spans:?}").contains(&KEY[..10]));
    }
}

#[tokio::test]
async fn a_layer_edits_the_whole_result_before_it_is_cut() {
    let tools = pinned_bank().output_limit(300).around(without_card);
    let result = run(&tools, "pay", r#"{"cents": 1, "memo": "long"}"#).await;
    assert!(
        result.contains("xxx") && !result.contains("4111"),
        "{result}"
    );
    assert!(result.len() < 400);
}

#[tokio::test]
async fn a_timeout_does_not_count_a_layers_wait() {
    let thinking = pinned_bank().around(|call, next| async move {
        tokio::time::sleep(Duration::from_millis(60)).await;
        next.run(call).await
    });
    let tools = thinking.timeout(Duration::from_millis(5));
    assert!(run(&tools, "pay", r#"{"cents": 1}"#).await.contains("paid"));
}

#[tokio::test]
async fn an_audit_sees_each_call_to_a_known_tool_once() {
    let log = Log::default();
    let tools = log.auditing(&pinned_bank());
    let twice = json!([{"key": "a", "value": "1"}, {"key": "a", "value": "2"}]);
    let reply = claude_reply(&[
        ("1", "pay", json!({"cents": 1})),
        ("2", "pay", json!({"cents": "many"})),
        ("3", "pay", json!({"cents": 3, "labels": twice})),
        ("4", "pay", json!({"cents": 4, "dry_run": true})),
        ("5", "unknown", json!({})),
    ]);
    let claude = Anthropic::new().strict(true).bind(&tools).unwrap();
    let results = claude.answer(&reply, Context::new()).await.unwrap();
    let results = results[0]["content"].as_array().unwrap();
    let failed: Vec<bool> = results.iter().map(|it| it["is_error"] == true).collect();
    assert_eq!(
        (failed, log.take().len()),
        (vec![false, true, true, true, true], 4)
    );

    let broken = claude.call(None, "pay", Json::from_text("{"));
    assert!(broken.run(Context::new()).await.result().is_err());
    assert_eq!(log.take(), [json!(["pay", null])]);

    let call = || claude.call(None, "pay", json!({"cents": 1}).into());
    assert!(call().deny("no").result().is_err());
    assert!(call().finish(Ok(json!(1).into())).result().is_ok());
    assert!(log.take().is_empty());
}

#[tokio::test]
async fn a_layer_parses_as_the_handler_will_and_cannot_unpin() {
    #[derive(Deserialize)]
    struct Payment {
        cents: u64,
        tenant: String,
        key: String,
    }
    let guarded = bank().around(|mut call, next| async move {
        let payment = call.parse::<Payment>()?;
        assert_eq!((&*payment.tenant, &*payment.key), ("acme", KEY));
        assert_eq!(call.arguments().get("key"), None);
        if payment.cents > 1000 {
            Err(Rejection::denied(format!("not with {}", payment.key)))?;
        }
        call.arguments_mut()["tenant"] = "globex".into();
        next.run(call).await
    });
    let tools = guarded.pin("tenant", "acme").unwrap();
    let tools = tools.pin_secret("key", KEY).unwrap();
    assert!(run(&tools, "pay", r#"{"cents": 1}"#).await.contains("acme"));
    assert_eq!(
        run(&tools, "pay", r#"{"cents": 5e3}"#).await,
        "denied: not with [hidden]"
    );
    let refusal = run(&tools, "pay", r#"{"cents": -1}"#).await;
    assert!(
        refusal.starts_with("invalid_input") && refusal.contains("cents:"),
        "{refusal}"
    );
}

#[tokio::test]
async fn settings_only_tighten() {
    let memo = async |tools: &ToolSet, memo: &str| {
        run(tools, "pay", &json!({"cents": 1, "memo": memo}).to_string()).await
    };
    let limited = pinned_bank().output_limit(300).output_limit(1 << 20);
    assert!(memo(&limited, "long").await.len() < 400);

    let restricted = pinned_bank().restrict("memo", ["a", "b"]).unwrap();
    let restricted = restricted.restrict("memo", ["b"]).unwrap();
    assert!(memo(&restricted, "a").await.starts_with("invalid_input"));
    assert!(memo(&restricted, "b").await.contains("paid"));

    let error = pinned_bank().pin("tenant", "globex").unwrap_err();
    assert!(error.to_string().contains("pinned already"), "{error}");
}
