//! Random schemas over a few names, held against many objects with those names. The verdicts come
//! from the jsonschema crate. `RESHAPE_SEEDS=20000` runs more seeds.

use fastrand::Rng;
use futures_executor::block_on;
use jsonschema::Validator;
use serde_json::{Map, Value, json};
use standard_tool::{Context, Error, PathSegment, Tool};

use super::{declared, echo};

const NAMES: [&str; 3] = ["p", "a", "b"];

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("RESHAPE_SEEDS").map_or(150, |seeds| seeds.parse().unwrap())
}

fn scalars() -> [Value; 3] {
    [json!("x"), json!("y"), json!(1)]
}

struct Maker {
    rng: Rng,
    definitions: Map<String, Value>,
}

impl Maker {
    fn document(seed: u64) -> Value {
        let mut maker = Self {
            rng: Rng::with_seed(seed),
            definitions: Map::new(),
        };
        let mut root = maker.object(2);
        root["$defs"] = maker.definitions.into();
        root
    }

    fn name(&mut self) -> &'static str {
        NAMES[self.rng.usize(..NAMES.len())]
    }

    fn field(&mut self, depth: u8) -> Value {
        match self.rng.u8(..10) {
            0 | 1 => json!({}),
            2 | 3 => json!({"type": "string"}),
            4 => json!({"const": scalars()[self.rng.usize(..3)]}),
            5 => json!({"enum": ["x", 1], "default": "x"}),
            6 => json!({"$ref": "#"}),
            7 => json!({"items": self.object(depth.saturating_sub(1))}),
            _ if depth == 0 => json!({}),
            _ => self.object(depth - 1),
        }
    }

    /// A definition is made once it is whole, so none loops without a step into the value.
    fn object(&mut self, depth: u8) -> Value {
        if !self.definitions.is_empty() && self.rng.u8(..6) == 0 {
            let index = self.rng.usize(..self.definitions.len());
            return json!({"$ref": format!("#/$defs/D{index}")});
        }
        let mut object = json!({});
        for _ in 0..self.rng.usize(..3) {
            let name = self.name();
            object["properties"][name] = self.field(depth);
        }
        for _ in 0..self.rng.usize(..3) {
            self.add_keyword(&mut object, depth);
        }
        if self.rng.u8(..4) > 0 {
            return object;
        }
        let name = format!("D{}", self.definitions.len());
        self.definitions.insert(name.clone(), object);
        json!({"$ref": format!("#/$defs/{name}")})
    }

    fn add_keyword(&mut self, object: &mut Value, depth: u8) {
        let inner = depth.saturating_sub(1);
        let (keyword, value) = match self.rng.u8(..if depth == 0 { 10 } else { 22 }) {
            0..=2 => ("required", json!([self.name()])),
            3 => ("dependentRequired", json!({self.name(): [self.name()]})),
            4 => ("minProperties", json!(self.rng.u8(..3))),
            5 => ("maxProperties", json!(self.rng.u8(1..3))),
            6 => ("additionalProperties", self.rest()),
            7 => ("unevaluatedProperties", self.rest()),
            8 => ("patternProperties", json!({"^[pa]": {"type": "string"}})),
            9 => ("type", json!("object")),
            10..=12 => ("allOf", json!([self.object(inner), self.object(inner)])),
            13 | 14 => ("anyOf", json!([self.object(inner), self.object(inner)])),
            15 => ("oneOf", json!([self.object(inner), self.object(inner)])),
            16 | 17 => {
                let tag = self.name();
                let branches = ["x", "y"].map(|value| self.tagged(tag, value, inner));
                ("oneOf", json!(branches))
            }
            18 => ("not", self.object(inner)),
            19 => ("dependentSchemas", json!({self.name(): self.object(inner)})),
            20 if self.rng.bool() => ("enum", json!([{"p": "x", "a": 1}, {"p": 1}, {}])),
            20 => ("propertyNames", json!({"enum": ["b", self.name()]})),
            _ => {
                object["then"] = self.object(inner);
                object["else"] = self.object(inner);
                ("if", self.object(inner))
            }
        };
        object[keyword] = value;
    }

    fn rest(&mut self) -> Value {
        [json!(false), json!({"type": "string"})][self.rng.usize(..2)].clone()
    }

    fn tagged(&mut self, tag: &str, value: &str, depth: u8) -> Value {
        let mut branch = json!({"properties": {self.name(): self.field(depth)}});
        branch["properties"][tag] = json!({"const": value});
        if self.rng.u8(..4) > 0 {
            branch["required"] = json!([tag]);
        }
        branch
    }
}

