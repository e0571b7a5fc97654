//! The backend, from a scripted model and from a real MCP client.
#![allow(clippy::unwrap_used, reason = "helpers of tests fail as tests do")]

use std::{
    sync::mpsc::{self, Receiver},
    time::Duration,
};

use backend::Tenant;
use serde_json::{Value, json};
use standard_tool::{Context, Error, ErrorKind, ToolSet};
use standard_tool_mcp::{Client, ClientError, ClientErrorKind};
use standard_tool_providers::Anthropic;
use tokio::time::Instant;

struct Backend {
    tools: ToolSet,
    log: Receiver<Value>,
    acme: Tenant,
    globex: Tenant,
}

impl Backend {
    fn new() -> Self {
        let (sender, log) = mpsc::channel();
        Self {
            tools: backend::tools(move |entry| sender.send(entry).unwrap()).unwrap(),
            log,
            acme: Tenant::new("help@acme.example", "one"),
            globex: Tenant::new("help@globex.example", "two"),
        }
    }

    /// The result that Claude reads after one call.
    async fn claude(&self, tenant: &Tenant, name: &str, input: Value) -> Value {
        let call = json!({"type": "tool_use", "id": "toolu_1", "name": name, "input": input});
        let reply = json!({"type": "message", "role": "assistant", "content": [call]});
        let claude = Anthropic::new().strict(true).bind(&self.tools).unwrap();
        let context = tenant.context();
        claude.answer(&reply, context).await.unwrap()[0]["content"][0].take()
    }

    async fn connect(&self, token: &str) -> Result<Client, ClientError> {
        let tenants = vec![self.acme.clone(), self.globex.clone()];
        let server = backend::server(self.tools.clone(), tenants);
        let server = server.shutdown_signal(std::future::pending());
        let server = server.bind("127.0.0.1:0").await.unwrap();
        let client = Client::url(format!("http://{}/mcp", server.local_addr()));
        tokio::spawn(server.serve());
        client
            .header("Authorization", format!("Bearer {token}"))
            .connect()
            .await
    }
}

async fn call(client: &Client, name: &str, input: Value) -> Result<Value, Error> {
    let tools = client.tools();
    // The need for approval travels with a tool. The client's yes is not the server's.
    let context = Context::new().on_approval(|_| async { true });
    Ok(tools
        .execute(name, input.into(), context)
        .await?
        .into_value())
}

fn approve_deleting(tenant: &Tenant, id: u64) {
    tenant.approve(
        "delete_message",
        json!({"id": id, "sender": tenant.address}),
    );
}

fn message() -> Value {
    json!({"to": "ada@example.com", "text": "Hi"})
}

#[tokio::test]
async fn a_tenant_has_its_own_mail_through_either_door() {
    let backend = Backend::new();
    assert_eq!(
        backend
            .claude(&backend.acme, "send_message", message())
            .await["content"],
        "1"
    );

    let acme = backend.connect("one").await.unwrap();
    let listed = call(&acme, "list_messages", json!({})).await.unwrap();
    let sent =
        json!({"id": 1, "sender": "help@acme.example", "to": "ada@example.com", "text": "Hi"});
    assert_eq!(listed, json!([sent]));

    let globex = backend.connect("two").await.unwrap();
    assert_eq!(
        call(&globex, "list_messages", json!({})).await.unwrap(),
        json!([])
    );
    approve_deleting(&backend.globex, 1);
    let refused = call(&globex, "delete_message", json!({"id": 1})).await;
    assert!(refused.unwrap_err().to_string().contains("no such message"));

    let stranger = backend.connect("three").await;
    assert_eq!(stranger.unwrap_err().kind(), ClientErrorKind::Denied);
}

#[tokio::test]
async fn the_sender_is_neither_shown_nor_the_callers_to_choose() {
    let backend = Backend::new();
    let claude = Anthropic::new().bind(&backend.tools).unwrap();
    assert!(!claude.declarations().to_string().contains("sender"));
    for tool in &backend.connect("two").await.unwrap().tools() {
        assert!(
            !json!(tool.input_json_schema().unwrap())
                .to_string()
                .contains("sender")
        );
    }

    backend
        .claude(&backend.acme, "send_message", message())
        .await;
    let input = json!({"sender": "help@acme.example"});
    let globex = Context::new().with(backend.globex.clone());
    let listed = backend
        .tools
        .execute("list_messages", input.into(), globex)
        .await;
    assert_eq!(listed.unwrap().into_value(), json!([]));
}

#[tokio::test]
async fn a_destructive_call_takes_an_approval_of_its_own_and_all_is_logged() {
    let backend = Backend::new();
    backend
        .claude(&backend.acme, "send_message", message())
        .await;
    let acme = backend.connect("one").await.unwrap();
    let delete = || call(&acme, "delete_message", json!({"id": 1}));

    approve_deleting(&backend.globex, 1);
    approve_deleting(&backend.acme, 2);
    assert_eq!(delete().await.unwrap_err().kind(), ErrorKind::Denied);
    approve_deleting(&backend.acme, 1);
    delete().await.unwrap();
    let again = backend
        .claude(&backend.acme, "delete_message", json!({"id": 1}))
        .await;
    assert_eq!(
        again["content"],
        "the call was not approved, so it did not run"
    );

    let log: Vec<Value> = backend.log.try_iter().collect();
    let events: Vec<&Value> = log.iter().map(|entry| &entry["event"]).collect();
    assert_eq!(
        events,
        [
            "called", "ok", "called", "denied", "called", "ok", "called", "denied"
        ]
    );
    let sent = json!({"tenant": "help@acme.example", "tool": "send_message", "id": "toolu_1", "event": "ok"});
    assert_eq!(log[1], sent);
    assert!(log[2]["id"].is_string() && log[2]["id"] != log[4]["id"]);
}

#[tokio::test(start_paused = true)]
async fn the_61st_call_of_a_minute_waits() {
    let backend = Backend::new();
    let start = Instant::now();
    for _ in 0..30 {
        backend
            .claude(&backend.acme, "send_message", message())
            .await;
        backend
            .claude(&backend.globex, "list_messages", json!({}))
            .await;
    }
    assert_eq!(start.elapsed(), Duration::ZERO);
    assert_eq!(
        backend
            .claude(&backend.acme, "send_message", message())
            .await["content"],
        "31"
    );
    assert_eq!(start.elapsed(), Duration::from_secs(60));
}
