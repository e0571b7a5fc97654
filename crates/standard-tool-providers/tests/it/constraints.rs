//! A handler never gets what its author's constraints forbid, however serde reads the value.

use futures_executor::block_on;
use rust_decimal::Decimal;
use schemars::JsonSchema;
use serde::Deserialize;
use standard_tool::{Context, Json, Tool, tool, tool_set};
use url::Url;

use crate::provider;

/// The result or the refusal, which must be the same directly and through a provider.
fn run(tool: &Tool, value: &str) -> String {
    let tools = tool_set![tool.renamed("t")].unwrap();
    let sent = Json::from_text(format!(r#"{{"v": {value}}}"#));
    let shown = match block_on(tools.execute("t", sent.clone(), Context::new())) {
        Ok(output) => output.into_value().as_str().unwrap().to_owned(),
        Err(error) => error.to_string(),
    };
    let bound = provider("anthropic").repair(false).bind(&tools).unwrap();
    let outcome = block_on(bound.call(None, "t", sent).run(Context::new()));
    assert!(
        bound.results([outcome])[0]
            .to_string()
            .contains(&shown.replace('"', "\\\""))
    );
    shown.replace("input validation failed: ", "")
}

#[test]
fn a_decimals_bounds_hold_for_every_spelling_and_its_digits_are_kept() {
    /// Pays.
    #[tool]
    fn pay(#[schemars(range(min = 0, max = 1000))] v: Option<Decimal>) -> String {
        format!("paid {}", v.unwrap_or_default())
    }
    for (sent, expected) in [
        (r#""1000.00""#, "paid 1000.00"),
        (r#""0.12345678901234567891""#, "paid 0.12345678901234567891"),
        ("999.5", "paid 999.5"),
        ("5000", "v: must be at most 1000"),
        (
            r#""5000""#,
            "v: must be a valid number that is at most 1000",
        ),
        (
            r#""005e3""#,
            "v: must be a valid number that is at most 1000",
        ),
        (
            r#""01000.00000000000000001""#,
            "v: must be a valid number that is at most 1000",
        ),
        (r#""-5000""#, "v: must be a valid number that is at least 0"),
        (
            "0.12345678901234567891",
            "v: has more digits than a float holds, so send it as a string",
        ),
    ] {
        let result = run(&pay_tool().erase(), sent);
        assert!(result.starts_with(expected), "{sent}: {result}");
    }
}

#[test]
fn an_untagged_value_runs_only_as_a_variant_that_it_is_valid_for() {
    #[derive(Deserialize, JsonSchema)]
    struct Small {
        #[schemars(range(max = 10))]
        n: u8,
    }
    #[derive(Deserialize, JsonSchema)]
    #[serde(untagged)]
    enum Amount {
        Small(Small),
        Large { n: i64 },
        Link(Url),
        Text(String),
    }
    /// Says which variant it got.
    #[tool]
    fn which(v: Amount) -> String {
        match v {
            Amount::Small(Small { n }) => format!("small {n}"),
            Amount::Large { n } => format!("large {n}"),
            Amount::Link(link) => format!("link {link}"),
            Amount::Text(text) => format!("text {text}"),
        }
    }
    for (sent, expected) in [
        (r#"{"n": 10}"#, "small 10"),
        (r#"{"n": 200}"#, "v.n: must be at most 10, got 200"),
        (r#"{"n": 300}"#, "large 300"),
        (r#"{"n": -1}"#, "large -1"),
        (r#""https://a/""#, "link https://a/"),
        (r#""hello""#, "text hello"),
    ] {
        assert_eq!(run(&which_tool().erase(), sent), expected);
    }
}
