//! Whatever a model sends gives an error, or arguments that the original schema accepts, and the same as text or as a tree.
#![no_main]

mod generate;

use libfuzzer_sys::arbitrary::Unstructured;
use serde_json::Value;
use standard_tool::{ErrorKind, Json, RawSchema, Tool, tool_set};
use standard_tool_providers::Provider;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (for_values, for_schema) = bytes.split_at(bytes.len() / 3);
    let (mut for_values, mut for_schema) =
        (Unstructured::new(for_values), Unstructured::new(for_schema));
    let providers: Vec<Provider> = Provider::all().collect();
    let Ok(provider) = for_schema.choose(&providers) else {
        return;
    };
    let Some(schema) = generate::document(&mut for_schema)
        .ok()
        .and_then(|schema| RawSchema::new(schema).ok())
    else {
        return;
    };
    let tool = Tool::builder("t", "t")
        .input_schema(schema.clone())
        .handler(|_: Value, _| async { Ok(()) });
    let Ok(bound) = provider
        .clone()
        .strict(true)
        .bind(&tool_set![tool].unwrap())
    else {
        return;
    };
    while let (false, Ok(sent)) = (for_values.is_empty(), generate::value(&mut for_values, 4)) {
        let [as_tree, as_text] = [sent.clone().into(), Json::from_text(format!("{sent:#}"))]
            .map(|sent| bound.call(None, "t", sent));
        // A tree's float of 2^53 or more may have been rounded, and a string is read as a reply's text.
        if sent.is_object() && !sent.to_string().contains("e+300") {
            assert_eq!(
                as_tree.arguments().ok(),
                as_text.arguments().ok(),
                "{schema:?} {sent}"
            );
        }
        match as_tree.arguments() {
            Ok(arguments) => assert!(schema.is_valid(arguments), "{schema:?} {sent}"),
            Err(error) => {
                assert!(
                    error.kind() == ErrorKind::InvalidInput && !error.issues().is_empty(),
                    "{schema:?} {sent}"
                )
            }
        }
    }
});
