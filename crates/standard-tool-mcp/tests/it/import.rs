//! The client over HTTP, against our own server and against older or ill-behaved ones.

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicBool, AtomicU32, Ordering},
};

use axum::{
    Json, Router,
    response::{IntoResponse, Redirect, Response},
    routing::post,
};
use http::{HeaderMap, StatusCode};
use serde_json::{Value, json};
use standard_tool::{
    Attachment, Context, Definition, Error, ErrorKind, Issue, Output, PathSegment, Tool,
};
use standard_tool_mcp::{Client, ClientErrorKind, Server};

use crate::support::{NEW, call, giving, run, schema, server, start, start_app};

/// A server of protocol 2025-06-18, with sessions. The script gives the result of each `tools/*` request, or a status.
async fn scripted(
    script: impl Fn(&str, &Value) -> Result<Value, StatusCode> + Clone + Send + Sync + 'static,
) -> String {
    let answer = move |Json(message): Json<Value>| async move {
        let result = match message["method"].as_str().unwrap() {
            "initialize" => json!({
                "protocolVersion": "2025-06-18", "capabilities": {"tools": {}},
                "serverInfo": {"name": "old", "version": "1"},
            }),
            method if method.starts_with("notifications/") => return Err(StatusCode::ACCEPTED),
            method if method.starts_with("tools/") => script(method, &message["params"])?,
            _ => return Err(StatusCode::INTERNAL_SERVER_ERROR),
        };
        let reply = json!({"jsonrpc": "2.0", "id": message["id"], "result": result});
        Ok::<Response, _>(([("mcp-session-id", "s")], Json(reply)).into_response())
    };
    start_app(Router::new().route("/mcp", post(answer))).await
}

fn entry(name: &str) -> Value {
    json!({"name": name, "inputSchema": {"type": "object", "properties": {"n": {"type": "integer"}, "give": {}}}})
}

/// A server whose tool `t` gives the result that its argument `give` holds.
async fn obedient() -> Client {
    let url = scripted(|method, params| {
        Ok(if method == "tools/list" {
            json!({"tools": [entry("t")]})
        } else {
            params["arguments"]["give"].clone()
        })
    });
    Client::url(url.await).connect().await.unwrap()
}

#[tokio::test]
async fn every_page_is_read_and_a_broken_entry_hides_no_other() {
    let url = scripted(|_, params| {
        Ok(match params["cursor"].as_str() {
            None => {
                json!({"tools": [entry("a"), {"name": "broken", "inputSchema": 5}], "nextCursor": "2", "_meta": {}})
            }
            Some("2") => json!({"tools": [], "nextCursor": "3"}),
            Some(_) => json!({"tools": [entry("b")], "nextCursor": ""}),
        })
    });
    let client = Client::url(url.await).connect().await.unwrap();
    assert_eq!(
        client.tools().iter().map(Tool::name).collect::<Vec<_>>(),
        ["a", "b"]
    );
    assert_eq!(client.skipped()[0].name(), "broken");

    let endless = scripted(|_, _| Ok(json!({"tools": [], "nextCursor": "again"}))).await;
    assert!(
        Client::url(endless)
            .connect()
            .await
            .unwrap_err()
            .to_string()
            .contains("repeats a cursor")
    );
}

#[tokio::test]
async fn an_empty_cursor_is_followed_since_2026_until_it_comes_again() {
    let names_from = async |after_the_empty_cursor: &'static str| {
        let answer = move |Json(message): Json<Value>| async move {
            let page = |name| json!({"tools": [entry(name)], "nextCursor": ""});
            let mut result = match (message["method"].as_str(), &message["params"]["cursor"]) {
                (Some("tools/list"), Value::Null) => page("a"),
                (Some("tools/list"), _) => page(after_the_empty_cursor),
                _ => json!({"supportedVersions": [NEW], "capabilities": {"tools": {}}}),
            };
            result["resultType"] = "complete".into();
            result["ttlMs"] = 0.into();
            result["cacheScope"] = "private".into();
            Json(json!({"jsonrpc": "2.0", "id": message["id"], "result": result}))
        };
        let url = start_app(Router::new().route("/mcp", post(answer))).await;
        let client = Client::url(url).connect().await.unwrap();
        assert_eq!(client.skipped(), []);
        client.tools().iter().map(Tool::name).collect::<String>()
    };
    assert_eq!(names_from("b").await, "ab");
    assert_eq!(names_from("a").await, "a");
}

