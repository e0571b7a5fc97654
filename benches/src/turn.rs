//! A provider's whole turn, from the text of its reply to the text of the results.

use std::time::Duration;

use serde_json::{Value, json};
use standard_tool::{BoxError, Context, ToolSet};
use standard_tool_providers::OpenAiResponses;

use crate::{
    call::{Batch, in_process, take_turns},
    report::table,
    workload::{NAME, arguments, search, tools},
};

/// What a program does that trusts the model.
fn by_hand() -> Batch {
    in_process(async |text| {
        let reply: Value = serde_json::from_str(text)?;
        let call = &reply["output"][0];
        let query = serde_json::from_str(call["arguments"].as_str().unwrap_or_default())?;
        let output = serde_json::to_string(&search(query))?;
        let result =
            json!({"type": "function_call_output", "call_id": call["call_id"], "output": output});
        Ok(json!([result]).to_string())
    })
}

fn answering(tools: &ToolSet) -> Result<Batch, BoxError> {
    let openai = OpenAiResponses::new().strict(true).bind(tools)?;
    Ok(in_process(async move |text| {
        let results = openai
            .answer(&serde_json::from_str(text)?, Context::new())
            .await?;
        Ok(serde_json::to_string(&results)?)
    }))
}

pub(crate) fn markdown() -> Result<String, BoxError> {
    let mut candidates = [
        ("by hand", by_hand()),
        ("answer", answering(&tools()?)?),
        (
            "with a timeout",
            answering(&tools()?.timeout(Duration::from_secs(60)))?,
        ),
    ];
    let mut rows = Vec::new();
    for (size, arguments) in arguments() {
        let call =
            json!({"type": "function_call", "call_id": "1", "name": NAME, "arguments": arguments});
        let reply = json!({"status": "completed", "output": [call]}).to_string();
        let expected = by_hand()(&reply, 1)?.1;
        for (candidate, batch) in &mut candidates {
            if batch(&reply, 1)?.1 != expected {
                return Err(format!("{candidate} gives another result for {size}").into());
            }
        }
        let times = take_turns(&mut candidates, &reply)?;
        let mut row = vec![size.to_owned()];
        row.extend(times.iter().map(|ns| format!("{:.1}", ns / 1e3)));
        row.push(format!("{:.2}", times[1] / times[0]));
        row.push(format!("{:.2}", times[1] / times[2]));
        rows.push(row);
    }
    let header = [
        "Arguments",
        "By hand, µs",
        "`answer`, µs",
        "With a timeout, µs",
        "`answer` ÷ by hand",
        "`answer` ÷ with a timeout",
    ];
    Ok(table(&header, rows))
}
