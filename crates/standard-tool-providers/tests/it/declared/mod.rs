//! Properties of every call that fits the declared schema, whatever the report says of the tool:
//!
//! - It decodes, or is refused for a constraint that was restated.
//! - Each tag is that of the branch which the model chose.
//! - Nothing is invented, and no string is lost.
//!
//! `DECLARED_SEEDS=5000` runs more seeds.

mod closed;
mod model;
mod schemas;

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::Value;
use standard_tool::RawSchema;
use standard_tool_providers::FindingKind;

use self::{
    model::{Choice, Model, from_openapi},
    schemas::{Constraints, schema},
};
use crate::{Case, case, output::schema_in, provider, saying};

/// One for each table of rules that rewrites differently.
const TARGETS: [&str; 13] = [
    "openai-responses",
    "openai-responses:strict",
    "anthropic",
    "anthropic:strict",
    "gemini",
    "gemini-openapi",
    "ollama",
    "llama-cpp",
    "llama-cpp:strict",
    "vllm",
    "moonshot",
    "xai",
    "portable",
];

#[derive(Debug, Default)]
struct Tally {
    decoded: usize,
    restated: usize,
    look_alike: usize,
    tags: usize,
}

#[test]
fn a_call_that_fits_the_declared_schema_means_what_the_model_chose() {
    let seeds = std::env::var("DECLARED_SEEDS").map_or(100, |seeds| seeds.parse().unwrap());
    let mut tally = Tally::default();
    for seed in 0..seeds {
        for target in TARGETS {
            try_calls(seed, target, &mut tally);
        }
    }
    println!("{tally:?}");
    let enough = 10 * seeds as usize;
    assert!(
        tally.decoded > enough && tally.tags > enough,
        "too few calls are tried"
    );
    assert!(tally.restated > 0 && tally.look_alike * 50 < tally.decoded);
}

#[test]
fn an_answer_that_fits_the_declared_schema_keeps_its_values() {
    let mut parsed = 0;
    for seed in 0..60 {
        // These have rules or a root of their own for output.
        for name in ["gemini", "anthropic"] {
            let written = schema(seed, Constraints::LeftOut);
            let output = provider(name).output_schema(RawSchema::new(written.clone()).unwrap());
            let output = output.unwrap();
            let mut report = output.report().iter();
            if report.any(|finding| finding.kind() >= FindingKind::NotStrict) {
                continue;
            }
            let declared = schema_in(&output);
            let validator = RawSchema::new(declared.clone()).unwrap();
            let mut rng = Rng::with_seed(seed);
            let sent = Model::new(&mut rng, &declared).call();
            let Some(sent) = sent.filter(|sent| validator.is_valid(sent)) else {
                continue;
            };
            let answer = output.parse(&saying(name, &sent.to_string()));
            assert!(
                answer.as_ref().is_ok_and(|it| keeps_the_values(&sent, it)),
                "seed {seed}, {name}\n{written}\n{declared}\nsent {sent}\n{answer:?}"
            );
            parsed += 1;
        }
    }
    assert!(parsed > 40, "only {parsed} answers were tried");
}

fn try_calls(seed: u64, target: &str, tally: &mut Tally) {
    let written = schema(seed, Constraints::Kept);
    let case = case(target, written.clone());
    let declared = match target {
        "gemini-openapi" => from_openapi(case.schema()),
        _ => case.schema().clone(),
    };
    let validator = RawSchema::new(declared.clone()).unwrap();
    // llama.cpp's strict mode leaves an optional tag optional, as its plain mode does.
    let is_strict = case.entry()["strict"] == true && !target.starts_with("llama-cpp");
    let mut rng = Rng::with_seed(seed);
    for _ in 0..5 {
        let mut model = Model::new(&mut rng, &declared);
        let Some(sent) = model.call().filter(|sent| validator.is_valid(sent)) else {
            continue;
        };
        let outcome = case.decode(sent.clone());
        let story =
            || format!("seed {seed}, {target}\n{written}\n{declared}\nsent {sent}\n{outcome:?}");
        let Ok(decoded) = &outcome else {
            assert!(
                is_refusal_reported(&case, seed, target, &sent, tally),
                "{}",
                story()
            );
            continue;
        };
        tally.decoded += 1;
        // Where two encodings look alike, the call may be read as another branch's.
        if keeps_the_values(&sent, decoded) {
            // Outside strict mode a model can leave a tag out, and then it has not chosen.
            for choice in model
                .choices
                .iter()
                .filter(|choice| is_strict || choice.is_tag_sent)
            {
                tally.tags += 1;
                assert!(
                    has_tag(decoded, choice),
                    "{} lost its tag: {}",
                    choice.id,
                    story()
                );
            }
        } else {
            assert!(
                has_look_alikes(&case),
                "a value is invented or lost: {}",
                story()
            );
            tally.look_alike += 1;
        }
    }
}

/// A refusal is for a restated constraint if the same tool without its constraints takes the call.
fn is_refusal_reported(
    case: &Case,
    seed: u64,
    target: &str,
    sent: &Value,
    tally: &mut Tally,
) -> bool {
    let relaxed = crate::case(target, schema(seed, Constraints::LeftOut));
    if relaxed.decode(sent.clone()).is_ok() {
        tally.restated += 1;
        return reports(case, FindingKind::Loosened, "is stated in the description");
    }
    tally.look_alike += 1;
    has_look_alikes(case)
}

fn has_look_alikes(case: &Case) -> bool {
    reports(case, FindingKind::Narrowed, "look alike")
}

fn reports(case: &Case, kind: FindingKind, words: &str) -> bool {
    let mut report = case.0.report().iter();
    report.any(|finding| finding.kind() == kind && finding.message().contains(words))
}

fn has_tag(value: &Value, choice: &Choice) -> bool {
    match value {
        Value::Object(_) if value["id"] == choice.id => value["kind"] == choice.tag,
        Value::Object(fields) => fields.values().any(|field| has_tag(field, choice)),
        Value::Array(items) => items.iter().any(|item| has_tag(item, choice)),
        _ => false,
    }
}

fn keeps_the_values(sent: &Value, decoded: &Value) -> bool {
    let (mut given, mut taken) = (Vec::new(), Vec::new());
    scalars(sent, &mut given);
    scalars(decoded, &mut taken);
    let count = |all: &[String], one: &String| all.iter().filter(|other| *other == one).count();
    let distinct: BTreeSet<&String> = given.iter().chain(&taken).collect();
    distinct.into_iter().all(|scalar| match scalar.as_str() {
        // A null may stand for an absent field.
        "null" => count(&taken, scalar) <= count(&given, scalar),
        _ => count(&taken, scalar) == count(&given, scalar),
    })
}

/// Each scalar as text, also those within JSON text, and the keys that the model made up.
fn scalars(value: &Value, found: &mut Vec<String>) {
    match value {
        Value::Object(fields) if fields.contains_key("special") => scalars(&Value::Null, found),
        Value::Object(fields) => {
            for (key, field) in fields {
                if key
                    .strip_prefix('s')
                    .is_some_and(|number| number.parse::<u32>().is_ok())
                {
                    found.push(key.clone());
                }
                scalars(field, found);
            }
        }
        Value::Array(items) => {
            for item in items {
                scalars(item, found);
            }
        }
        Value::String(text) => match serde_json::from_str(text) {
            Ok(inner) => scalars(&inner, found),
            Err(_) => found.push(text.clone()),
        },
        Value::Number(number) => found.push(number.as_f64().unwrap().to_string()),
        other => found.push(other.to_string()),
    }
}
