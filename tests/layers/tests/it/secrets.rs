//! What is redacted, and what is left alone.

use serde_json::{Value, json};
use standard_tool::{
    Attachment, Context, Definition, Error, ErrorKind, Output, Progress, RawSchema, Tool, ToolSet,
};

use crate::{
    bank::{KEY, Log, pinned_bank, run, run_in},
    support::start_exporting,
};

/// A tool `t` with these fields, whose outcome is made from its arguments.
fn tool(
    fields: Value,
    outcome: impl Fn(Value, Context) -> Result<Output, Error> + Clone + Send + Sync + 'static,
) -> ToolSet {
    start_exporting();
    let schema = RawSchema::new(json!({"type": "object", "properties": fields})).unwrap();
    let definition = Definition::new("t", "").with_input_schema(schema);
    let run =
        async move |input: standard_tool::Json, context| outcome(input.into_value()?, context);
    ToolSet::from_tools([Tool::from_definition(definition, run)]).unwrap()
}

fn echo(fields: Value) -> ToolSet {
    tool(fields, |input, _| Ok(input.into()))
}

fn failing(fields: Value, message: &'static str) -> ToolSet {
    tool(fields, move |_, _| {
        Err(Error::new(ErrorKind::Failed, message))
    })
}

#[tokio::test]
async fn a_secret_leaves_a_result_its_media_and_progress() {
    let result = run(&pinned_bank(), "pay", r#"{"cents": 1, "memo": "echo"}"#).await;
    assert_eq!(result, r#"{"request":"POST /pay?key=[hidden]"}"#);

    let tools = tool(json!({"dsn": {}}), |input, context| {
        let said = format!("using {}", input["dsn"].as_str().unwrap());
        context.report_progress(Progress::new(1.0).with_message(&said));
        let output = Output::new(Value::Null).with_metadata("note", said.clone());
        Ok(output.with_media(Attachment::text_resource("file:log", said)))
    });
    let (tools, log) = (tools.pin_secret("dsn", KEY).unwrap(), Log::default());
    let heard = log.clone();
    let context = Context::new().on_progress(move |progress| heard.push(progress.message().into()));
    let output = tools.execute("t", json!({}).into(), context).await.unwrap();
    assert_eq!(log.take(), ["using [hidden]"]);
    assert_eq!(output.media()[0].text(), Some("using [hidden]"));
    assert_eq!(
        Vec::from_iter(output.metadata()),
        [("note", &json!("using [hidden]"))]
    );
}

#[tokio::test]
async fn a_pin_is_secret_by_its_name_or_its_schema() {
    for (name, schema, is_secret) in [
        ("access_token", json!({}), true),
        ("clientSecret", json!({}), true),
        ("X-Api-Key", json!({}), true),
        ("dsn", json!({"writeOnly": true}), true),
        ("dsn", json!({"format": "password"}), true),
        ("project_key", json!({}), false),
        ("secret_type", json!({}), false),
    ] {
        let log = Log::default();
        let tools = log
            .auditing(&echo(json!({name: schema})))
            .pin(name, KEY)
            .unwrap();
        let result = run(&tools, "t", "{}").await;
        assert_eq!(result.contains(KEY), !is_secret, "{name}");
        assert_eq!(
            log.take()[0].to_string().contains(KEY),
            !is_secret,
            "{name}"
        );
    }
}

#[tokio::test]
async fn redacting_spoils_no_good_result_and_no_ordinary_error() {
    let short = echo(json!({"pin": {}, "note": {}}))
        .pin_secret("pin", "main")
        .unwrap();
    assert!(
        run(&short, "t", r#"{"note": "the main road"}"#)
            .await
            .contains("the main road")
    );

    let ordinary = failing(json!({"page": {}}), "at most 100")
        .pin("page", 100)
        .unwrap();
    assert_eq!(run(&ordinary, "t", "{}").await, "failed: at most 100");
}

#[tokio::test]
async fn any_error_loses_a_urls_password_and_a_bearer_token() {
    for (message, expected) in [
        (
            "no postgres://ada:hunter2@db/main",
            "no postgres://ada:[hidden]@db/main",
        ),
        (
            "sent Authorization: Bearer eyJhbGci.eyJzdWIi.c2ln",
            "sent Authorization: Bearer [hidden]",
        ),
        (
            "send a bearer token to http://db:5432/a@b",
            "send a bearer token to http://db:5432/a@b",
        ),
    ] {
        let result = run(&failing(json!({}), message), "t", "{}").await;
        assert_eq!(result, format!("failed: {expected}"));
    }
}

#[tokio::test]
async fn a_tool_within_a_tool_hides_the_outer_secret_from_its_layers() {
    let log = Log::default();
    let seen = log.clone();
    let inner = echo(json!({"dsn": {}})).around(move |call, next| async move {
        let output = next.run(call).await?;
        seen.push(output.to_value());
        Ok(output)
    });
    let definition = inner
        .find("t")
        .map(standard_tool::StandardTool::definition)
        .unwrap()
        .clone();
    let outer = Tool::from_definition(definition, async move |input, context| {
        inner.execute("t", input, context).await
    });
    let tools = ToolSet::from_tools([outer.pin_secret("dsn", KEY).unwrap()]).unwrap();
    assert_eq!(
        run_in(Context::new(), &tools, "t", "{}").await,
        r#"{"dsn":"[hidden]"}"#
    );
    assert_eq!(log.take(), [json!({"dsn": "[hidden]"})]);
}

#[tokio::test]
async fn a_sets_pin_fills_every_spelling() {
    for name in ["tenant_id", "tenantId", "TENANT-ID"] {
        let tools = echo(json!({name: {}})).pin("tenant_id", "acme").unwrap();
        let sent = r#"{"tenantId": "globex", "Tenant_Id": "globex"}"#;
        assert_eq!(
            run(&tools, "t", sent).await,
            json!({name: "acme"}).to_string()
        );
    }
}

#[tokio::test]
async fn the_output_limit_counts_every_field_that_a_model_reads() {
    let long = || "x".repeat(5000);
    let outcomes: [Result<Output, Error>; 5] = [
        Ok(Output::new(json!(1)).with_media(Attachment::image([0], long()))),
        Ok(Output::new(json!(1)).with_text(long())),
        Ok(Output::new(json!(1)).with_media(Attachment::link(format!("file:{}", long())))),
        Err(Error::new(ErrorKind::Failed, "no").with_data(json!({"body": long()}))),
        Err(Error::new(ErrorKind::Failed, "no")
            .with_media(Attachment::text_resource("file:a", long()))),
    ];
    for outcome in outcomes {
        let tools = tool(json!({}), move |_, _| outcome.clone()).output_limit(400);
        let (text, media) = match tools.execute("t", json!({}).into(), Context::new()).await {
            Ok(output) => (
                format!("{}{:?}", output.json(), output.text()),
                output.media().to_vec(),
            ),
            Err(error) => (format!("{error}{:?}", error.data()), error.media().to_vec()),
        };
        let media = media
            .iter()
            .flat_map(|it| [it.text(), it.uri(), it.mime_type()])
            .flatten();
        let all = media.fold(text, |all, text| all + text);
        assert!(all.matches('x').count() <= 400, "{all}");
    }
}