#[tokio::test]
async fn a_result_is_not_refused_for_a_format_and_is_kept_when_it_is_refused() {
    let text = |format| json!({"type": "string", "format": format});
    let properties = json!({
        "at": text("date-time"),
        "either": {"oneOf": [text("date"), text("email")]},
        "format": {"type": "integer"},
    });
    let mut tool = entry("t");
    tool["inputSchema"] = json!({"type": "object"});
    tool["outputSchema"] = json!({"type": "object", "properties": properties});
    let url = scripted(move |method, params| {
        Ok(match method {
            "tools/list" => json!({"tools": [tool]}),
            _ => json!({"content": [], "structuredContent": params["arguments"]}),
        })
    });
    let tools = Client::url(url.await).connect().await.unwrap().tools();
    let declared = tools.find("t").unwrap().output_json_schema().unwrap();
    assert_eq!(declared.unwrap()["properties"], properties);

    for value in [
        json!({"at": "2026-03-01T10:00:00"}),
        json!({"either": "2026-03-01"}),
    ] {
        let output = run(&tools, "t", value.clone()).await.unwrap();
        assert_eq!(output.into_value(), value);
    }
    let broken = json!({"at": "noon", "format": "long"});
    let error = run(&tools, "t", broken.clone()).await.unwrap_err();
    assert_eq!(
        (error.kind(), error.issues().len(), error.data()),
        (ErrorKind::InvalidOutput, 1, Some(&broken))
    );
    assert!(error.to_string().contains("the call ran"), "{error}");
}

#[tokio::test]
async fn a_refresh_swaps_the_list_or_keeps_the_old_one() {
    let lists = Arc::new(Mutex::new(vec![
        json!({}),
        json!({"tools": [entry("new")]}),
        json!({"tools": [entry("old")]}),
    ]));
    let client = Client::url(scripted(move |_, _| Ok(lists.lock().unwrap().pop().unwrap())).await)
        .connect()
        .await
        .unwrap();
    assert!(client.tools().get("old").is_some());
    assert!(client.refresh().await.unwrap().get("new").is_some());
    assert_eq!(
        client.refresh().await.unwrap_err().kind(),
        ClientErrorKind::Protocol
    );
    assert!(client.tools().get("new").is_some());
}

#[tokio::test]
async fn a_call_is_validated_first_and_sent_once() {
    let calls = Arc::new(AtomicU32::new(0));
    let counted = calls.clone();
    let url = scripted(move |method, params| {
        if method == "tools/list" {
            return Ok(json!({"tools": [entry("t")]}));
        }
        counted.fetch_add(1, Ordering::SeqCst);
        match params["arguments"]["n"].as_u64() {
            Some(status) => Err(StatusCode::from_u16(status.try_into().unwrap()).unwrap()),
            None => Ok(json!({"content": []})),
        }
    });
    let tools = Client::url(url.await).connect().await.unwrap().tools();
    for (n, kind, sent) in [
        (json!("x"), ErrorKind::InvalidInput, 0),
        (json!(503), ErrorKind::Unavailable, 1),
        (json!(401), ErrorKind::Denied, 2),
        (json!(404), ErrorKind::Unavailable, 3),
    ] {
        assert_eq!(
            run(&tools, "t", json!({"n": n})).await.unwrap_err().kind(),
            kind
        );
        assert_eq!(calls.load(Ordering::SeqCst), sent);
    }
    // The 404 ended the session, and this call has a new one.
    run(&tools, "t", json!({})).await.unwrap();
}

