//! Large inputs for the readers of configurations, documents and queries.

use std::{fs, time::Duration};

use serde_json::{Map, Value, json};
use standard_tool::{BoxError, Json};
use standard_tool_config::{
    Config,
    install::{Edit, Wrapper},
};
use standard_tool_openapi::OpenApi;
use standard_tool_providers::OpenAiResponses;

use crate::{
    shapes::{Shape, ensure, timed, word},
    workload::{NAME, many_tools, tools},
};

pub(crate) const SHAPES: &[Shape] = &[
    Shape {
        name: "A configuration, servers with 100 variables each",
        size: 250,
        run: configuration,
    },
    Shape {
        name: "`install`, servers in a JSON file",
        size: 200,
        run: install,
    },
    Shape {
        name: "Strict decoding as text, items with a null each",
        size: 20_000,
        run: nulls,
    },
    Shape {
        name: "Swagger 2.0, operations with a definition each",
        size: 2_000,
        run: swagger,
    },
    Shape {
        name: "OpenAPI, operations in a file each, which share a schema's file",
        size: 2_000,
        run: files,
    },
    Shape {
        name: "A query of different words, over 1,000 tools",
        size: 400,
        run: query,
    },
];

fn configuration(size: usize) -> Result<Duration, BoxError> {
    let variables: Map<_, _> = (0..100).map(|n| (word(n), "${UNSET:-x}".into())).collect();
    let server = |n| (word(n), json!({"command": "server", "env": variables}));
    let text = json!({"mcpServers": Map::from_iter((0..size).map(server))}).to_string();

    let (config, time) = timed(|| Config::from_text(&text));
    let config = config?;
    let usable = config.servers().iter().filter(|it| it.problem().is_none());
    ensure(usable.count() == size, "some servers were lost")?;
    Ok(time)
}

fn install(size: usize) -> Result<Duration, BoxError> {
    let server = |n| (word(n), json!({"command": "server", "args": ["--quiet"]}));
    let file = tempfile::NamedTempFile::new()?;
    fs::write(
        &file,
        format!(
            "{:#}",
            json!({"mcpServers": Map::from_iter((0..size).map(server))})
        ),
    )?;

    let (edit, time) = timed(|| Edit::install(file.path(), &Wrapper::new("standard-tool")));
    ensure(edit?.outcomes().len() == size, "some servers were lost")?;
    Ok(time)
}

fn nulls(size: usize) -> Result<Duration, BoxError> {
    let bound = OpenAiResponses::new().strict(true).bind(&tools()?)?;
    let items = vec![json!({"sku": "KEY-0001", "quantity": 1, "note": null}); size];
    let call = |items: &[Value]| Json::from_text(json!({"text": "a", "items": items}).to_string());
    // The first call compiles the schema.
    drop(bound.call(None, NAME, call(&[])));
    let sent = call(&items);

    let (call, time) = timed(|| bound.call(None, NAME, sent));
    ensure(call.arguments().is_ok(), "the call was refused")?;
    Ok(time)
}

fn record() -> Value {
    json!({"type": "object", "properties": {"name": {"type": "string"}, "count": {"type": "integer"}}})
}

fn swagger(size: usize) -> Result<Duration, BoxError> {
    let mut document = json!({"swagger": "2.0"});
    for name in (0..size).map(word) {
        let schema = json!({"$ref": format!("#/definitions/{name}")});
        let body = json!({"name": "body", "in": "body", "schema": schema});
        document["paths"][format!("/{name}")] = json!({"post": {"parameters": [body]}});
        document["definitions"][name] = record();
    }
    let text = document.to_string();

    let (import, time) = timed(|| OpenApi::from_text(&text)?.import());
    ensure(import?.tools().len() == size, "some operations were lost")?;
    Ok(time)
}

fn files(size: usize) -> Result<Duration, BoxError> {
    let folder = tempfile::tempdir()?;
    let save =
        |name: &str, content: &Value| fs::write(folder.path().join(name), content.to_string());
    let content = json!({"application/json": {"schema": {"$ref": "record.json"}}});
    let mut document = json!({"openapi": "3.1.0"});
    for name in (0..size).map(word) {
        save(
            &name,
            &json!({"post": {"requestBody": {"content": content}}}),
        )?;
        document["paths"][format!("/{name}")] = json!({"$ref": name});
    }
    save("record.json", &record())?;
    save("openapi.json", &document)?;

    let (import, time) = timed(|| OpenApi::from_file(folder.path().join("openapi.json"))?.import());
    ensure(import?.tools().len() == size, "some operations were lost")?;
    Ok(time)
}

fn query(size: usize) -> Result<Duration, BoxError> {
    let tools = many_tools(1_000)?;
    // The first search builds the index.
    tools.search("orders", 1);
    let query = Vec::from_iter((0..size).map(|n| format!("tool {n}"))).join(" ");

    let (found, time) = timed(|| tools.search(&query, 5).len());
    ensure(found == 5, "nothing was found")?;
    Ok(time)
}
