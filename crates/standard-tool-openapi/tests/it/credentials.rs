use axum::response::{IntoResponse, Redirect};
use http::StatusCode;
use serde_json::json;
use standard_tool::{Context, ErrorKind};
use standard_tool_openapi::OpenApi;

use crate::support::*;

fn secured() -> OpenApi {
    let parameters = [
        ("Authorization", "header"),
        ("Host", "header"),
        ("x-key", "header"),
        ("X-Tenant", "header"),
        ("key", "query"),
        ("filter", "query"),
        ("session", "cookie"),
        ("theme", "cookie"),
    ];
    let parameters = parameters.map(|(name, location)| parameter(name, location));
    let mut document = document("get /", json!({"parameters": parameters}), json!({}));
    let key = |name, location| json!({"type": "apiKey", "name": name, "in": location});
    document["components"]["securitySchemes"] = json!({"a": key("X-Key", "header"), "b": key("key", "query"), "c": key("session", "cookie")});
    OpenApi::from_value(document).unwrap()
}

#[tokio::test]
async fn a_credential_is_never_an_argument() {
    let server = Server::start().await;
    let api = secured()
        .header("x-key", "k1")
        .header("x-tenant", "acme")
        .header("cookie", "session=s1");
    let tools = tools(api.base_url(format!("{}?key=k2", server.url)));
    assert_eq!(keys(&input(&tools)["properties"]), ["filter", "theme"]);

    let seen = server
        .sent(&tools, json!({"filter": 1, "theme": "dark"}))
        .await;
    assert_eq!(seen.target, "/?key=k2&filter=1");
    assert_eq!(
        ["x-key", "x-tenant", "cookie"].map(|name| seen.header(name)),
        ["k1", "acme", "session=s1; theme=dark"]
    );
    server
        .refusal(&tools, json!({"filter": {"key": "mine"}}))
        .await;
    server
        .refusal(&tools, json!({"theme": {"session": "mine"}}))
        .await;
}

#[tokio::test]
async fn headers_can_come_from_the_context() {
    struct Tenant(&'static str);
    let server = Server::start().await;
    let tenant = |context: &Context| Ok(context.require::<Tenant>()?.0.to_owned());
    let tools = server.tools(
        secured()
            .header("x-key", "shared")
            .header_with("x-key", tenant)
            .header_with("x-tenant", tenant),
    );
    assert_eq!(keys(&input(&tools)["properties"]), ["filter", "theme"]);

    assert_eq!(
        call(&tools, json!({})).await.unwrap_err().kind(),
        ErrorKind::Internal
    );
    tools
        .execute("op", json!({}).into(), Context::new().with(Tenant("acme")))
        .await
        .unwrap();
    let [seen] = server.take().try_into().unwrap();
    assert_eq!(
        ["x-tenant", "x-key"].map(|name| seen.headers.get_all(name).iter().collect::<Vec<_>>()),
        [["acme"]; 2]
    );
}

#[tokio::test]
async fn a_redirect_never_leaves_the_origin() {
    let elsewhere = Server::start().await;
    let target = format!("{}/collect", elsewhere.url);
    let location = target.clone();
    let server = Server::answering(move |seen| {
        Redirect::temporary(if seen.target == "/" {
            "/hop"
        } else {
            &location
        })
    })
    .await;

    let error = call(&server.tools(secured().header("x-key", "k")), json!({}))
        .await
        .unwrap_err();
    assert_eq!(
        error.data(),
        Some(&json!({"status": 307, "location": target}))
    );
    assert_eq!((server.take().len(), elsewhere.take().len()), (2, 0));
}

#[tokio::test]
async fn a_redirect_within_the_origin_keeps_the_headers_and_the_body() {
    let server = Server::answering(|seen| match seen.target.as_str() {
        "/files" => Redirect::temporary("/files/").into_response(),
        _ => "stored".into_response(),
    })
    .await;
    let upload = api(
        "post /files",
        json!({"requestBody": body("multipart/form-data", json!({"properties": {"a": {}}}))}),
    );
    let output = call(&server.tools(upload.header("x-key", "k")), json!({"a": 1}))
        .await
        .unwrap();
    assert_eq!(output.into_value(), "stored");
    let [_, second] = server.take().try_into().unwrap();
    assert_eq!(
        (second.header("x-key"), second.parts().await),
        ("k", vec!["a|||1".to_owned()])
    );
}

#[tokio::test]
async fn a_redirect_loop_ends() {
    let server = Server::answering(|_| Redirect::temporary("/")).await;
    let error = call(&server.tools(secured()), json!({})).await.unwrap_err();
    assert!(error.to_string().ends_with("more than 10 times"), "{error}");
    assert_eq!(server.take().len(), 11);
}

#[tokio::test]
async fn secrets_stay_out_of_errors_and_debug_output() {
    let server = Server::answering(|seen| {
        let token = seen
            .header("authorization")
            .trim_start_matches("Bearer ")
            .replace('/', "\\/");
        let quoting = format!(
            r#"{{"token": "{token}", "url": "{}", "key": "{}"}}"#,
            seen.target,
            seen.header("x-key")
        );
        (
            StatusCode::UNAUTHORIZED,
            [("content-type", "application/json")],
            quoting,
        )
    })
    .await;
    let api = secured()
        .header("authorization", "Bearer SECRET/1")
        .pin("x-key", "SECRET-2");
    let api = api.base_url(format!("{}?key=SECRET-3", server.url));
    let shown = format!("{api:?} {:?}", api.clone().import().unwrap());

    let error = call(&tools(api), json!({})).await.unwrap_err();
    let redacted = json!({"token": "[hidden]", "url": "/?key=[hidden]", "key": "[hidden]"});
    assert_eq!(error.data().unwrap()["body"], redacted);
    assert!(!format!("{shown} {error} {error:?}").contains("SECRET"));
}

#[test]
fn a_header_that_is_not_valid_is_refused_without_being_quoted() {
    for api in [
        secured().header("Authorization: SECRET", ""),
        secured().header("Authorization", "SECRET\n"),
    ] {
        let message = api.import().unwrap_err().to_string();
        assert!(
            message.contains("header") && !message.contains("SECRET"),
            "{message}"
        );
    }
}
