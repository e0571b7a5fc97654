use std::{
    future::IntoFuture,
    sync::{Arc, Mutex},
};

use axum::{
    Router,
    body::Body,
    extract::Request,
    response::{IntoResponse, Response},
};
use http::HeaderMap;
use serde_json::{Value, json};
use standard_tool::{Context, Error, Output, RawSchema, ToolSet};
use standard_tool_openapi::OpenApi;

/// A request as it arrived.
#[derive(Clone, Debug)]
pub(crate) struct Seen {
    pub(crate) method: String,
    pub(crate) target: String,
    pub(crate) headers: HeaderMap,
    pub(crate) body: Vec<u8>,
}

impl Seen {
    pub(crate) fn header(&self, name: &str) -> &str {
        self.headers
            .get(name)
            .map_or("", |value| std::str::from_utf8(value.as_bytes()).unwrap())
    }

    pub(crate) fn text(&self) -> &str {
        std::str::from_utf8(&self.body).unwrap()
    }

    pub(crate) fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }

    /// The parts of a multipart body, sorted, as `name|file name|content type|bytes`, by an independent parser.
    pub(crate) async fn parts(&self) -> Vec<String> {
        let boundary = multer::parse_boundary(self.header("content-type")).unwrap();
        let mut multipart =
            multer::Multipart::new(Body::from(self.body.clone()).into_data_stream(), boundary);
        let mut parts = Vec::new();
        while let Some(part) = multipart.next_field().await.unwrap() {
            let content_type = part
                .content_type()
                .map(ToString::to_string)
                .unwrap_or_default();
            let head = format!(
                "{}|{}|{content_type}",
                part.name().unwrap(),
                part.file_name().unwrap_or_default()
            );
            parts.push(
                format!("{head}|{}", part.bytes().await.unwrap().escape_ascii())
                    .replace("\\\"", "\""),
            );
        }
        parts.sort();
        parts
    }
}

pub(crate) struct Server {
    pub(crate) url: String,
    seen: Arc<Mutex<Vec<Seen>>>,
}

impl Server {
    pub(crate) async fn start() -> Self {
        Self::answering(|_| axum::Json(json!({"ok": true}))).await
    }

    pub(crate) async fn answering<R: IntoResponse>(
        answer: impl Fn(&Seen) -> R + Clone + Send + Sync + 'static,
    ) -> Self {
        let seen = Arc::new(Mutex::new(Vec::new()));
        let log = Arc::clone(&seen);
        let record = move |request: Request| async move {
            let (head, body) = request.into_parts();
            let body = axum::body::to_bytes(body, usize::MAX)
                .await
                .unwrap()
                .to_vec();
            let seen = Seen {
                method: head.method.to_string(),
                target: head.uri.to_string(),
                headers: head.headers,
                body,
            };
            let response: Response = answer(&seen).into_response();
            log.lock().unwrap().push(seen);
            response
        };
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        tokio::spawn(axum::serve(listener, Router::new().fallback(record)).into_future());
        Self { url, seen }
    }

    pub(crate) fn take(&self) -> Vec<Seen> {
        std::mem::take(&mut self.seen.lock().unwrap())
    }

    pub(crate) fn tools(&self, api: OpenApi) -> ToolSet {
        tools(api.base_url(&self.url))
    }

    /// Calls the tool `op`, and gives the one request that it made.
    pub(crate) async fn sent(&self, tools: &ToolSet, arguments: Value) -> Seen {
        call(tools, arguments).await.unwrap();
        let [seen] = self.take().try_into().unwrap();
        seen
    }

    /// Calls the tool `op`, which must refuse without a request.
    pub(crate) async fn refusal(&self, tools: &ToolSet, arguments: Value) -> String {
        let error = call(tools, arguments).await.unwrap_err();
        assert_eq!(
            error.kind(),
            standard_tool::ErrorKind::InvalidInput,
            "{error}"
        );
        assert!(self.take().is_empty());
        error
            .issues()
            .iter()
            .map(ToString::to_string)
            .collect::<Vec<_>>()
            .join("; ")
    }
}

/// A document whose one operation is `op`.
pub(crate) fn document(route: &str, mut operation: Value, schemas: Value) -> Value {
    let (method, path) = route.split_once(' ').unwrap();
    operation["operationId"] = "op".into();
    json!({"openapi": "3.1.0", "paths": {path: {method: operation}}, "components": {"schemas": schemas}})
}

pub(crate) fn api(route: &str, operation: Value) -> OpenApi {
    OpenApi::from_value(document(route, operation, json!({}))).unwrap()
}

pub(crate) fn body(media_type: &str, schema: Value) -> Value {
    json!({"required": true, "content": {media_type: {"schema": schema}}})
}

/// An operation with a JSON body.
pub(crate) fn posting(schema: Value, schemas: Value) -> OpenApi {
    OpenApi::from_value(document(
        "post /",
        json!({"requestBody": body("application/json", schema)}),
        schemas,
    ))
    .unwrap()
}

pub(crate) fn parameter(name: &str, location: &str) -> Value {
    json!({"name": name, "in": location, "schema": {}})
}

pub(crate) fn reference(name: &str) -> Value {
    json!({"$ref": format!("#/components/schemas/{name}")})
}

pub(crate) fn tools(api: OpenApi) -> ToolSet {
    let import = api.import().unwrap();
    assert_eq!(import.skipped(), []);
    import.into_tools()
}

/// Why the one operation was skipped.
pub(crate) fn reason(api: OpenApi) -> String {
    let import = api.import().unwrap();
    assert_eq!((import.tools().len(), import.skipped().len()), (0, 1));
    import.skipped()[0].reason().to_owned()
}

pub(crate) fn input(tools: &ToolSet) -> Value {
    tools
        .find("op")
        .unwrap()
        .input_json_schema()
        .unwrap()
        .unwrap()
}

pub(crate) fn accepts(schema: &Value, value: Value) -> bool {
    RawSchema::new(schema.clone())
        .unwrap()
        .check(&value)
        .is_ok()
}

pub(crate) fn keys(object: &Value) -> Vec<&str> {
    let mut keys: Vec<_> = object
        .as_object()
        .unwrap()
        .keys()
        .map(String::as_str)
        .collect();
    keys.sort_unstable();
    keys
}

pub(crate) fn names(tools: &ToolSet) -> Vec<&str> {
    let mut names: Vec<_> = tools.iter().map(|tool| tool.name()).collect();
    names.sort_unstable();
    names
}

pub(crate) async fn call(tools: &ToolSet, arguments: Value) -> Result<Output, Error> {
    tools.execute("op", arguments.into(), Context::new()).await
}
