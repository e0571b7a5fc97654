//! The adapters, through a real rig agent whose model is scripted.
#![allow(clippy::unwrap_used, reason = "helpers of tests fail as tests do")]

use rig_agent::{
    AgentBuilder,
    test_utils::{MockCompletionModel, MockTurn},
};
use rig_core_0_44::{
    completion::ToolDefinition,
    message::{ImageMediaType, Message, ToolName, ToolResult, ToolResultContent, UserContent},
    tool::{self as rig, ContextValue, DynamicTool, ToolContext, ToolExecutionError, ToolOutput},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use standard_tool::{
    Attachment, Context, Definition, ErrorKind, Output, RawSchema, StandardTool, Tool, ToolSet,
    tool,
};
use standard_tool_rig::rig_0_44::{from_rig, from_rig_dynamic, to_rig, tool_context};

/// Not serialisable, as a connection pool isn't.
struct Greeting(&'static str);

#[derive(Serialize, Deserialize)]
struct Tenant(String);

impl ContextValue for Tenant {
    const KEY: &'static str = "tenant";
}

/// Greets someone.
#[tool]
fn greet(#[schemars(length(min = 1))] name: String, #[context] greeting: &Greeting) -> String {
    assert!(name != "boom", "a secret");
    format!("{}, {name}", greeting.0)
}

/// Runs an agent whose model makes these calls, and gives what the model was offered and what it got back.
async fn converse(
    tool: Tool,
    calls: &[Value],
    context: ToolContext,
) -> (ToolDefinition, Vec<ToolResult>) {
    let turns = calls
        .iter()
        .enumerate()
        .map(|(n, call)| MockTurn::tool_call(format!("c{n}"), tool.name(), call.clone()));
    let model = MockCompletionModel::from_turns(turns.chain([MockTurn::text("Done.")]));
    let tools = to_rig(&ToolSet::from_tools([tool]).unwrap()).unwrap();
    let agent = AgentBuilder::new(model.clone())
        .dynamic_tools(tools)
        .build();
    agent
        .prompt("Go.")
        .max_turns(calls.len() + 1)
        .tool_context(context)
        .await
        .unwrap();

    let mut request = model.requests().pop().unwrap();
    let contents = request
        .chat_history
        .into_iter()
        .flat_map(|message| match message {
            Message::User { content } => content,
            _ => Vec::new(),
        });
    let results = contents.filter_map(|content| match content {
        UserContent::ToolResult(result) => Some(result),
        _ => None,
    });
    (request.tools.remove(0), results.collect())
}

fn text(result: &ToolResult) -> &str {
    result.content[0].as_text().unwrap()
}

#[tokio::test]
async fn the_context_reaches_the_tool_and_failures_reach_the_model() {
    let calls = [
        json!({"name": ""}),
        json!({"name": "boom"}),
        json!({"name": "Ada"}),
    ];
    let (offered, results) = converse(
        greet_tool(),
        &calls,
        tool_context(Context::new().with(Greeting("Salut"))),
    )
    .await;
    assert_eq!(offered.description, "Greets someone.");
    assert_eq!(
        offered.parameters["properties"],
        json!({"name": {"type": "string", "minLength": 1}})
    );
    assert_eq!(
        results
            .iter()
            .map(|result| result.is_error)
            .collect::<Vec<_>>(),
        [true, true, false]
    );
    assert!(
        text(&results[0]).starts_with("input validation failed: name: "),
        "{results:?}"
    );
    assert!(!text(&results[1]).contains("secret"));
    assert_eq!(text(&results[2]), "Salut, Ada");
}

#[tokio::test]
async fn a_format_that_is_a_hint_is_offered_without_its_mark() {
    let link = json!({"type": "string", "format": "uri", "x-format-is-hint": true});
    let schema = RawSchema::new(json!({"properties": {"link": link}})).unwrap();
    let definition = Definition::new("open", "").with_input_schema(schema);
    let open = Tool::from_definition(definition, |_, _| async { Ok(Output::new(json!("open"))) });
    let calls = [json!({"link": "https://example.com/?a|b"})];
    let (offered, results) = converse(open, &calls, ToolContext::new()).await;
    assert_eq!(
        offered.parameters["properties"]["link"],
        json!({"type": "string", "format": "uri"})
    );
    assert_eq!(text(&results[0]), "open");
}

#[tokio::test]
async fn other_input_is_wrapped_and_media_reaches_the_model() {
    let definition = Definition::new("draw", "")
        .with_input_schema(RawSchema::new(json!({"type": "array"})).unwrap());
    let draw = Tool::from_definition(definition, |input, _| async {
        let image = Attachment::image(*b"abc", "image/png");
        Ok(Output::new(input)
            .with_media(image)
            .with_media(Attachment::audio(*b"abc", "audio/wav")))
    });
    let (offered, results) = converse(
        draw,
        &[json!({"input": [1]}), json!({"input": 1})],
        ToolContext::new(),
    )
    .await;
    assert_eq!(offered.parameters["required"], json!(["input"]));
    let expected = [
        ToolResultContent::json(json!([1])),
        ToolResultContent::image_base64("YWJj", Some(ImageMediaType::PNG), None),
        ToolResultContent::text("[audio/wav: 3 bytes that can't be shown here]"),
    ];
    assert_eq!(results[0].content, expected);
    assert!(text(&results[1]).contains("failed: input: "), "{results:?}");
}

struct Share;

#[derive(Deserialize)]
struct Parts {
    parts: u32,
}

impl rig::Tool for Share {
    const NAME: &'static str = "share";
    type Args = Parts;
    type Output = Value;
    type Error = std::io::Error;

    fn description(&self) -> String {
        "Shares twelve things.".into()
    }

    fn parameters(&self) -> Value {
        json!({"type": "object", "properties": {"parts": {"type": "integer", "maximum": 12}}, "required": ["parts"]})
    }

    async fn call(
        &self,
        context: &mut ToolContext,
        Parts { parts }: Parts,
    ) -> Result<Value, Self::Error> {
        let tenant = context
            .get::<Tenant>()
            .unwrap()
            .ok_or_else(|| std::io::Error::other("for the operator"))?;
        let greeting = context
            .scope::<Context>()
            .unwrap()
            .get::<Greeting>()
            .map(|greeting| greeting.0);
        Ok(json!([12 / parts, tenant.0, greeting]))
    }
}

fn with_tenant(mut context: ToolContext) -> ToolContext {
    context.insert(Tenant("acme".into())).unwrap();
    context
}

#[tokio::test]
async fn a_rig_tool_becomes_a_standard_tool_that_enforces_its_schema() {
    let share = from_rig(Share).unwrap();
    let context = Context::new().with(with_tenant(ToolContext::new()));
    let run = |parts: u32, context: &Context| {
        share.execute(json!({"parts": parts}).into(), context.clone())
    };
    assert_eq!(
        run(4, &context).await.unwrap().into_value(),
        json!([3, "acme", null])
    );
    assert_eq!(
        run(13, &context).await.unwrap_err().kind(),
        ErrorKind::InvalidInput
    );
    assert_eq!(
        run(0, &context).await.unwrap_err().kind(),
        ErrorKind::Internal
    );

    let hidden = run(4, &Context::new()).await.unwrap_err();
    assert!(!hidden.to_string().contains("operator"));
    assert!(
        std::error::Error::source(&hidden)
            .unwrap()
            .to_string()
            .contains("for the operator")
    );
}

#[tokio::test]
async fn both_contexts_survive_the_way_there_and_back() {
    let context = with_tenant(tool_context(Context::new().with(Greeting("Hi"))));
    let (_, results) = converse(from_rig(Share).unwrap(), &[json!({"parts": 6})], context).await;
    assert_eq!(
        results[0].content,
        [ToolResultContent::json(json!([2, "acme", "Hi"]))]
    );
}

#[tokio::test]
async fn a_dynamic_tool_keeps_its_images_and_its_kind_of_error() {
    let dynamic = |schema| {
        DynamicTool::new(ToolName::new("shot").unwrap(), "", schema, |arguments| {
            Box::pin(async move {
                arguments
                    .get("please")
                    .ok_or(ToolExecutionError::refused("say please"))?;
                let image =
                    ToolResultContent::image_base64("YWJj", Some(ImageMediaType::PNG), None);
                ToolOutput::content(vec![ToolResultContent::text("Here."), image])
            })
        })
    };
    let shot = from_rig_dynamic(dynamic(json!({"type": "object"}))).unwrap();
    let output = shot
        .execute(json!({"please": true}).into(), Context::new())
        .await
        .unwrap();
    assert_eq!(
        (output.to_value(), output.media()),
        (
            json!("Here."),
            &[Attachment::image(*b"abc", "image/png")][..]
        )
    );
    let error = shot
        .execute(json!({}).into(), Context::new())
        .await
        .unwrap_err();
    assert_eq!(
        (error.kind(), error.to_string()),
        (ErrorKind::Denied, "say please".into())
    );
    assert!(
        from_rig_dynamic(dynamic(json!({"type": "text"})))
            .unwrap_err()
            .to_string()
            .contains("`shot`")
    );
}
