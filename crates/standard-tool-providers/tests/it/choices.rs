use serde_json::json;
use standard_tool::ToolSet;
use standard_tool_providers::{BindErrorKind, Bound, Choice, Provider};

use crate::{echo, provider};

fn bound(provider: &Provider) -> Bound {
    let tools = ["billing/refund", "list", "get"].map(|name| echo(name, json!({})));
    provider.bind(&ToolSet::from_tools(tools).unwrap()).unwrap()
}

#[test]
#[cfg_attr(
    not(feature = "preserve-order"),
    ignore = "the snapshot holds the written order"
)]
fn each_choice_in_each_spelling() {
    let mut text = String::new();
    for provider in Provider::all() {
        text += &format!("{}\n", provider.name());
        for choice in [
            Choice::auto(),
            Choice::none(),
            Choice::required(),
            Choice::tool("billing/refund"),
            Choice::subset(["billing/refund", "list"]),
            Choice::required_subset(["billing/refund", "list"]),
        ] {
            text += &match bound(&provider).tool_choice(choice) {
                Ok(value) => format!("  {value}\n"),
                Err(error) => format!("  {:?}: {error}\n", error.kind()),
            };
        }
    }
    insta::assert_snapshot!(text);
}

#[test]
fn a_name_that_was_not_declared_is_an_error() {
    let bound = bound(&provider("openai-chat"));
    for choice in [Choice::tool("lsit"), Choice::subset(["get", "lsit"])] {
        let error = bound.tool_choice(choice).unwrap_err();
        assert_eq!(
            (error.kind(), error.tool()),
            (BindErrorKind::UnknownTool, Some("lsit"))
        );
        assert!(error.to_string().ends_with("did you mean `list`?"));
    }
}

#[test]
fn a_subset_of_one_or_none_is_said_in_the_plainest_way() {
    let bound = bound(&provider("anthropic"));
    let nothing: [&str; 0] = [];
    assert_eq!(
        bound.tool_choice(Choice::required_subset(["get"])),
        bound.tool_choice(Choice::tool("get"))
    );
    assert_eq!(
        bound.tool_choice(Choice::subset(nothing)),
        Ok(json!({"type": "none"}))
    );
    let impossible = bound.tool_choice(Choice::required_subset(nothing));
    assert_eq!(impossible.unwrap_err().kind(), BindErrorKind::NoTools);
}
