//! Any text gives an error or tools, and every tool's schemas compile. No tool is called.
//!
//! ```sh
//! mkdir -p fuzz/corpus/openapi_import
//! cargo +nightly fuzz run --sanitizer none openapi_import fuzz/corpus/openapi_import fuzz/seeds/openapi_import
//! ```
#![no_main]

use standard_tool::RawSchema;
use standard_tool_openapi::OpenApi;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(import) = OpenApi::from_text(text).and_then(|api| api.check_output(true).import())
    else {
        return;
    };
    for tool in import.tools().iter() {
        assert!((1..=64).contains(&tool.name().len()), "{}", tool.name());
        for schema in [tool.input_json_schema(), tool.output_json_schema()]
            .into_iter()
            .flat_map(Result::unwrap)
        {
            if let Err(error) = RawSchema::new(schema.clone()) {
                panic!("{error} in {schema}");
            }
        }
    }
});
