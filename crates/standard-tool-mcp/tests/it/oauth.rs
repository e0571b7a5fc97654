//! A server of ours as the protected side, and a client with a store of its own.

use std::{
    collections::HashMap,
    future::pending,
    sync::{Arc, Mutex},
};

use axum::{
    Json, Router,
    routing::{get, post},
};
use reqwest::Url;
use serde_json::json;
use standard_tool::{BoxError, BoxFuture, Context, ToolSet};
use standard_tool_mcp::{
    Client, ClientErrorKind, ProtectedResource, Refusal, Server, ServerErrorKind,
    oauth::{OAuth, TokenStore},
};
use tokio::net::TcpListener;

#[derive(Clone, Default)]
struct Memory(
    Arc<Mutex<HashMap<String, String>>>,
    Arc<tokio::sync::Mutex<()>>,
);

impl TokenStore for Memory {
    fn load<'a>(&'a self, url: &'a str) -> BoxFuture<'a, Result<Option<String>, BoxError>> {
        Box::pin(async move { Ok(self.0.lock().unwrap().get(url).cloned()) })
    }

    fn save<'a>(&'a self, url: &'a str, record: String) -> BoxFuture<'a, Result<(), BoxError>> {
        self.0.lock().unwrap().insert(url.into(), record);
        Box::pin(async { Ok(()) })
    }

    fn lock<'a>(&'a self, _: &'a str) -> BoxFuture<'a, Result<Box<dyn Send>, BoxError>> {
        Box::pin(async { Ok(Box::new(self.1.clone().lock_owned().await) as Box<dyn Send>) })
    }
}

/// One origin is both the issuer and the server.
async fn protected() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    let url = format!("{origin}/mcp");
    let service = Server::new(ToolSet::new())
        .protected_resource(ProtectedResource::new(&url, &origin).scope("read"))
        .context_with(async |request| match request.bearer_token() {
            Some("good") => Ok(Context::new()),
            Some("narrow") => Err(Refusal::insufficient_scope("write")),
            _ => Err(Refusal::unauthorized("sign in")),
        })
        .into_service()
        .unwrap();
    let metadata = json!({
        "issuer": origin,
        "authorization_endpoint": format!("{origin}/authorize"),
        "token_endpoint": format!("{origin}/token"),
        "code_challenge_methods_supported": ["S256"],
    });
    let token = async |form: String| {
        Json(
            json!({"token_type": "Bearer", "access_token": if form.contains("code=good") { "good" } else { "narrow" }}),
        )
    };
    let app = Router::new()
        .route(
            "/.well-known/oauth-authorization-server",
            get(async move || Json(metadata)),
        )
        .route("/token", post(token))
        .route_service(
            "/.well-known/oauth-protected-resource/{*path}",
            service.clone(),
        )
        .route_service("/mcp", service);
    tokio::spawn(axum::serve(listener, app).into_future());
    url
}

/// Gives the scope that was asked for.
async fn sign_in(oauth: &OAuth, url: &str, code: &str) -> String {
    let login = oauth
        .discover(url)
        .await
        .unwrap()
        .authorize("https://app.example/back")
        .await
        .unwrap();
    let asked: HashMap<_, _> = Url::parse(login.url())
        .unwrap()
        .query_pairs()
        .into_owned()
        .collect();
    assert_eq!(asked["resource"], url);
    login
        .finish(&format!(
            "https://app.example/back?code={code}&state={}",
            asked["state"]
        ))
        .await
        .unwrap();
    asked["scope"].clone()
}

#[tokio::test]
async fn each_user_signs_in_to_a_protected_server_with_a_store_of_their_own() {
    let url = protected().await;
    let [ada, bob] = [(); 2].map(|()| OAuth::new(Memory::default()).client_id("app"));
    let connect = async |oauth: &OAuth| Client::url(&url).oauth(oauth.clone()).connect().await;

    assert_eq!(sign_in(&ada, &url, "narrow").await, "read");
    assert!(
        connect(&ada)
            .await
            .unwrap_err()
            .to_string()
            .contains("needs the scope `write`")
    );
    assert!(sign_in(&ada, &url, "good").await.contains("write"));
    assert!(connect(&ada).await.is_ok());
    assert_eq!(
        connect(&bob).await.unwrap_err().kind(),
        ClientErrorKind::Denied
    );

    let refused = reqwest::Client::new().post(&url).send().await.unwrap();
    let address = url.replace("/mcp", "/.well-known/oauth-protected-resource/mcp");
    assert_eq!(
        refused.headers()["www-authenticate"],
        format!("Bearer resource_metadata=\"{address}\"")
    );
}

#[tokio::test]
async fn a_protected_resource_that_checks_no_token_does_not_start() {
    let resource = ProtectedResource::new("https://tools.example/mcp", "https://issuer.example");
    let server = Server::new(ToolSet::new())
        .protected_resource(resource)
        .shutdown_signal(pending());
    assert_eq!(
        server.bind("127.0.0.1:0").await.unwrap_err().kind(),
        ServerErrorKind::Unprotected
    );
}
