//! Large inputs for the readers of configurations, documents and queries.

use std::{fs, time::Duration};

use serde_json::{Map, Value, json};
use standard_tool::BoxError;
use standard_tool_config::Config;
use standard_tool_openapi::OpenApi;

use crate::{
    shapes::{Shape, ensure, timed, word},
    workload::many_tools,
};

pub(crate) const SHAPES: &[Shape] = &[
    Shape {
        name: "A configuration, servers with 100 variables each",
        size: 250,
        run: configuration,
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
