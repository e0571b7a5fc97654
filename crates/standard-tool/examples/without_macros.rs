//! Tools from the builder: one with derived schemas, and one with a schema written as JSON.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use standard_tool::{BoxError, Context, RawSchema, Tool};

#[derive(Serialize, Deserialize, JsonSchema)]
struct Celsius {
    #[schemars(range(min = -273.15))]
    degrees: f64,
}

fn main() -> Result<(), BoxError> {
    let convert = Tool::builder("to_fahrenheit", "Converts a temperature.")
        .handler(|input: Celsius, _: Context| async move { Ok(input.degrees * 1.8 + 32.0) });

    let schema =
        RawSchema::new(json!({"type": "array", "items": {"type": "string"}, "minItems": 1}))?;
    let first = Tool::builder("first", "Gives the first word.")
        .input_schema(schema)
        .handler(|words: Value, _: Context| async move { Ok(words[0].clone()) });

    futures_executor::block_on(async {
        println!(
            "{}",
            convert
                .call(Celsius { degrees: 100.0 }, Context::new())
                .await?
        );
        println!(
            "{}",
            first
                .with_formatted_output()
                .call(json!([]), Context::new())
                .await?
        );
        Ok(())
    })
}
