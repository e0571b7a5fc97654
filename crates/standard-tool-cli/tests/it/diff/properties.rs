//! No value may contradict a `compatible`, and nearly every break has its example.

use std::{collections::BTreeMap, fs, path::PathBuf};

use fastrand::Rng;
use serde_json::{Value, json};

use super::{
    INPUT, OUTPUT, check_examples, diff, diff_each,
    mutations::{mutated, random, respelled},
    validator,
    values::value,
    with_a,
};

/// How the pairs of one run came out.
#[derive(Debug, Default)]
struct Tally {
    /// By the worst finding.
    pairs: BTreeMap<String, usize>,
    /// Values that a compatible change had to keep accepting.
    values_held: usize,
}

/// `STANDARD_TOOL_SEED` tries other cases.
fn rng() -> Rng {
    let seed = std::env::var("STANDARD_TOOL_SEED");
    Rng::with_seed(seed.map_or(17, |seed| seed.parse().unwrap()))
}

/// Holds each verdict to the values that `values_for` gives for the sender's schema.
fn hold(
    side: &str,
    pairs: &[(Value, Value)],
    mut values_for: impl FnMut(&Value) -> Vec<Value>,
) -> Tally {
    let mut tally = Tally::default();
    for ((old, new), findings) in pairs.iter().zip(diff_each(side, pairs)) {
        let worst = findings.first().and_then(|it| it["kind"].as_str());
        *tally
            .pairs
            .entry(worst.unwrap_or("none").into())
            .or_default() += 1;
        let directions = match (worst, side) {
            (None, _) => vec![(old, new), (new, old)],
            (Some("compatible"), INPUT) => vec![(old, new)],
            (Some("compatible"), _) => vec![(new, old)],
            _ => continue,
        };
        for (sender, receiver) in directions {
            let (Some(sends), Some(receives)) = (validator(sender), validator(receiver)) else {
                continue;
            };
            for value in values_for(sender) {
                // Arguments are an object, even if the schema doesn't say so.
                if sends.is_valid(&value) && (side == OUTPUT || value.is_object()) {
                    tally.values_held += 1;
                    let context = || format!("old {old}\nnew {new}\n{}", json!(findings));
                    assert!(receives.is_valid(&value), "{side}: {value}\n{}", context());
                }
            }
        }
    }
    println!("{side}: {tally:?}");
    tally
}

fn hold_to_random_values(side: &str, pairs: &[(Value, Value)], rng: &mut Rng) -> Tally {
    hold(side, pairs, |schema| {
        (0..60).map(|_| value(rng, schema, schema, 8)).collect()
    })
}

#[test]
fn no_value_contradicts_a_verdict_on_random_schemas() {
    let rng = &mut rng();
    for side in [INPUT, OUTPUT] {
        let mut pairs = Vec::new();
        for _ in 0..400 {
            let mut old = with_a(random(rng, 3));
            if rng.u8(..4) == 0 {
                old["properties"]["b"] = json!({"$ref": "#"});
            }
            pairs.push((mutated(rng, &old), old));
        }
        let tally = hold_to_random_values(side, &pairs, rng);
        assert!(tally.pairs["compatible"] > 40 && tally.values_held > 2000);
        assert!(tally.pairs["breaking"] > 80);
    }
}

fn corpus(folder: &str) -> PathBuf {
    let corpus = std::env::var("STANDARD_TOOL_CORPUS").expect("STANDARD_TOOL_CORPUS is not set");
    PathBuf::from(corpus).join(folder)
}

fn read(path: PathBuf) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

fn read_all(folder: &str) -> Vec<Value> {
    let entries = fs::read_dir(corpus(folder)).unwrap();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.is_file());
    paths.sort();
    paths.into_iter().map(read).collect()
}

fn real_schemas(side: &str) -> Vec<Value> {
    let lists = read_all("tools");
    let tools = lists.iter().flat_map(|it| it["tools"].as_array().unwrap());
    let schemas = tools.filter_map(|tool| tool.get(side));
    schemas
        .filter(|it| validator(it).is_some())
        .cloned()
        .collect()
}

