//! The same builder calls in any order give the same tool. Only layers keep an order among themselves.

use std::{collections::BTreeSet, time::Duration};

use fastrand::Rng;
use serde_json::{Value, json};
use standard_tool::{Json, ToolSet};
use standard_tool_providers::{Anthropic, OpenAiChat};

use crate::{
    bank::{KEY, Log, at_most_1000, bank, run_in, shown, without_card},
    support::{attribute, traced},
};

type Step = fn(&ToolSet, &Log) -> ToolSet;

const SETTINGS: [Step; 14] = [
    |tools, _| tools.pin("tenant", "acme").unwrap(),
    |tools, _| tools.pin_secret("key", KEY).unwrap(),
    |tools, _| tools.restrict("memo", ["fail", "echo", "long"]).unwrap(),
    |tools, _| tools.closed(),
    |tools, _| tools.open(),
    |tools, _| tools.output_limit(300),
    |tools, _| tools.output_limit(500),
    |tools, _| tools.input_limit(400),
    |tools, _| tools.timeout(Duration::from_secs(60)),
    |tools, _| tools.mask_errors(),
    |tools, _| tools.with_formatted_output(),
    |tools, _| tools.trace_arguments(),
    |tools, _| tools.needs_approval_if(|tool| tool.meta().destructive() == Some(true)),
    |tools, _| OpenAiChat::new().strict(true).fit(tools).unwrap(),
];

const LAYERS: [Step; 3] = [
    |tools, _| tools.around(at_most_1000),
    |tools, _| tools.around(without_card),
    |tools, log| log.auditing(tools),
];

fn inputs() -> Vec<String> {
    let changes = [
        json!({}),
        json!({"cents": 5000.0}),
        json!({"cents": "7"}),
        json!({"cents": -1}),
        json!({"memo": "fail"}),
        json!({"memo": "echo"}),
        json!({"memo": "long"}),
        json!({"memo": "other"}),
        json!({"memo": "m".repeat(500)}),
        json!({"labels": {"a": "b"}}),
        json!({"labels": [{"key": "a", "value": "b"}]}),
        json!({"Tenant": "globex"}),
        json!({"dry_run": true}),
    ];
    let inputs = changes.into_iter().map(|mut input| {
        for (name, value) in [
            ("cents", json!(5)),
            ("tenant", json!("own")),
            ("key", json!(KEY)),
        ] {
            input.as_object_mut().unwrap().entry(name).or_insert(value);
        }
        input.to_string()
    });
    inputs.chain(["{".into(), String::new()]).collect()
}

/// All that a caller, a layer, an approver and a trace can see of these steps.
async fn observe(steps: &[Step]) -> Vec<Value> {
    let log = Log::default();
    let tools = steps.iter().fold(bank(), |tools, step| step(&tools, &log));
    let tool = tools.find("pay").unwrap();
    log.push(json!([
        tool.input_json_schema().unwrap(),
        tool.output_json_schema().unwrap()
    ]));
    let claude = Anthropic::new().strict(true).bind(&tools).unwrap();
    log.push(claude.declarations().clone());
    for input in inputs() {
        let spans = traced(async {
            log.push(
                run_in(log.answering(true), &tools, "pay", &input)
                    .await
                    .into(),
            );
            let call = claude.call(None, "pay", Json::from_text(&input));
            log.push(shown(call.run(log.answering(true)).await.result()).into());
        });
        for span in spans.await {
            log.push(attribute(&span, "gen_ai.tool.call.arguments").into());
        }
    }
    log.take()
}

#[tokio::test]
async fn the_order_of_builder_calls_changes_nothing() {
    let mut beginnings = BTreeSet::new();
    for seed in 0..40 {
        let mut rng = Rng::with_seed(seed);
        let settings: Vec<Step> = SETTINGS.into_iter().filter(|_| rng.u8(..3) > 0).collect();
        let expected = observe(&[&settings[..], &LAYERS].concat()).await;

        let mut steps = settings;
        rng.shuffle(&mut steps);
        let mut place = 0;
        for layer in LAYERS {
            place = rng.usize(place..=steps.len()) + 1;
            steps.insert(place - 1, layer);
        }
        let seen = observe(&steps).await;
        assert_eq!(seen.len(), expected.len(), "seed {seed}");
        for (seen, expected) in seen.iter().zip(&expected) {
            assert_eq!(seen, expected, "seed {seed}");
        }
        beginnings.extend(
            seen.iter()
                .filter_map(|it| Some(it.as_str()?.get(..6)?.to_owned())),
        );
    }
    for beginning in ["denied", "failed", "invali", r#"{"erro"#, r#"{"requ"#] {
        assert!(
            beginnings.contains(beginning),
            "no outcome began with {beginning}"
        );
    }
}
