//! A schema of your own that transforms: it reads "42" and gives 42.

use serde_json::{Value, json};
use standard_tool::{
    BoxFuture, Context, ConversionError, Error, Issue, Json, StandardJsonSchema, StandardSchema,
    Target, Tool,
};

struct Digits;

impl StandardSchema for Digits {
    fn vendor(&self) -> &str {
        "example"
    }

    fn validate(&self, value: Json) -> BoxFuture<'_, Result<Json, Error>> {
        Box::pin(async move {
            match value.into_value()?.as_str().map(str::parse::<u32>) {
                Some(Ok(number)) => Ok(json!(number).into()),
                _ => Err(Error::invalid_input([Issue::new(
                    "must be a string of digits",
                )])),
            }
        })
    }
}

impl StandardJsonSchema for Digits {
    fn input(&self, target: &Target) -> Result<Value, ConversionError> {
        known(target).map(|()| json!({"type": "string", "pattern": "^[0-9]+$"}))
    }

    fn output(&self, target: &Target) -> Result<Value, ConversionError> {
        known(target).map(|()| json!({"type": "integer"}))
    }
}

/// These two schemas are spelled the same in all three dialects.
fn known(target: &Target) -> Result<(), ConversionError> {
    let is_known = [Target::DRAFT_2020_12, Target::DRAFT_07, Target::OPENAPI_3_0].contains(target);
    is_known
        .then_some(())
        .ok_or_else(|| ConversionError::unknown_target(target))
}

fn main() -> Result<(), Error> {
    let double = Tool::builder("double", "Doubles a number.")
        .input_schema(Digits)
        .handler(|number: u64, _: Context| async move { Ok(number * 2) });
    println!(
        "{}",
        futures_executor::block_on(double.call(json!("21"), Context::new()))?
    );
    Ok(())
}
