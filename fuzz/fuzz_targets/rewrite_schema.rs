//! Any JSON that a tool offers as its schema is rewritten or refused, and a valid schema gives a valid one.
#![no_main]

mod generate;

use libfuzzer_sys::arbitrary::Unstructured;
use serde_json::Value;
use standard_tool::{
    BoxFuture, ConversionError, Error, ErrorKind, Json, RawSchema, StandardJsonSchema,
    StandardSchema, Target, Tool, docs, tool_set,
};
use standard_tool_providers::Provider;
use standard_tool_schema::Document;

/// Unlike a `RawSchema`, it may be broken.
struct Unchecked(Value);

impl StandardSchema for Unchecked {
    fn vendor(&self) -> &str {
        "fuzz"
    }

    fn validate(&self, value: Json) -> BoxFuture<'_, Result<Json, Error>> {
        Box::pin(async { Ok(value) })
    }
}

impl StandardJsonSchema for Unchecked {
    fn input(&self, _: &Target) -> Result<Value, ConversionError> {
        Ok(self.0.clone())
    }

    fn output(&self, target: &Target) -> Result<Value, ConversionError> {
        self.input(target)
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut bytes = Unstructured::new(bytes);
    let providers: Vec<Provider> = Provider::all().collect();
    let (Ok(provider), Ok(strict)) = (bytes.choose(&providers), bytes.arbitrary()) else {
        return;
    };
    let Ok(schema) = generate::document(&mut bytes) else {
        return;
    };
    let tool = Tool::builder("t", "t")
        .input_schema(Unchecked(schema.clone()))
        .handler(|_: Value, _| async { Ok(()) });
    let tools = tool_set![tool].unwrap();
    let bound = provider
        .clone()
        .strict(strict)
        .skip_refused(true)
        .bind(&tools);
    docs::markdown(&tools);
    let [copied, taken] =
        [Document::new(&schema), Document::take(schema.clone())].map(|d| (d.root, d.definitions));
    assert_eq!(copied, taken, "{schema}");

    let (Ok(original), Ok(bound)) = (RawSchema::new(schema.clone()), bound) else {
        return;
    };
    if let Err(error) = original.check(&Value::Null) {
        assert_eq!(
            error.kind(),
            ErrorKind::InvalidInput,
            "an accepted schema must compile: {schema}"
        );
    }
    drop([Target::DRAFT_07, Target::OPENAPI_3_0].map(|target| original.input(&target)));
    let places = [
        "/input_schema",
        "/function/parameters",
        "/parametersJsonSchema",
    ];
    if let Some(declared) = bound
        .declaration("t")
        .and_then(|entry| places.iter().find_map(|place| entry.pointer(place)))
    {
        assert_eq!(declared["type"], "object", "{schema}");
        if let Err(error) = RawSchema::new(declared.clone()) {
            panic!(
                "{}, strict {strict}: {error}\n{schema}\n{declared}",
                provider.name()
            );
        }
    }
});
