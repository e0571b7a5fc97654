//! Seeded documents made of OpenAPI's own keywords in the wrong places.

use fastrand::Rng;
use serde_json::{Value, json};
use standard_tool::RawSchema;
use standard_tool_openapi::OpenApi;

use crate::support::*;

const KEYWORDS: &str = "$ref type properties required items prefixItems additionalItems additionalProperties allOf \
    anyOf oneOf not if then enum const nullable readOnly writeOnly format pattern patternProperties minimum \
    exclusiveMinimum maxLength multipleOf example examples default dependentRequired dependentSchemas propertyNames \
    contains $recursiveRef deprecated description uniqueItems a b";
const WORDS: &str =
    "a b object array string null file binary ( #/components/schemas/A #/components/schemas/B";

fn pick(rng: &mut Rng, words: &'static str) -> &'static str {
    rng.choice(words.split_whitespace().collect::<Vec<_>>())
        .unwrap()
}

fn object(rng: &mut Rng, depth: u8) -> Value {
    (0..rng.u8(..5))
        .map(|_| (pick(rng, KEYWORDS), any(rng, depth)))
        .collect()
}

fn any(rng: &mut Rng, depth: u8) -> Value {
    match rng.u8(..if depth == 0 { 5 } else { 10 }) {
        0 => rng.bool().into(),
        1 => rng
            .choice([json!(null), json!(-1), json!(0), json!(2.5), json!(1e300)])
            .unwrap(),
        2 | 3 => pick(rng, WORDS).into(),
        4 => reference(pick(rng, "A B")),
        5 | 6 => (0..rng.u8(..3)).map(|_| any(rng, depth - 1)).collect(),
        _ => object(rng, depth - 1),
    }
}

#[test]
fn whatever_is_imported_has_schemas_that_compile() {
    let mut imported = 0;
    for seed in 0..2_000 {
        let rng = &mut Rng::with_seed(seed);
        let media_type = pick(rng, "application/json multipart/form-data text/plain */*");
        let operation = json!({
            "parameters": [{"name": "a", "in": "query", "schema": object(rng, 2)}],
            "requestBody": body(media_type, object(rng, 3)),
            "responses": {"200": body("application/json", object(rng, 2))},
        });
        let document = document(
            "post /",
            operation,
            json!({"A": object(rng, 3), "B": object(rng, 3)}),
        );
        let import = OpenApi::from_value(document)
            .unwrap()
            .check_output(true)
            .import()
            .unwrap();
        assert_eq!(import.tools().len() + import.skipped().len(), 1);
        for tool in import.tools().iter() {
            for schema in [tool.input_json_schema(), tool.output_json_schema()]
                .into_iter()
                .flat_map(Result::unwrap)
            {
                RawSchema::new(schema.clone())
                    .unwrap_or_else(|error| panic!("seed {seed}: {error} in {schema}"));
            }
            imported += 1;
        }
    }
    assert!(imported > 500, "only {imported} documents reached the end");
}
