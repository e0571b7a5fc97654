//! A layer goes where its tool goes. Node is tested in `js`.

use std::process::Stdio;

use serde_json::{Value, json};
use standard_tool::{BoxError, Context, Output, Tool, ToolSet, tool_set};
use standard_tool_mcp::Client;
use standard_tool_providers::{Anthropic, Gemini};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::Command,
};

use crate::support::{
    claude_reply, http, request, run_in_rig, serve, shout_tool, start_exporting, text_of,
};

/// Its layer adds the call's id to whatever the tool says.
fn layered() -> ToolSet {
    start_exporting();
    tool_set![shout_tool()]
        .unwrap()
        .around(|call, next| async move {
            let id = call.id().unwrap_or("no id").to_owned();
            let result = next.run(call).await.map(Output::into_value);
            let said = result.unwrap_or_default();
            Ok(json!(format!("{} for {id}", said.as_str().unwrap_or("nothing"))).into())
        })
}

fn gemini_reply() -> Value {
    let parts = json!([{"functionCall": {"name": "shout", "args": {"word": "hi"}}}]);
    json!({"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}]})
}

#[tokio::test]
async fn a_provider_gives_each_call_its_id_even_one_that_is_refused() {
    let claude = Anthropic::new().strict(true).bind(&layered()).unwrap();
    let reply = claude_reply(&[
        ("toolu_1", "shout", json!({"word": "a"})),
        ("toolu_2", "shout", json!({"word": "b"})),
        ("toolu_3", "shout", json!({"word": ""})),
    ]);
    let messages = claude.answer(&reply, Context::new()).await.unwrap();
    let results = &messages[0]["content"];
    assert_eq!(results[0]["content"], "A for toolu_1");
    assert_eq!(results[1]["content"], "B for toolu_2");
    assert_eq!(results[2]["content"], "nothing for toolu_3");
}

#[tokio::test]
async fn the_calls_of_a_model_within_a_tool_have_their_own_id_or_none() {
    let delegate = Tool::builder("delegate", "Asks other models.").handler(
        |_: Value, context: Context| async move {
            let reply = claude_reply(&[("toolu_inner", "shout", json!({"word": "hi"}))]);
            let claude = Anthropic::new().bind(&layered())?;
            let mut said = claude.answer(&reply, context.clone()).await?;
            let gemini = Gemini::new().bind(&layered())?;
            said.extend(gemini.answer(&gemini_reply(), context).await?);
            Ok::<_, BoxError>(said)
        },
    );
    start_exporting();
    let claude = Anthropic::new()
        .bind(&tool_set![delegate].unwrap())
        .unwrap();
    let reply = claude_reply(&[("toolu_outer", "delegate", json!({}))]);
    let said = claude.answer(&reply, Context::new()).await.unwrap()[0].to_string();
    assert!(
        said.contains("HI for toolu_inner") && said.contains("HI for no id"),
        "{said}"
    );
}

#[tokio::test]
async fn mcp_gives_the_requests_id() {
    let url = serve(layered()).await;
    assert_eq!(
        text_of(request(&url, json!(7), json!({}))).await,
        "HI for 7"
    );
    assert_eq!(
        text_of(request(&url, json!("a-1"), json!({}))).await,
        "HI for a-1"
    );

    let client = Client::url(url).connect().await.unwrap();
    let tools = client.tools();
    let said = tools.execute("shout", json!({"word": "hi"}).into(), Context::new());
    let said = said.await.unwrap().into_value();
    let id = said.as_str().unwrap().strip_prefix("HI for ").unwrap();
    assert!(id.parse::<u32>().is_ok(), "{id}");
}

#[tokio::test]
async fn rig_runs_the_layer_and_tells_a_tool_no_id() {
    let history = run_in_rig(&layered()).await;
    assert!(history.contains("HI for no id"), "{history}");
}

#[tokio::test]
async fn the_command_line_and_the_form_run_the_layer() {
    let program = || {
        let mut program = Command::new(env!("CARGO_BIN_EXE_layers"));
        program.env_remove("STANDARD_TOOL_TOKEN").kill_on_drop(true);
        program
    };
    let called = program().args(["call", "shout", "word=hi"]).output().await;
    assert_eq!(
        String::from_utf8(called.unwrap().stdout).unwrap().trim(),
        r#""LAYERED""#
    );

    let mut form = program()
        .args(["ui", "--http", "127.0.0.1:0"])
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(form.stderr.take().unwrap()).lines();
    let line = lines.next_line().await.unwrap().unwrap();
    let url = line.rsplit(' ').next().unwrap();
    let sent = http()
        .post(format!("{url}api/call?tool=shout"))
        .json(&json!({"word": "hi"}));
    let reply: Value = sent.send().await.unwrap().json().await.unwrap();
    assert_eq!(reply["output"]["value"], "LAYERED");
}