fn object(rng: &mut Rng, names: &[&str], depth: u8) -> Value {
    let mut fields = Map::new();
    for name in names {
        let field = match rng.usize(..if depth == 0 { 6 } else { 9 }) {
            index @ 0..3 => scalars()[index].clone(),
            3..6 => continue,
            6 => json!([object(rng, &NAMES, depth - 1)]),
            _ => object(rng, &NAMES, depth - 1),
        };
        fields.insert((*name).to_owned(), field);
    }
    fields.into()
}

fn objects(seed: u64, names: &[&str]) -> Vec<Value> {
    let mut rng = Rng::with_seed(seed);
    (0..40).map(|_| object(&mut rng, names, 2)).collect()
}

fn judge(schema: &Value) -> Validator {
    jsonschema::validator_for(schema).unwrap()
}

fn filled(object: &Value, value: &Value) -> Value {
    let mut object = object.clone();
    object["p"] = value.clone();
    object
}

fn run(tool: &Tool, input: &Value) -> Result<Value, Error> {
    block_on(tool.call(input.clone(), Context::new()))
}

#[test]
fn a_pinned_schema_takes_what_the_tool_takes_once_the_value_is_filled() {
    let (mut pinned, mut taken) = (0, 0);
    for seed in seeds() {
        let schema = Maker::document(seed);
        let (original, objects) = (judge(&schema), objects(seed, &["a", "b"]));
        for value in scalars() {
            let fits = |object: &Value| original.is_valid(&filled(object, &value));
            let tool = match echo(schema.clone()).open().pin("p", value.clone()) {
                Ok(tool) => tool,
                Err(error) => {
                    let error = error.to_string();
                    let is_excused =
                        error.contains("no such field") || error.contains("unevaluated");
                    assert!(is_excused || !objects.iter().any(fits), "{error}\n{schema}");
                    continue;
                }
            };
            pinned += 1;
            let told = judge(&declared(&tool));
            for object in &objects {
                let story = || {
                    format!(
                        "seed {seed}: {value} {object}\n{schema}\n{}",
                        declared(&tool)
                    )
                };
                assert_eq!(told.is_valid(object), fits(object), "{}", story());
                let expected = fits(object).then(|| filled(object, &value));
                taken += usize::from(expected.is_some());
                assert_eq!(run(&tool, object).ok(), expected, "{}", story());
            }
        }
    }
    println!("{pinned} pins, {taken} calls taken");
    assert!(pinned * 2 > seeds().count() && taken > 10 * pinned);
}

#[test]
fn a_computed_pin_declares_what_holds_for_a_value_that_fits() {
    let mut compared = 0;
    for seed in seeds() {
        let schema = Maker::document(seed);
        let Ok(tool) = echo(schema.clone()).pin_with("p", |_| Ok(json!("x"))) else {
            continue;
        };
        // Which objects fit the field's schema is too hard to tell here.
        if schema.to_string().contains(r#""p":{"$ref""#) {
            continue;
        }
        let (original, told) = (judge(&schema), judge(&declared(&tool)));
        let others = objects(seed, &["a", "b"]);
        let agrees = |value: &Value| {
            let mut others = others.iter();
            others.all(|other| told.is_valid(other) == original.is_valid(&filled(other, value)))
        };
        let mut values = objects(seed, &NAMES);
        values.extend(scalars());
        // The field's schemas may leave no value at all.
        let is_hopeless = values.iter().all(|value| {
            let mut others = others.iter();
            others.all(|other| !original.is_valid(&filled(other, value)))
        });
        assert!(
            is_hopeless || values.iter().any(agrees),
            "seed {seed}\n{schema}"
        );
        compared += usize::from(!is_hopeless);
    }
    println!("{compared} schemas");
    assert!(compared * 10 > seeds().count());
}

