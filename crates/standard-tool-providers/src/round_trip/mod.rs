//! For every provider: a valid argument, encoded, fits the declared schema and decodes to itself, unless the report
//! says `narrowed`. `ROUND_TRIP_SEEDS=5000` runs more seeds.

mod generate;

use fastrand::Rng;
use serde_json::{Value, json};
use standard_tool::RawSchema;
use standard_tool_schema::Document;

use crate::{
    FindingKind, apis,
    decode::{Decoder, undo},
    rewrite::{Recipe, Rewritten, plan::Plan, rewrite},
};

/// What a perfect model would send.
fn encode(rewritten: &Rewritten, plan: &Plan, value: Value) -> Option<Value> {
    let value = plan
        .down
        .iter()
        .try_fold(value, |value, inverse| inverse.encode(value))?;
    let inside = |plan: Option<&Plan>, part: Value| {
        plan.map_or(Some(part.clone()), |plan| encode(rewritten, plan, part))
    };
    let value = match (&plan.reference, value) {
        (Some(reference), value) => encode(rewritten, &rewritten.plans[reference], value)?,
        (_, value) if !plan.branches.is_empty() => plan.branches.iter().find_map(|branch| {
            let sent = encode(rewritten, &branch.plan, value.clone())?;
            let means_it = undo::follow(rewritten, &branch.plan, sent.clone(), 500)
                .is_ok_and(|back| back == value);
            (means_it && undo::fits(rewritten, branch, &sent)).then_some(sent)
        })?,
        (_, Value::Object(fields)) => fields
            .into_iter()
            .map(|(name, field)| Some((name.clone(), inside(plan.field(&name), field)?)))
            .collect::<Option<_>>()?,
        (_, Value::Array(items)) => items
            .into_iter()
            .enumerate()
            .map(|(index, item)| inside(plan.item(index), item))
            .collect::<Option<_>>()?,
        (_, scalar) => scalar,
    };
    plan.up
        .iter()
        .try_fold(value, |value, inverse| inverse.encode(value))
}

#[test]
fn a_valid_argument_survives_the_trip_to_every_provider() {
    let seeds = std::env::var("ROUND_TRIP_SEEDS").map_or(150, |seeds| seeds.parse().unwrap());
    let mut as_text = 0;
    let (mut trips, mut narrowed, mut failures) = (0, 0, Vec::new());
    for seed in 0..seeds {
        let rng = &mut Rng::with_seed(seed);
        let schema = generate::document(rng);
        let original = RawSchema::new(schema.clone()).unwrap();
        let document = Document::take(schema.clone());
        // A root that is silent on its fields stands for a tool without parameters.
        if schema == true
            || document.root == json!({"type": "object"})
            || document.root == json!({})
        {
            continue;
        }
        let values = (0..12).map(|_| {
            let maker = generate::Maker {
                schema: &schema,
                aims: Default::default(),
            };
            (generate::value(rng, &maker, &schema, 9), maker.aims.take())
        });
        let values: Vec<_> = values
            .filter(|(value, _)| original.is_valid(value))
            .take(4)
            .collect();
        let misses = |(part, made): &(Value, Value)| {
            !RawSchema::new(document.standalone(part))
                .unwrap()
                .is_valid(made)
        };
        let modes = apis::all().flat_map(|api| {
            [
                Some((api.name, &api.rules)),
                api.strict.as_ref().map(|s| (api.name, &s.rules)),
            ]
        });
        for (mode, (name, rules)) in modes.flatten().enumerate() {
            let recipe = Recipe {
                as_null: rng.usize(..3),
                ..Recipe::new(rules)
            };
            let rewritten =
                rewrite(&document, recipe).unwrap_or_else(|limit| panic!("seed {seed}: {limit}"));
            if rewritten
                .changes
                .iter()
                .any(|change| change.kind == FindingKind::Narrowed)
            {
                narrowed += values.len();
                continue;
            }
            let declared = rewritten.declared.standalone(&rewritten.declared.root);
            let validator = RawSchema::new(declared.clone())
                .unwrap_or_else(|error| panic!("seed {seed}, {name}: {error}"));
            let root = rewritten.plans.get("#");
            let sent: Vec<_> = values
                .iter()
                .map(|(v, _)| {
                    root.map_or(Some(v.clone()), |plan| encode(&rewritten, plan, v.clone()))
                })
                .collect();
            let decoder = Decoder::new(document.clone(), recipe).ok().unwrap();
            for ((value, aims), sent) in values.iter().zip(sent) {
                // It is valid by luck, as the undeclared fields of another branch, and no model is shown those.
                if sent.is_none() && aims.iter().any(misses) {
                    continue;
                }
                trips += 1;
                for text in sent
                    .iter()
                    .flat_map(|sent| [sent.to_string(), format!("{sent:#}")])
                {
                    if let Some(decoded) = decoder.decode_text(&text) {
                        as_text += 1;
                        let decoded = serde_json::from_str::<Value>(&decoded).ok();
                        assert_eq!(decoded.as_ref(), Some(value), "seed {seed}, {name}: {text}");
                    }
                }
                let back = sent
                    .clone()
                    .ok_or("it can't be encoded".to_owned())
                    .and_then(|sent| {
                        validator
                            .check(&sent)
                            .map_err(|error| format!("the declared schema says {error}"))?;
                        decoder
                            .decode(sent.into())
                            .map(|decoded| decoded.0)
                            .map_err(|error| error.to_string())
                    });
                if back.as_ref() != Ok(value) {
                    let sent = sent.unwrap_or_default();
                    let original = document.standalone(&document.root);
                    failures.push((seed, format!("seed {seed}, {name} ({mode})\n{original}\n{declared}\nvalue {value}\nsent {sent}\nback {back:?}\n")));
                }
            }
        }
    }
    println!("{trips} trips, and {narrowed} skipped as narrowed");
    let failed = failures.len();
    failures.sort_by_key(|(seed, text)| (*seed, text.len()));
    failures.dedup_by_key(|(seed, _)| *seed);
    let shown: Vec<String> = failures
        .into_iter()
        .map(|(_, text)| text)
        .take(20)
        .collect();
    assert!(
        failed == 0,
        "{failed} of {trips} failed; the shortest of each seed:\n{}",
        shown.join("\n")
    );
    assert!(
        trips > 20 * seeds as usize && as_text * 2 > trips && narrowed * 5 < trips,
        "too few trips are tried"
    );
}
