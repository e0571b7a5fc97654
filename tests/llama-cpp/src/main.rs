//! Runs streamed turns against a llama.cpp server: `llama-turns ADDRESS TOGETHER EACH..`.
//!
//! The files are `tools/list` results. All the tools of `TOGETHER` go in one request, and the model
//! must be able to call every one. Of the other files, a few tools get a turn each.

mod server;

use std::{collections::BTreeSet, fs};

use anyhow::{Context as _, Result, bail, ensure};
use serde_json::{Value, json};
use standard_tool::{Context, RawSchema, Tool, ToolSet};
use standard_tool_providers::{Bound, Choice, Ending, FindingKind, LlamaCpp};

use self::server::{Server, request};

const TOOLS_OF_EACH_FILE: usize = 3;
/// A random model comes to every tool of a set long before this.
const MOST_TURNS: usize = 500;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [address, together, each @ ..] = arguments.as_slice() else {
        bail!("usage: llama-turns ADDRESS TOGETHER EACH..");
    };
    let server = Server::new(address)?;
    for strict in [false, true] {
        let llama = LlamaCpp::new().strict(strict);
        println!("strict: {strict}");
        call_every_tool(&server, &llama, echoes(together)?).await?;
        call_some_alone(&server, &llama, each).await?;
        answer_in_a_schema(&server, &llama).await?;
    }
    Ok(())
}

/// The tools of a file, each of which gives back its arguments.
fn echoes(path: &str) -> Result<Vec<Tool>> {
    let list: Value = serde_json::from_slice(&fs::read(path).context(path.to_owned())?)?;
    let mut tools = Vec::new();
    for tool in list["tools"].as_array().context("no tools")? {
        let name = tool["name"].as_str().context("no name")?;
        let schema = RawSchema::new(tool["inputSchema"].clone()).context(name.to_owned())?;
        let builder = Tool::builder(name, "Echoes.").input_schema(schema);
        tools.push(
            builder.handler(|input: Value, _: Context| async move { Ok(json!({"got": input})) }),
        );
    }
    Ok(tools)
}

async fn call_every_tool(server: &Server, llama: &LlamaCpp, tools: Vec<Tool>) -> Result<()> {
    let mut waiting: BTreeSet<String> = tools.iter().map(|tool| tool.name().to_owned()).collect();
    let count = waiting.len();
    let bound = llama.bind(&ToolSet::from_tools(tools)?)?;
    for seed in 0..MOST_TURNS {
        if let Some(name) = turn(server, &bound, seed).await? {
            waiting.remove(&name);
        }
        if waiting.is_empty() {
            println!(
                "  all {count} tools of one request ran within {} turns",
                seed + 1
            );
            return Ok(());
        }
    }
    bail!("these never ran: {waiting:?}")
}

async fn call_some_alone(server: &Server, llama: &LlamaCpp, paths: &[String]) -> Result<()> {
    let (mut turns, mut ran) = (0, 0);
    for path in paths {
        let tools = echoes(path)?;
        let step = tools.len().div_ceil(TOOLS_OF_EACH_FILE).max(1);
        for tool in tools.into_iter().step_by(step) {
            let name = tool.name().to_owned();
            let bound = llama.bind(&ToolSet::from_tools([tool])?)?;
            turns += 1;
            ran += usize::from(turn(server, &bound, turns).await.context(name)?.is_some());
        }
    }
    println!("  {ran} of {turns} calls to single tools ran");
    ensure!(ran * 4 > turns * 3, "too few calls ran");
    Ok(())
}

/// One call, and the request that brings its result back. Gives the tool's name if it ran.
async fn turn(server: &Server, bound: &Bound, seed: usize) -> Result<Option<String>> {
    let mut request = request(seed);
    request["tools"] = json!(bound.declarations());
    request["tool_choice"] = bound.tool_choice(Choice::required())?;
    let reply = server.stream(bound, request.clone()).await?;
    let results = bound.answer(&reply, Context::new()).await?;
    let ran = match bound.ending(&reply)? {
        Ending::Calls { .. } => check_call(bound, &reply, &results)?,
        Ending::Cut { .. } => None,
        other => bail!("{other}: {reply}"),
    };

    let mut messages = vec![request["messages"][0].take()];
    messages.extend(bound.replay(&reply)?);
    messages.extend(results);
    request["messages"] = messages.into();
    request["tool_choice"] = bound.tool_choice(Choice::auto())?;
    request["max_tokens"] = 1.into();
    server.stream(bound, request).await.context(reply)?;
    Ok(ran)
}

/// The grammar holds all that was not reported as loosened, so only such a tool may refuse a call.
fn check_call(bound: &Bound, reply: &Value, results: &[Value]) -> Result<Option<String>> {
    let calls = bound.calls(reply)?;
    let ([call, ..], [result, ..]) = (calls.as_slice(), results) else {
        bail!("no call was answered: {reply}");
    };
    let Ok(arguments) = call.arguments() else {
        let mut findings = bound.report().iter();
        let is_loosened = findings.any(|finding| {
            finding.tool() == call.tool() && finding.kind() == FindingKind::Loosened
        });
        ensure!(is_loosened, "{result} answers {reply}");
        return Ok(None);
    };
    let echo: Value = serde_json::from_str(result["content"].as_str().context("no content")?)?;
    ensure!(echo["got"] == *arguments, "{result} answers {reply}");
    ensure!(
        result["tool_call_id"].as_str() == call.id(),
        "{result} answers {reply}"
    );
    Ok(Some(call.tool().to_owned()))
}

async fn answer_in_a_schema(server: &Server, llama: &LlamaCpp) -> Result<()> {
    let code = json!({"$ref": "#/$defs/Code"});
    let output = llama.output_schema(RawSchema::new(json!({
        "type": "object",
        "properties": {
            "code": code,
            "pair": {"type": "array", "prefixItems": [code, code], "items": false, "minItems": 2},
            "next": {"$ref": "#"},
        },
        "required": ["code", "pair"],
        "$defs": {"Code": {"type": "string", "pattern": r"^\d{3}\.?$"}},
    }))?)?;
    let mut request = request(0);
    output.apply(&mut request);
    let reply: Value = server.send(&request).await?.json().await?;
    println!("  the answer is {}", output.parse(&reply).context(reply)?);
    Ok(())
}
