//! Approval, which is a stage of the call and so holds for every consumer.

use std::time::Duration;

use serde_json::{Value, json};
use standard_tool::{Context, ErrorKind, Meta, Tool, ToolSet, tool, tool_set};
use standard_tool_mcp::Client;
use standard_tool_providers::Anthropic;

use crate::{
    bank::{Log, pinned_bank, run, run_in, shown},
    support::{claude_reply, run_in_rig, serve, shout_tool, start_exporting},
};

const FIVE: &str = r#"{"cents": 5}"#;

fn guarded() -> ToolSet {
    pinned_bank().needs_approval_if(|_| true)
}

#[tokio::test]
async fn only_a_valid_call_is_asked_about_and_without_its_secrets() {
    let log = Log::default();
    let result = run_in(log.answering(true), &guarded(), "pay", r#"{"cents": 5e0}"#).await;
    assert!(result.contains("paid"));
    assert_eq!(log.take(), [json!(["pay", {"cents": 5, "tenant": "acme"}])]);

    let result = run_in(log.answering(true), &guarded(), "pay", r#"{"cents": -5}"#).await;
    assert!(result.starts_with("invalid_input") && log.take().is_empty());

    let result = run_in(log.answering(false), &guarded(), "pay", FIVE).await;
    assert_eq!(
        result,
        "denied: the call was not approved, so it did not run"
    );
}

#[tokio::test]
async fn the_macro_sets_it_a_secret_field_is_masked_and_nothing_unsets_it() {
    /// Signs in.
    #[tool(needs_approval)]
    fn sign_in(user: String, #[schemars(extend("format" = "password"))] phrase: String) -> usize {
        user.len() + phrase.len()
    }
    start_exporting();
    let unset = sign_in_tool().with_meta(Meta::new().with("needsApproval", false));
    let (tools, log) = (tool_set![unset].unwrap(), Log::default());
    let sent = r#"{"user": "ada", "phrase": "p"}"#;
    assert_eq!(
        run_in(log.answering(true), &tools, "sign_in", sent).await,
        "4"
    );
    assert_eq!(
        log.take(),
        [json!(["sign_in", {"user": "ada", "phrase": "[secret]"}])]
    );
}

#[tokio::test]
async fn with_nobody_to_ask_every_consumer_denies() {
    let result = run(&guarded(), "pay", FIVE).await;
    assert!(
        result.starts_with("denied") && result.contains("`on_approval`"),
        "{result}"
    );

    let client = Client::url(serve(guarded()).await).connect().await.unwrap();
    let result = run_in(Log::default().answering(true), &client.tools(), "pay", FIVE).await;
    assert!(
        result.starts_with("denied")
            && result.contains("has not declared that it answers `elicitation/create`"),
        "{result}"
    );

    let history = run_in_rig(&tool_set![shout_tool().needs_approval()].unwrap()).await;
    assert!(
        history.contains("nobody to ask") && !history.contains("\"HI\""),
        "{history}"
    );
}

#[tokio::test]
async fn the_wait_does_not_count_toward_the_timeout() {
    let slow = Context::new().on_approval(|_| async {
        tokio::time::sleep(Duration::from_millis(60)).await;
        true
    });
    let tools = guarded().timeout(Duration::from_millis(5));
    assert!(run_in(slow, &tools, "pay", FIVE).await.contains("paid"));
}

#[tokio::test]
async fn a_retry_uses_an_approval_again_and_an_edit_asks_again() {
    let tools = guarded().around(|mut call, next| async move {
        next.run(call.clone()).await?;
        next.run(call.clone()).await?;
        call.arguments_mut()["cents"] = 6.into();
        next.run(call).await
    });
    let log = Log::default();
    run_in(log.answering(true), &tools, "pay", FIVE).await;
    let asked: Vec<_> = log.take().iter().map(|it| it[1]["cents"].clone()).collect();
    assert_eq!(asked, [5, 6]);

    let claude = Anthropic::new().bind(&tools).unwrap();
    let call = claude.call(None, "pay", json!({"cents": 5}).into());
    let result = shown(call.run_approved(Context::new()).await.result());
    assert!(
        result.starts_with("denied") && result.contains("may have taken effect"),
        "{result}"
    );
}

#[tokio::test]
async fn a_nested_call_does_not_inherit_an_approval() {
    let outer = Tool::builder("pay", "Pays through another tool of the same name.")
        .handler(async |sent: Value, context| {
            Ok(run_in(context, &guarded(), "pay", &sent.to_string()).await)
        })
        .needs_approval();
    start_exporting();
    let claude = Anthropic::new().bind(&tool_set![outer].unwrap()).unwrap();
    let call = claude.call(None, "pay", json!({"cents": 5}).into());
    let result = shown(call.run_approved(Context::new()).await.result());
    assert!(result.contains("nobody to ask"), "{result}");
}

#[tokio::test]
async fn calls_tell_which_need_approval() {
    let tools = guarded().merge(&tool_set![shout_tool()].unwrap()).unwrap();
    let claude = Anthropic::new().strict(true).bind(&tools).unwrap();
    let reply = claude_reply(&[
        ("1", "pay", json!({"cents": 5})),
        ("2", "shout", json!({"word": "a"})),
    ]);
    let calls = || claude.calls(&reply).unwrap();
    assert_eq!(
        Vec::from_iter(calls().iter().map(|it| it.needs_approval())),
        [true, false]
    );
    let unasked = calls().remove(0).run(Context::new()).await;
    assert_eq!(unasked.result().unwrap_err().kind(), ErrorKind::Denied);
    assert!(
        calls()
            .remove(0)
            .run_approved(Context::new())
            .await
            .result()
            .is_ok()
    );
}
