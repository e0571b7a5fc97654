//! The table of cases that Python and TypeScript run too.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use standard_tool::{
    Context, Definition, Error, ErrorKind, Json, RawSchema, Tool, ToolSet,
    serde_json::{self, Value, json},
};

type Log = Arc<Mutex<Vec<Value>>>;

fn tool((name, entry): (&String, &Value)) -> Tool {
    let schema = RawSchema::new(entry["inputSchema"].clone()).unwrap();
    let definition =
        Definition::new(name, entry["description"].as_str().unwrap()).with_input_schema(schema);
    let does = entry["does"].clone();
    Tool::from_definition(definition, move |input: Json, _| {
        let (does, input) = (does.clone(), input.into_value().unwrap());
        async move {
            match does.as_str().unwrap() {
                "echo" => Ok(input.into()),
                "fail" => Err(Error::new(
                    ErrorKind::Failed,
                    format!("cannot reach {}", input["dsn"].as_str().unwrap()),
                )),
                _ => std::future::pending().await,
            }
        }
    })
}

fn apply(tools: &ToolSet, step: &Value, log: &Log) -> ToolSet {
    let (name, value, log) = (
        step[1].as_str().unwrap_or_default().to_owned(),
        step[2].clone(),
        log.clone(),
    );
    match step[0].as_str().unwrap() {
        "closed" => tools.closed(),
        "open" => tools.open(),
        "mask_errors" => tools.mask_errors(),
        "searchable" => tools.searchable_except(|_| false),
        "needs_approval" => tools.needs_approval_if(|_| true),
        "filter" => tools.filter(|tool| tool.name() == name),
        "prefixed" => tools.prefixed(&name),
        "pin" => tools.pin(&name, value).unwrap(),
        "pin_secret" => tools.pin_secret(&name, value).unwrap(),
        "pin_with" => tools
            .pin_with(&name, |context| Ok(json!(context.require::<&str>()?)))
            .unwrap(),
        "restrict" => tools
            .restrict(&name, value.as_array().unwrap().clone())
            .unwrap(),
        "timeout" => tools.timeout(Duration::from_millis(step[1].as_u64().unwrap())),
        "output_limit" => tools.output_limit(step[1].as_u64().unwrap().try_into().unwrap()),
        "edit" => tools.around(move |mut call, next| async move {
            call.arguments_mut()[&name] = value;
            next.run(call).await
        }),
        "audit" => tools.around(move |call, next| async move {
            log.lock()
                .unwrap()
                .push(json!([call.definition().name(), call.arguments()]));
            next.run(call)
                .await
                .inspect_err(|error| log.lock().unwrap().push(error.kind().as_str().into()))
        }),
        other => panic!("no step is named {other}"),
    }
}

#[tokio::test]
async fn each_case_has_its_outcome() {
    let table: Value = serde_json::from_str(include_str!("../../stages.json")).unwrap();
    let all = ToolSet::from_tools(table["tools"].as_object().unwrap().iter().map(tool)).unwrap();
    for case in table["cases"].as_array().unwrap() {
        let log = Log::default();
        let tools = case["steps"]
            .as_array()
            .unwrap()
            .iter()
            .fold(all.clone(), |tools, step| apply(&tools, step, &log));
        let mut context = Context::new().with("initech");
        if let Some(approves) = case["approves"].as_bool() {
            let log = log.clone();
            context = context.on_approval(move |request| {
                log.lock()
                    .unwrap()
                    .push(json!(["asked", request.tool(), request.arguments()]));
                async move { approves }
            });
        }
        let outcome = match tools
            .execute(
                case["call"].as_str().unwrap(),
                case["arguments"].clone().into(),
                context,
            )
            .await
        {
            Ok(output) => json!({"value": output.into_value(), "log": *log.lock().unwrap()}),
            Err(error) => {
                json!({"kind": error.kind().as_str(), "message": error.to_string(), "log": *log.lock().unwrap()})
            }
        };
        assert_eq!(outcome, case["outcome"], "{}", case["name"]);
    }
}
