use std::{sync::Arc, time::Duration};

use futures_executor::block_on;
use serde_json::{Value, json};
use standard_tool::{
    BoxFuture, Context, Definition, Error, ErrorKind, Json, Output, StandardTool, Tool, ToolSet,
    tool_set,
};

struct ByHand(Definition);

impl StandardTool for ByHand {
    fn definition(&self) -> &Definition {
        &self.0
    }

    fn execute(&self, input: Json, _: Context) -> BoxFuture<'_, Result<Output, Error>> {
        assert_ne!(input.to_string(), "0", "a panic before there is a future");
        Box::pin(async { Ok(Output::new(input)) })
    }
}

fn named(name: &str) -> ByHand {
    ByHand(Definition::new(name, "Echoes."))
}

fn call(tools: &ToolSet, name: &str, text: &str) -> Result<Value, Error> {
    block_on(tools.execute(name, Json::from_text(text), Context::new())).map(Output::into_value)
}

#[test]
fn a_set_keeps_its_order_through_prefix_filter_and_merge() {
    let tools = tool_set![
        named("zeta"),
        Arc::new(named("alpha")),
        Box::new(named("mid"))
    ]
    .unwrap();
    let shop = tools
        .prefixed("shop_")
        .filter(|tool| tool.name() != "shop_alpha");
    let all = tools.merge(&shop).unwrap();
    assert_eq!(
        all.iter().map(Tool::name).collect::<Vec<_>>(),
        ["zeta", "alpha", "mid", "shop_zeta", "shop_mid"]
    );
    assert_eq!(call(&all, "shop_mid", "").unwrap(), json!({}));
    assert_eq!(
        call(&shop, "shop_alpha", "").unwrap_err().kind(),
        ErrorKind::UnknownTool
    );
    assert_eq!(
        call(&all, "mid", "0").unwrap_err().kind(),
        ErrorKind::Internal
    );
    assert!(tool_set![].unwrap().is_empty());
}

#[test]
fn a_repeated_or_unknown_name_is_named() {
    assert!(
        tool_set![named("a"), named("a")]
            .unwrap_err()
            .to_string()
            .starts_with("two tools are named `a`")
    );
    let tools = tool_set![named("get_weather"), named("get_time")].unwrap();
    assert_eq!(
        tools.find("getWether").unwrap_err().to_string(),
        "unknown tool `getWether`, did you mean `get_weather`?"
    );
    assert_eq!(
        tools.find("x").unwrap_err().to_string(),
        "unknown tool `x`, the tools are `get_weather`, `get_time`"
    );
}

#[test]
fn a_timeout_drops_the_handler() {
    struct Held(Arc<()>);
    let stuck = Tool::builder("stuck", "Waits.").handler(|_: Value, context: Context| async move {
        let _held = context.get::<Held>().map(|held| held.0.clone());
        std::future::pending::<()>().await;
        Ok(())
    });
    let tools = tool_set![stuck, named("quick")]
        .unwrap()
        .timeout(Duration::MAX)
        .timeout(Duration::from_millis(5));
    let witness = Arc::new(());
    let result = block_on(tools.execute(
        "stuck",
        json!({}).into(),
        Context::new().with(Held(witness.clone())),
    ));
    assert_eq!(result.unwrap_err().kind(), ErrorKind::TimedOut);
    assert_eq!(Arc::strong_count(&witness), 1);
    assert_eq!(call(&tools, "quick", "1").unwrap(), 1);
}
