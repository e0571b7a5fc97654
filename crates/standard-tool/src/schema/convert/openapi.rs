//! From 2020-12 to the Schema Object of OpenAPI 3.0, which has no place for definitions and so no references.

use serde_json::{Map, Value, json};

use super::{Growth, draft07::simplify_contains, unevaluated};
use crate::schema::{
    document::Document,
    shape::Types,
    walk::{ANNOTATIONS, also, remove, subschemas_mut},
};

const KEYWORDS: &str = "title description default example deprecated readOnly writeOnly nullable discriminator xml \
    externalDocs type format enum multipleOf minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength \
    pattern items minItems maxItems uniqueItems properties required additionalProperties minProperties maxProperties \
    allOf anyOf oneOf not";

type Node = Map<String, Value>;

pub(super) fn convert(document: &Document) -> Result<Value, String> {
    let mut schema = document.root.clone();
    Converter {
        document,
        inside: vec!["#".to_owned()],
        growth: Growth::default(),
    }
    .convert(&mut schema, 0)?;
    Ok(schema)
}

struct Converter<'a> {
    document: &'a Document,
    inside: Vec<String>,
    growth: Growth,
}

impl Converter<'_> {
    fn convert(&mut self, schema: &mut Value, depth: usize) -> Result<(), String> {
        self.growth.count(depth)?;
        let Value::Object(node) = schema else {
            *schema = if *schema == false {
                json!({"not": {}})
            } else {
                json!({})
            };
            return Ok(());
        };
        unevaluated::replace(node, self.document)?;
        simplify_contains(node)?;
        let reference = remove(node, "$ref");
        // In 2020-12 this is an unknown word, and here it would let null in.
        remove(node, "nullable");
        refuse_the_inexpressible(node)?;
        conditions_as_unions(node);
        literals_and_bounds(node);
        split_types(node);
        node.retain(|keyword, _| {
            keyword.starts_with("x-") || KEYWORDS.split(' ').any(|known| known == keyword)
        });
        // The one place where a boolean is allowed.
        let is_flag = node
            .get("additionalProperties")
            .is_some_and(Value::is_boolean);
        let flag = if is_flag {
            remove(node, "additionalProperties")
        } else {
            None
        };
        subschemas_mut(schema).try_for_each(|child| self.convert(child, depth + 1))?;
        let Value::Object(node) = schema else {
            return Ok(());
        };
        node.extend(flag.map(|flag| ("additionalProperties".to_owned(), flag)));
        one_type(node);
        match reference {
            Some(Value::String(reference)) => self.inline(node, reference, depth),
            _ => Ok(()),
        }
    }

    fn inline(&mut self, node: &mut Node, reference: String, depth: usize) -> Result<(), String> {
        if self.inside.contains(&reference) {
            return Err(format!(
                "a Schema Object that stands alone can't be recursive, and `{reference}` is"
            ));
        }
        let mut target = self
            .document
            .resolve(&reference)
            .cloned()
            .unwrap_or(Value::Bool(true));
        self.inside.push(reference);
        self.convert(&mut target, depth + 1)?;
        self.inside.pop();
        match target {
            Value::Object(target)
                if node
                    .keys()
                    .all(|keyword| ANNOTATIONS.contains(&keyword.as_str())) =>
            {
                for (keyword, value) in target {
                    node.entry(keyword).or_insert(value);
                }
            }
            target => also(node, target),
        }
        Ok(())
    }
}

fn refuse_the_inexpressible(node: &Node) -> Result<(), String> {
    let allows_any_name =
        |names: &Value| [json!(true), json!({}), json!({"type": "string"})].contains(names);
    let refused = ["prefixItems", "patternProperties", "propertyNames"]
        .into_iter()
        .find(|keyword| {
            node.get(*keyword)
                .is_some_and(|value| *keyword != "propertyNames" || !allows_any_name(value))
        });
    refused.map_or(Ok(()), |keyword| {
        Err(format!("it has nothing like `{keyword}`"))
    })
}

fn conditions_as_unions(node: &mut Node) {
    if let Some(condition) = remove(node, "if") {
        let mut arm = |keyword: &str| remove(node, keyword).unwrap_or(json!({}));
        let (then, otherwise) = (arm("then"), arm("else"));
        also(
            node,
            json!({"anyOf": [{"allOf": [condition, then]}, {"allOf": [{"not": condition}, otherwise]}]}),
        );
    }
    if let Some(wanted) = remove(node, "contains") {
        also(
            node,
            json!({"not": {"type": "array", "items": {"not": wanted}}}),
        );
    }
    for keyword in ["dependentRequired", "dependentSchemas"] {
        let Some(Value::Object(dependencies)) = remove(node, keyword) else {
            continue;
        };
        for (name, needs) in dependencies {
            let needs = if needs.is_array() {
                json!({"required": needs})
            } else {
                needs
            };
            also(
                node,
                json!({"anyOf": [{"not": {"type": "object", "required": [name]}}, needs]}),
            );
        }
    }
}

fn literals_and_bounds(node: &mut Node) {
    match remove(node, "const") {
        Some(value) if node.contains_key("enum") => also(node, json!({"enum": [value]})),
        Some(value) => drop(node.insert("enum".to_owned(), json!([value]))),
        None => {}
    }
    // These lists may not be empty.
    let mut remove_empty =
        |keyword: &str| node.get(keyword) == Some(&json!([])) && remove(node, keyword).is_some();
    remove_empty("required");
    if remove_empty("enum") {
        also(node, false.into());
    }
    if let Some(first) = node
        .get("examples")
        .and_then(|examples| examples.get(0))
        .cloned()
    {
        node.entry("example").or_insert(first);
    }
    for (exclusive, inclusive) in [
        ("exclusiveMinimum", "minimum"),
        ("exclusiveMaximum", "maximum"),
    ] {
        match remove(node, exclusive) {
            Some(bound) if node.contains_key(inclusive) => also(node, json!({exclusive: bound})),
            Some(bound) => node.extend([
                (inclusive.to_owned(), bound),
                (exclusive.to_owned(), true.into()),
            ]),
            None => {}
        }
    }
}

/// Leaves at most one type beside null.
fn split_types(node: &mut Node) {
    let Some(Value::Array(names)) = node.get("type") else {
        return;
    };
    if names.iter().filter(|name| *name != "null").count() > 1 {
        let branches: Value = names.iter().map(|name| json!({"type": name})).collect();
        remove(node, "type");
        if node.contains_key("anyOf") {
            also(node, json!({"anyOf": branches}));
        } else {
            node.insert("anyOf".to_owned(), branches);
        }
    }
}

fn one_type(node: &mut Node) {
    let Some(declared) = node.get("type") else {
        return;
    };
    let types = Types::declared(&Node::from_iter([("type".to_owned(), declared.clone())]));
    let name = types.without(Types::NULL).names().first().copied();
    // `nullable` only counts beside a type, so null alone is a nullable string that allows no string.
    node.insert("type".to_owned(), name.unwrap_or("string").into());
    if types.overlaps(Types::NULL) {
        node.insert("nullable".to_owned(), true.into());
    }
    match name {
        Some("array") => _ = node.entry("items").or_insert(json!({})),
        None if node.contains_key("enum") => also(node, json!({"enum": [null]})),
        None => drop(node.insert("enum".to_owned(), json!([null]))),
        Some(_) => {}
    }
}