#[test]
#[ignore = "needs third-party data in STANDARD_TOOL_CORPUS"]
fn no_value_contradicts_a_verdict_on_mutated_real_tools() {
    let rng = &mut rng();
    for side in [INPUT, OUTPUT] {
        let mut pairs = Vec::new();
        for schema in real_schemas(side) {
            let changed = mutated(rng, &schema);
            if validator(&changed).is_some() {
                pairs.extend([(schema.clone(), changed.clone()), (changed, schema)]);
            }
        }
        let tally = hold_to_random_values(side, &pairs, rng);
        assert!(tally.pairs["compatible"] * 5 > pairs.len());
        assert!(tally.values_held > 5 * pairs.len());
    }
}

#[test]
#[ignore = "needs third-party data in STANDARD_TOOL_CORPUS"]
fn respelling_a_real_tool_changes_nothing() {
    let rng = &mut rng();
    for side in [INPUT, OUTPUT] {
        let schemas = real_schemas(side).into_iter();
        let pairs: Vec<_> = schemas.map(|it| (respelled(rng, &it), it)).collect();
        assert_eq!(diff_each(side, &pairs).concat(), [] as [Value; 0]);
    }
}

#[test]
#[ignore = "needs third-party data in STANDARD_TOOL_CORPUS"]
fn a_bound_on_a_required_string_is_proved_to_break() {
    let bounds = [("maxLength", 3), ("maxLength", 300), ("minLength", 25)];
    let mut bounds = bounds.into_iter().cycle();
    let mut pairs = Vec::new();
    for schema in real_schemas(INPUT) {
        let required = schema["required"].as_array().into_iter().flatten();
        for name in required.filter_map(Value::as_str) {
            let field = &schema["properties"][name];
            // Whether a bound breaks one of these depends on what is there already.
            let is_bounded = ["enum", "const", "maxLength", "minLength"].map(|it| field.get(it));
            if field["type"] == "string" && is_bounded == [None; 4] {
                let (keyword, bound) = bounds.next().unwrap();
                let mut bounded = schema.clone();
                bounded["properties"][name][keyword] = bound.into();
                pairs.push((schema.clone(), bounded));
            }
        }
    }
    let findings = diff_each(INPUT, &pairs);
    let is_proved = |findings: &&Vec<Value>| findings.iter().any(|it| it["example"].is_object());
    let proved = findings.iter().filter(is_proved).count();
    println!("{proved} of {} are proved", pairs.len());
    assert!(pairs.len() > 500 && proved * 100 >= pairs.len() * 97);
}

/// Its schemas use every keyword, and its values sit at their edges.
#[test]
#[ignore = "needs third-party data in STANDARD_TOOL_CORPUS"]
fn no_value_of_the_json_schema_test_suite_contradicts_a_verdict() {
    let rng = &mut rng();
    let mut pairs = Vec::new();
    let mut values = Vec::new();
    for file in read_all("json-schema-suite/draft2020-12") {
        let groups = file.as_array().unwrap();
        let tests = groups.iter().flat_map(|it| it["tests"].as_array().unwrap());
        values.extend(tests.map(|test| test["data"].clone()));
        let schemas = groups.iter().map(|group| &group["schema"]);
        let schemas: Vec<&Value> = schemas.filter(|it| validator(it).is_some()).collect();
        for old in &schemas {
            for new in [(); 3].map(|()| schemas[rng.usize(..schemas.len())]) {
                pairs.push(((*old).clone(), new.clone()));
            }
        }
    }
    let tally = hold(OUTPUT, &pairs, |_| values.clone());
    assert!(tally.pairs["compatible"] > 20);
}

#[test]
#[ignore = "needs third-party data in STANDARD_TOOL_CORPUS"]
fn two_real_releases() {
    let [old, new] =
        ["antv-chart-2025", "antv-chart"].map(|it| read(corpus(&format!("tools/{it}.json"))));
    assert_eq!(diff(&new, &new), [] as [Value; 0]);
    for (old, new) in [(&old, &new), (&new, &old)] {
        let findings = diff(old, new);
        for finding in &findings {
            let schema = |list: &Value| {
                let mut tools = list["tools"].as_array().unwrap().iter();
                tools.find(|it| it["name"] == finding["tool"]).unwrap()[INPUT].clone()
            };
            if finding["kind"] == "breaking" && finding["path"] != "" {
                assert!(finding["example"].is_object(), "{finding}");
                check_examples(
                    INPUT,
                    &schema(old),
                    &schema(new),
                    std::slice::from_ref(finding),
                );
            }
        }
        assert!(findings.iter().any(|it| it["example"].is_object()));
    }
}
