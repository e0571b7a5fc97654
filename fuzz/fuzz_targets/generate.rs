//! JSON from the fuzzer's bytes. Random text is almost never a schema, so keys and values come from short lists.

use libfuzzer_sys::arbitrary::{Result, Unstructured};
use serde_json::{Map, Value, json};

const NAMES: &str = "a b key value input entries other_fields item1 item2 more_items a_b a[b] $ref";
const TYPES: &str = "object array string integer number boolean null";
const ONE: &str = "items additionalProperties propertyNames not if then else contains unevaluatedProperties unevaluatedItems";
const REFERENCES: &str = "# #/$defs/a #/$defs/b #/$defs/n0";

fn word(bytes: &mut Unstructured<'_>, words: &'static str) -> Result<&'static str> {
    bytes.choose(&words.split(' ').collect::<Vec<_>>()).copied()
}

fn several<T>(
    bytes: &mut Unstructured<'_>,
    mut one: impl FnMut(&mut Unstructured<'_>) -> Result<T>,
) -> Result<Vec<T>> {
    (0..bytes.int_in_range(1..=3)?)
        .map(|_| one(bytes))
        .collect()
}

pub fn value(bytes: &mut Unstructured<'_>, depth: u8) -> Result<Value> {
    Ok(
        match bytes.int_in_range(0..=if depth == 0 { 2 } else { 6 })? {
            0 => bytes
                .choose(&[
                    json!(null),
                    json!(true),
                    json!(1),
                    json!(2.0),
                    json!(1e300),
                    json!([]),
                    json!({}),
                ])?
                .clone(),
            1 => word(bytes, NAMES)?.into(),
            2 => word(bytes, "1 true null [ \"é\"")?.into(),
            3 => value(bytes, depth - 1)?.to_string().into(),
            4 => several(bytes, |bytes| value(bytes, depth - 1))?.into(),
            _ => several(bytes, |bytes| {
                Ok((word(bytes, NAMES)?, value(bytes, depth - 1)?))
            })?
            .into_iter()
            .collect(),
        },
    )
}

pub fn document(bytes: &mut Unstructured<'_>) -> Result<Value> {
    let mut root = schema(bytes, 4)?;
    if let Some(root) = root.as_object_mut() {
        let mut definitions = json!({"a": schema(bytes, 3)?, "b": schema(bytes, 3)?});
        // A chain of one definition in which each refers to the next, since costs multiply along it.
        let link = schema(bytes, 3)?.to_string();
        let length = bytes.int_in_range(0..=40)?;
        for n in 0..length {
            let next = link
                .replace("#/$defs/a", "#/$defs/n0")
                .replace("/n0", &format!("/n{}", n + 1));
            definitions[format!("n{n}")] = serde_json::from_str(&next).unwrap();
        }
        definitions[format!("n{length}")] = schema(bytes, 1)?;
        root.insert("$defs".into(), definitions);
    }
    Ok(root)
}

fn schema(bytes: &mut Unstructured<'_>, depth: u8) -> Result<Value> {
    if bytes.is_empty() || bytes.ratio(1, 16)? {
        return Ok(bytes.arbitrary::<bool>()?.into());
    }
    let mut node = Map::new();
    for _ in 0..bytes.int_in_range(0..=4)? {
        let inner = |bytes: &mut Unstructured<'_>| schema(bytes, depth - 1);
        let (keyword, content) = match bytes.int_in_range(0..=if depth == 0 { 8 } else { 14 })? {
            0 | 1 => ("type", word(bytes, TYPES)?.into()),
            2 => ("type", several(bytes, |bytes| word(bytes, TYPES))?.into()),
            3 => ("$ref", word(bytes, REFERENCES)?.into()),
            4 => ("enum", several(bytes, |bytes| value(bytes, 1))?.into()),
            5 => (
                "required",
                several(bytes, |bytes| word(bytes, NAMES))?.into(),
            ),
            6 => (
                word(
                    bytes,
                    "minItems maxItems minProperties maxLength exclusiveMinimum",
                )?,
                bytes.int_in_range(0..=3)?.into(),
            ),
            7 => (
                word(bytes, "pattern format description")?,
                word(bytes, "^a$ (?=a) uri int32")?.into(),
            ),
            8 => (
                word(
                    bytes,
                    "const default const default properties anyOf items required type $ref",
                )?,
                value(bytes, 1)?,
            ),
            9 => (word(bytes, ONE)?, inner(bytes)?),
            10 | 11 => (
                word(bytes, "anyOf oneOf allOf prefixItems")?,
                several(bytes, inner)?.into(),
            ),
            _ => {
                let named = several(bytes, |bytes| Ok((word(bytes, NAMES)?, inner(bytes)?)))?;
                (
                    word(
                        bytes,
                        "properties properties properties patternProperties dependentSchemas",
                    )?,
                    named.into_iter().collect(),
                )
            }
        };
        node.insert(keyword.into(), content);
    }
    Ok(node.into())
}