#[tokio::test]
async fn a_result_is_served_again_as_it_came() {
    let annotations = json!({"audience": ["user"], "priority": 0.5});
    let result = json!({
        "content": [
            {"type": "image", "data": "YWJj", "mimeType": "image/png", "annotations": annotations},
            {"type": "text", "text": "One", "annotations": annotations},
            {"type": "audio", "data": "YWJj", "mimeType": "audio/wav", "_meta": {"a": 1}},
            {"type": "resource", "resource": {"uri": "a:b", "text": "t", "_meta": {"b": 2}}},
            {"type": "resource", "resource": {"uri": "a:c", "blob": "YWJj", "mimeType": "application/pdf"}},
            {"type": "resource_link", "uri": "a:d", "name": "d", "title": "D", "description": "The d.", "size": 3},
            {"type": "text", "text": "Two"},
        ],
        "structuredContent": {"n": 1},
        "_meta": {"trace": "x"},
    });
    let tools = obedient().await.tools();
    let output = run(&tools, "t", json!({"give": result})).await.unwrap();
    assert_eq!(
        (output.text(), output.to_value()),
        (Some("One\nTwo"), json!({"n": 1}))
    );
    assert_eq!(output.media()[0].bytes(), b"abc");

    let again = call(
        &start(Server::new(tools)).await,
        NEW,
        "t",
        json!({"give": result}),
    )
    .await;
    assert_eq!(
        (&again["content"], &again["structuredContent"]),
        (&result["content"], &result["structuredContent"])
    );
    assert_eq!(again["_meta"]["trace"], "x");
}

#[tokio::test]
async fn odd_results_are_read_as_well_as_they_can_be() {
    let tools = obedient().await.tools();
    let give = async |result: Value| run(&tools, "t", json!({"give": result})).await;
    let text = |text: &str| json!([{"type": "text", "text": text}]);

    assert_eq!(
        give(json!({"content": text("007")}))
            .await
            .unwrap()
            .into_value(),
        "007"
    );
    assert_eq!(
        give(json!({"content": text("a"), "structuredContent": null}))
            .await
            .unwrap()
            .into_value(),
        "a"
    );
    assert_eq!(
        give(json!({"content": text("{ \"a\": 1 }"), "structuredContent": {"a": 1}}))
            .await
            .unwrap()
            .text(),
        None
    );
    assert_eq!(give(json!({})).await.unwrap().into_value(), Value::Null);
    let unknown = give(json!({"content": [{"type": "video", "data": "x"}]}))
        .await
        .unwrap();
    assert!(unknown.media()[0].text().unwrap().contains("video"));
    let image =
        |data: &str| json!({"content": [{"type": "image", "data": data, "mimeType": "image/png"}]});
    assert_eq!(
        give(image("YWJj\nZA")).await.unwrap().media()[0].bytes(),
        b"abcd"
    );
    assert_eq!(
        give(image("!")).await.unwrap_err().kind(),
        ErrorKind::InvalidOutput
    );

    let error =
        give(json!({"isError": true, "content": text("No."), "structuredContent": {"code": 4}}))
            .await
            .unwrap_err();
    assert_eq!(
        (error.kind(), error.to_string(), error.data()),
        (ErrorKind::Failed, "No.".into(), Some(&json!({"code": 4})))
    );
}

#[tokio::test]
async fn outputs_and_errors_survive_our_own_server() {
    let issue = Issue::new("is sold out").with_path([PathSegment::from("items"), 0.into()]);
    let made = move || Error::invalid_input([issue.clone()]).with_data(json!([1]));
    let expected = made();
    let failing = Tool::from_definition(Definition::new("failing", ""), move |_, _| {
        std::future::ready(Err(made()))
    });
    let picture = Attachment::image(*b"abc", "image/png").with_name("a.png");
    let values = [
        json!(null),
        json!("1"),
        json!(1),
        json!([1]),
        json!({"result": 1}),
    ];
    let routed = Definition::new("routed", "").with_input_schema(schema(
        json!({"type": "object", "properties": {"r": {"type": "string", "x-mcp-header": "R"}}}),
    ));

    let givers = values.iter().enumerate().map(|(index, value)| {
        giving(
            &format!("v{index}"),
            Output::new(value.clone()).with_media(picture.clone()),
        )
    });
    let url = start(server(
        givers.chain([failing, crate::support::echo(routed)]),
    ))
    .await;
    let tools = Client::url(url).connect().await.unwrap().tools();
    for (index, value) in values.iter().enumerate() {
        let output = run(&tools, &format!("v{index}"), json!({})).await.unwrap();
        assert_eq!(
            (&output.to_value(), output.text(), output.media()),
            (value, None, std::slice::from_ref(&picture))
        );
    }
    let error = run(&tools, "failing", json!({})).await.unwrap_err();
    assert_eq!(
        (error.kind(), error.issues(), error.data()),
        (expected.kind(), expected.issues(), expected.data())
    );
    assert_eq!(error.to_string(), expected.to_string());
    assert_eq!(
        run(&tools, "routed", json!({"r": "é"}))
            .await
            .unwrap()
            .into_value(),
        json!({"r": "é"})
    );
}

