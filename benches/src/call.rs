//! One call, from JSON text to JSON text, by each candidate in turn.

use std::{
    hint::black_box,
    io::{BufRead, BufReader, Write},
    process::{Command, Stdio},
    time::Instant,
};

use futures_executor::block_on;
use rig_agent::tool::ToolContext;
use rmcp::{
    ServerHandler,
    model::{CallToolRequestParams, CallToolResponse, RequestId},
    service::{RequestContext, serve_directly},
};
use serde::Serialize;
use serde_json::{Value, json};
use standard_tool::{BoxError, Context, Json};

use crate::{
    peers::{Rig, Rmcp},
    report::{quantile, table},
    workload::{NAME, arguments, search, tools},
};

const ROUNDS: usize = 501;
/// Well under the scheduler's time slice, so that even on a busy machine many batches run without being interrupted.
const BATCH_NS: f64 = 1e6;
/// Long enough for V8 to optimise.
const WARM_UP_NS: f64 = 5e8;

/// Makes this many calls with these arguments, and gives the nanoseconds they took and the last result.
pub(crate) type Batch = Box<dyn FnMut(&str, u32) -> Result<(f64, String), BoxError>>;

#[derive(Serialize)]
pub(crate) struct Figure {
    candidate: &'static str,
    size: &'static str,
    ns: u64,
}

pub(crate) fn in_process(call: impl AsyncFn(&str) -> Result<String, BoxError> + 'static) -> Batch {
    Box::new(move |arguments, calls| {
        block_on(async {
            let (started, mut result) = (Instant::now(), String::new());
            for _ in 0..calls {
                result = black_box(call(black_box(arguments)).await?);
            }
            Ok((started.elapsed().as_secs_f64() * 1e9, result))
        })
    })
}

fn serde() -> Batch {
    in_process(async |text| Ok(serde_json::to_string(&search(serde_json::from_str(text)?))?))
}

fn standard_tool() -> Result<Batch, BoxError> {
    let tools = tools()?;
    Ok(in_process(async move |text| {
        Ok(tools
            .execute(NAME, Json::from_text(text), Context::new())
            .await?
            .into_json()
            .into_text())
    }))
}

fn rmcp() -> Batch {
    // A request's context needs a peer, which only a running service has. Nothing is ever sent to it.
    let server = Rmcp::new();
    let peer = serve_directly(server.clone(), tokio::io::duplex(1).0, None)
        .peer()
        .clone();
    let context = RequestContext::new(RequestId::Number(1), peer);
    in_process(async move |text| {
        let request = CallToolRequestParams::new(NAME).with_arguments(serde_json::from_str(text)?);
        let CallToolResponse::Complete(result) = server.call_tool(request, context.clone()).await?
        else {
            return Err("rmcp gave no result".into());
        };
        // The router has already written the result as text.
        Ok(result
            .content
            .first()
            .and_then(|block| block.as_text())
            .ok_or("rmcp gave no text")?
            .text
            .clone())
    })
}

fn rig() -> Batch {
    let tools = rig_agent::tool::ToolSet::from_tools(vec![Rig]);
    in_process(async move |text| {
        Ok(tools
            .execute(NAME, text, &mut ToolContext::new())
            .await
            .into_result()?
            .render())
    })
}

/// Node times its own batches, and waits on its standard input while the others run. It ends when that closes.
fn zod() -> Result<Batch, BoxError> {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/zod/tool.mjs");
    let node = Command::new("node")
        .arg(script)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let (mut requests, replies) = node.stdin.zip(node.stdout).ok_or("node has no pipes")?;
    let mut replies = BufReader::new(replies).lines();
    Ok(Box::new(move |arguments, calls| {
        requests.write_all(format!("{}\n", json!([arguments, calls])).as_bytes())?;
        Ok(serde_json::from_str(
            &replies.next().ok_or("node has ended")??,
        )?)
    }))
}

pub(crate) fn measure() -> Result<Vec<Figure>, BoxError> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let _entered = runtime.enter();
    let mut candidates = [
        ("serde", serde()),
        ("standard-tool", standard_tool()?),
        ("rmcp", rmcp()),
        ("rig", rig()),
        ("zod", zod()?),
    ];

    let mut figures = Vec::new();
    for (size, arguments) in arguments() {
        let expected: Value = serde_json::from_str(&serde()(&arguments, 1)?.1)?;
        for (candidate, batch) in &mut candidates {
            if serde_json::from_str::<Value>(&batch(&arguments, 1)?.1)? != expected {
                return Err(
                    format!("{candidate} gives another result for the {size} arguments").into(),
                );
            }
        }
        let times = take_turns(&mut candidates, &arguments)?;
        for ((candidate, _), ns) in candidates.iter().zip(times) {
            let ns = ns.round() as u64;
            figures.push(Figure {
                candidate,
                size,
                ns,
            });
        }
    }
    Ok(figures)
}

/// The nanoseconds of one call by each candidate.
pub(crate) fn take_turns(
    candidates: &mut [(&str, Batch)],
    input: &str,
) -> Result<Vec<f64>, BoxError> {
    let mut runs = Vec::new();
    for (_, batch) in candidates.iter_mut() {
        runs.push((warm_up(batch, input)?, Vec::new()));
    }
    for _ in 0..ROUNDS {
        for ((_, batch), (calls, samples)) in candidates.iter_mut().zip(&mut runs) {
            samples.push(batch(input, *calls)?.0 / f64::from(*calls));
        }
    }
    let lower_quartile = |(_, samples)| quantile(samples, 0.25);
    Ok(runs.into_iter().map(lower_quartile).collect())
}

/// Gives the number of calls that make one batch.
fn warm_up(batch: &mut Batch, arguments: &str) -> Result<u32, BoxError> {
    let (mut calls, mut spent, mut quickest) = (1, 0.0, f64::INFINITY);
    while spent < WARM_UP_NS {
        let ns = batch(arguments, calls)?.0;
        spent += ns;
        quickest = quickest.min(ns / f64::from(calls));
        calls = (BATCH_NS / quickest).ceil() as u32;
    }
    Ok(calls)
}

/// Runs only `standard-tool`, for a profiler.
pub(crate) fn repeat(size: &str, calls: u32) -> Result<(), BoxError> {
    let (_, arguments) = arguments()
        .into_iter()
        .find(|(name, _)| *name == size)
        .ok_or("no such size")?;
    standard_tool()?(&arguments, calls).map(drop)
}

pub(crate) fn markdown(figures: &[Figure]) -> String {
    let of = |name| {
        figures
            .iter()
            .filter(move |figure| figure.candidate == name)
            .map(|figure| figure.ns as f64)
    };
    let row = |label: String, cells: Vec<String>| [vec![label], cells].concat();
    let times = ["serde", "standard-tool", "rmcp", "rig", "zod"].map(|name| {
        row(
            format!("`{name}`, µs"),
            of(name).map(|ns| format!("{:.2}", ns / 1e3)).collect(),
        )
    });
    let ratios = [
        ("standard-tool", "serde"),
        ("standard-tool", "rmcp"),
        ("standard-tool", "rig"),
        ("zod", "standard-tool"),
    ]
    .map(|(a, b)| {
        row(
            format!("`{a}` ÷ `{b}`"),
            of(a)
                .zip(of(b))
                .map(|(a, b)| format!("{:.2}", a / b))
                .collect(),
        )
    });
    let sizes = arguments().map(|(size, text)| format!("{size}, {} B", text.len()));
    table(
        &row("Arguments".to_owned(), sizes.into()),
        times.into_iter().chain(ratios),
    )
}
