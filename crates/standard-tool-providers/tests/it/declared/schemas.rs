//! Random schemas, with `allOf` and `$ref` around any construct, and tags that have defaults.

use fastrand::Rng;
use serde_json::{Map, Value, json};

const NAMES: [&str; 8] = ["a", "b", "key", "value", "input", "item1", "a b", "名前"];

/// Whether a schema has the constraints that some provider has to restate.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Constraints {
    Kept,
    LeftOut,
}

/// One seed gives the same structure with and without the constraints.
pub(super) fn schema(seed: u64, constraints: Constraints) -> Value {
    let mut maker = Maker {
        rng: Rng::with_seed(seed),
        constraints,
        definitions: Map::new(),
    };
    let mut root = if maker.rng.u8(..4) == 0 {
        maker.union(2)
    } else {
        maker.object(2)
    };
    root = maker.wrapped(root);
    root["$defs"] = maker.definitions.into();
    root
}

struct Maker {
    rng: Rng,
    constraints: Constraints,
    definitions: Map<String, Value>,
}

impl Maker {
    fn any(&mut self, depth: u8) -> Value {
        let schema = match (depth.checked_sub(1), self.rng.u8(..14)) {
            (None, _) | (_, 0..=2) => self.scalar(),
            (Some(depth), 3 | 4) => self.object(depth),
            (Some(depth), 5) => json!({"type": "array", "items": self.any(depth)}),
            (Some(depth), 6) => json!({"type": "object", "additionalProperties": self.any(depth)}),
            (Some(depth), 7) => {
                let slots = [self.any(depth), self.scalar()];
                json!({"type": "array", "prefixItems": slots, "items": false, "minItems": 1})
            }
            (Some(depth), 8) => {
                json!({"anyOf": [self.any(depth), {"type": "null"}], "default": null})
            }
            (Some(depth), 9) => json!({"anyOf": [self.any(depth), self.any(depth)]}),
            (_, 10) => [json!({}), json!({"type": "object"})][self.rng.usize(..2)].clone(),
            (Some(depth), _) => self.union(depth),
        };
        self.wrapped(schema)
    }

    /// The same schema, reached in another way.
    fn wrapped(&mut self, mut schema: Value) -> Value {
        match self.rng.u8(..8) {
            0 => json!({"allOf": [{"description": "Wrapped."}, schema]}),
            1 if schema.get("type").is_some() => {
                let types = schema.as_object_mut().unwrap().remove("type");
                json!({"allOf": [schema, {"type": types}]})
            }
            2 | 3 => {
                let name = format!("D{}", self.definitions.len());
                self.definitions.insert(name.clone(), schema);
                self.wrapped(json!({"$ref": format!("#/$defs/{name}")}))
            }
            _ => schema,
        }
    }

    fn constrained(&self, mut schema: Value, keyword: &str, value: Value) -> Value {
        if self.constraints == Constraints::Kept {
            schema[keyword] = value;
        }
        schema
    }

    fn scalar(&mut self) -> Value {
        let (text, integer) = (json!({"type": "string"}), json!({"type": "integer"}));
        match self.rng.u8(..10) {
            0 => text,
            1 => self.constrained(text, "pattern", json!("^(?!s.*7$)")),
            2 => integer,
            3 => self.constrained(integer, "exclusiveMinimum", json!(1)),
            4 => self.constrained(integer, "not", json!({"const": 2})),
            5 => json!({"type": "boolean", "default": false}),
            6 => json!({"type": ["integer", "null"]}),
            7 => json!({"enum": ["x", "y"]}),
            8 => json!({"enum": [1, 2.0]}),
            _ => json!({"enum": [[1], {"a": 1}]}),
        }
    }

    fn object(&mut self, depth: u8) -> Value {
        let mut object = json!({"type": "object", "properties": {}});
        let mut required = Vec::new();
        let first = self.rng.usize(..NAMES.len());
        for name in NAMES.iter().cycle().skip(first).take(self.rng.usize(1..4)) {
            object["properties"][name] = self.any(depth);
            if self.rng.bool() {
                required.push(*name);
            }
        }
        object["required"] = required.into();
        match self.rng.u8(..8) {
            0 => object["additionalProperties"] = self.any(depth),
            1 => object["additionalProperties"] = false.into(),
            2 => object["properties"]["again"] = json!({"type": "array", "items": {"$ref": "#"}}),
            _ => {}
        }
        object
    }

    /// Alternatives that only their tags tell apart, as pydantic writes them. The tag may be one
    /// level further in.
    fn union(&mut self, depth: u8) -> Value {
        let nesting = self.rng.u8(..6);
        let mut branches = Vec::new();
        for tag in ["delete", "archive", "copy"]
            .into_iter()
            .take(self.rng.usize(2..4))
        {
            let tagged = self.tagged(tag, depth);
            branches.push(match nesting {
                0 => json!({"type": "object", "properties": {"inner": tagged}, "required": ["inner"]}),
                1 => json!({"type": "array", "items": tagged, "minItems": 1}),
                _ => tagged,
            });
        }
        let is_exclusive = self.rng.bool() && self.constraints == Constraints::Kept;
        json!({(if is_exclusive { "oneOf" } else { "anyOf" }): branches})
    }

    fn tagged(&mut self, tag: &str, depth: u8) -> Value {
        let kind = match self.rng.bool() {
            true => json!({"const": tag, "default": tag}),
            false => json!({"type": "string", "enum": [tag], "default": tag}),
        };
        let fields = json!({"id": {"type": "string"}, "kind": self.wrapped(kind)});
        let mut object = json!({"type": "object", "properties": fields, "required": ["id"]});
        if self.rng.bool() {
            object["properties"][format!("of_{tag}")] = self.any(depth);
        }
        self.wrapped(object)
    }
}