#[tokio::test]
async fn headers_come_from_the_context_and_none_is_forwarded() {
    struct Token(String);
    let remembering = |server: Server| {
        server.context_with(|request| async move {
            Ok(Context::new().with(Token(request.bearer_token().unwrap_or("none").into())))
        })
    };
    let whoami = Tool::from_definition(
        Definition::new("whoami", ""),
        |_, context: Context| async move { Ok(Output::new(json!(context.require::<Token>()?.0))) },
    );
    let upstream = start(remembering(server([whoami]))).await;

    let computing = Client::url(&upstream).header("Authorization", "Bearer fixed");
    let computing = computing.header_with("authorization", |context| {
        Ok(format!("Bearer {}", context.require::<Token>()?.0))
    });
    let tools = computing.connect().await.unwrap().tools();
    let calls = (0..50).map(|n| {
        tools.execute(
            "whoami",
            json!({}).into(),
            Context::new().with(Token(format!("u{n}"))),
        )
    });
    for (n, output) in futures_util::future::join_all(calls)
        .await
        .into_iter()
        .enumerate()
    {
        assert_eq!(output.unwrap().into_value(), format!("u{n}"));
    }
    assert_eq!(
        run(&tools, "whoami", json!({})).await.unwrap_err().kind(),
        ErrorKind::Internal
    );

    let proxy = start(remembering(Server::new(
        Client::url(upstream).connect().await.unwrap().tools(),
    )))
    .await;
    let through = Client::url(proxy)
        .header("Authorization", "Bearer mine")
        .connect()
        .await
        .unwrap()
        .tools();
    assert_eq!(
        run(&through, "whoami", json!({}))
            .await
            .unwrap()
            .into_value(),
        "none"
    );
}

#[tokio::test]
async fn a_failure_to_connect_says_why_and_shows_no_secret() {
    let reached = Arc::new(AtomicBool::new(false));
    let mark = reached.clone();
    let elsewhere =
        start_app(Router::new().fallback(async move || mark.store(true, Ordering::SeqCst))).await;
    let redirecting =
        start_app(Router::new().fallback(async move || Redirect::temporary(&elsewhere))).await;
    let echoing = Router::new()
        .fallback(async |headers: HeaderMap| (StatusCode::BAD_REQUEST, format!("{headers:?}")));
    // Bound, so that the port is ours, but not listening.
    let deaf = tokio::net::TcpSocket::new_v4().unwrap();
    deaf.bind(([127, 0, 0, 1], 0).into()).unwrap();

    for (url, kind, cause) in [
        (
            start(server([]).bearer_token("other")).await,
            ClientErrorKind::Denied,
            "401",
        ),
        (
            format!("http://me:s3cret@{}/s3cret", deaf.local_addr().unwrap()),
            ClientErrorKind::Unavailable,
            "refused",
        ),
        (start_app(echoing).await, ClientErrorKind::Protocol, "400"),
        (redirecting, ClientErrorKind::Protocol, "307"),
        (
            "localhost:8080/s3cret".into(),
            ClientErrorKind::InvalidConfig,
            "http://",
        ),
    ] {
        let error = Client::url(format!("{url}?key=s3cret"))
            .header("Authorization", "Bearer s3cret")
            .connect()
            .await
            .unwrap_err();
        assert!(
            error.kind() == kind && error.to_string().contains(cause),
            "{error:?}"
        );
        assert!(!format!("{error:?}").contains("s3cret"), "{error:?}");
    }
    let split = Client::url(start(server([])).await)
        .header("X-Key", "s3cret\r\nX-Other: 1")
        .connect()
        .await
        .unwrap_err();
    assert_eq!(
        split.to_string(),
        "the value of the header `x-key` has a line break or a control character"
    );
    assert!(!reached.load(Ordering::SeqCst));
}