#[test]
fn a_restricted_tool_takes_the_old_calls_with_those_values_and_no_others() {
    let (values, mut taken) = ([json!("x"), json!(1)], 0);
    for seed in seeds() {
        let schema = Maker::document(seed);
        let values = &values[..1 + seed as usize % 2];
        let Ok(tool) = echo(schema.clone()).open().restrict("p", values.to_vec()) else {
            continue;
        };
        let (original, told) = (judge(&schema), judge(&declared(&tool)));
        for object in objects(seed, &NAMES) {
            let story = || format!("seed {seed}: {object}\n{schema}\n{}", declared(&tool));
            let is_taken = run(&tool, &object).is_ok();
            taken += usize::from(is_taken);
            match object.get("p") {
                Some(value) if !values.contains(value) => {
                    assert!(!is_taken, "{}", story());
                    continue;
                }
                Some(_) => assert_eq!(is_taken, original.is_valid(&object), "{}", story()),
                None => {}
            }
            assert_eq!(told.is_valid(&object), is_taken, "{}", story());
        }
    }
    println!("{taken} calls taken");
    assert!(taken * 2 > seeds().count());
}

/// Whether a schema that the value fits declares the key at the end of a path.
fn declares(root: &Value, schema: &Value, value: &Value, path: &[PathSegment]) -> bool {
    let mut standalone = root.clone();
    standalone["$defs"]["Asked"] = schema.clone();
    standalone["$id"] = "urn:root".into();
    let asked = json!({"$ref": "urn:root#/$defs/Asked", "$defs": {"Root": standalone}});
    if !schema.is_object() || !judge(&asked).is_valid(value) {
        return false;
    }
    let own = match path {
        [PathSegment::Key(key)] => schema["properties"].get(key).is_some(),
        [PathSegment::Key(key), rest @ ..] => {
            declares(root, &schema["properties"][key], &value[key], rest)
        }
        [PathSegment::Index(index), rest @ ..] => {
            declares(root, &schema["items"], &value[index], rest)
        }
        _ => false,
    };
    let mut beside = vec![&schema["then"], &schema["else"]];
    beside.extend(
        schema["$ref"]
            .as_str()
            .and_then(|to| root.pointer(&to[1..])),
    );
    for keyword in ["allOf", "anyOf", "oneOf"] {
        beside.extend(schema[keyword].as_array().into_iter().flatten());
    }
    own || beside
        .into_iter()
        .any(|other| declares(root, other, value, path))
}

#[test]
fn closing_refuses_nothing_that_was_declared() {
    let (mut taken, mut strays, mut said) = (0, 0, 0);
    for seed in seeds() {
        let schema = Maker::document(seed);
        let tool = echo(schema.clone()).closed();
        let (original, told) = (judge(&schema), judge(&declared(&tool)));
        for object in objects(seed, &NAMES).into_iter().take(20) {
            let story = || format!("seed {seed}: {object}\n{schema}\n{}", declared(&tool));
            match run(&tool, &object) {
                Ok(_) => {
                    taken += 1;
                    assert!(
                        original.is_valid(&object) && told.is_valid(&object),
                        "{}",
                        story()
                    );
                }
                Err(error) if original.is_valid(&object) => {
                    strays += 1;
                    said += usize::from(!told.is_valid(&object));
                    for issue in error.issues() {
                        let is_declared = declares(&schema, &schema, &object, issue.path());
                        assert!(!is_declared, "{issue}\n{}", story());
                    }
                }
                Err(error) if !error.to_string().contains("unknown field") => {
                    assert!(!told.is_valid(&object), "{}", story());
                }
                Err(_) => {}
            }
        }
    }
    println!("{taken} calls taken, {strays} refused for strays, {said} by the schema too");
    assert!(taken > seeds().count() && said > seeds().count());
}

#[test]
fn text_has_the_same_undeclared_fields_as_a_tree() {
    let mut strays = 0;
    // More seeds than usual, since few schemas are simple enough for the validator to do it all.
    for seed in 0..seeds().end * 4 {
        let schema = Maker::document(seed);
        for tool in [echo(schema.clone()), echo(schema.clone()).closed()] {
            for object in objects(seed, &NAMES).into_iter().take(10) {
                let result = crate::run(&tool, &object.to_string());
                strays +=
                    usize::from(result.is_err_and(|it| it.to_string().contains("unknown field")));
            }
        }
    }
    assert!(strays > seeds().count());
}
