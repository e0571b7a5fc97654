use serde_json::json;
use standard_tool_mcp::{Server, ServerErrorKind};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::support::{OLD, request, server, start, start_app};

async fn status(url: &str, headers: &[(&str, &str)]) -> u16 {
    let listing = request(url, OLD, "tools/list", json!({}));
    headers
        .iter()
        .fold(listing, |listing, (name, value)| {
            listing.header(*name, *value)
        })
        .send()
        .await
        .unwrap()
        .status()
        .into()
}

#[tokio::test]
async fn only_known_hosts_and_origins_pass() {
    let allowing = server([])
        .allow_host("tools.example")
        .allow_host("ported.example:81");
    let url = start(allowing.allow_origin("https://app.example:443")).await;
    for (host, origin, expected) in [
        ("localhost:9", None, 200),
        ("[::1]:9", None, 200),
        ("TOOLS.example:9", None, 200),
        ("ported.example:81", None, 200),
        ("ported.example:82", None, 403),
        ("evil.example", None, 403),
        ("localhost.evil.example", None, 403),
        ("evil.example@localhost", None, 403),
        ("localhost:9", Some("http://localhost:9"), 200),
        ("localhost:9", Some("http://127.0.0.1:9"), 200),
        ("localhost:9", Some("https://app.example"), 200),
        ("tools.example", Some("https://tools.example"), 200),
        ("localhost:9", Some("http://localhost:10"), 403),
        ("localhost:9", Some("http://app.example"), 403),
        ("localhost:9", Some("http://evil.example:9"), 403),
        ("localhost:9", Some("null"), 403),
    ] {
        let headers: Vec<_> = [("host", host)]
            .into_iter()
            .chain(origin.map(|origin| ("origin", origin)))
            .collect();
        assert_eq!(status(&url, &headers).await, expected, "{headers:?}");
    }
}

#[tokio::test]
async fn allowing_every_host_lets_in_no_page() {
    let url = start(server([]).allow_host("*")).await;
    assert_eq!(status(&url, &[("host", "any.example")]).await, 200);
    assert_eq!(
        status(
            &url,
            &[("host", "any.example"), ("origin", "http://any.example")]
        )
        .await,
        403
    );
}

#[tokio::test]
async fn a_mounted_service_is_guarded_too() {
    let service = server([]).bearer_token("s3cret").into_service().unwrap();
    let url = start_app(axum::Router::new().route_service("/mcp", service)).await;
    for (authorization, expected) in [
        ("bearer s3cret", 200),
        ("Bearer s3cre", 401),
        ("Basic s3cret", 401),
        ("", 401),
    ] {
        assert_eq!(
            status(&url, &[("authorization", authorization)]).await,
            expected,
            "{authorization}"
        );
    }
    assert_eq!(
        status(
            &url,
            &[("authorization", "Bearer s3cret"), ("host", "evil.example")]
        )
        .await,
        403
    );
}

#[tokio::test]
async fn bad_settings_are_refused_at_the_start() {
    let kind = async |server: Server, address| server.bind(address).await.unwrap_err().kind();
    assert_eq!(
        kind(server([]), "0.0.0.0:0").await,
        ServerErrorKind::Unprotected
    );
    assert_eq!(
        kind(server([]), "8080").await,
        ServerErrorKind::InvalidConfig
    );
    for slip in [
        server([]).bearer_token(""),
        server([]).allow_host("https://a.example"),
        server([]).allow_origin("a.example"),
    ] {
        assert_eq!(
            kind(slip, "127.0.0.1:0").await,
            ServerErrorKind::InvalidConfig
        );
    }
    assert!(!format!("{:?}", server([]).bearer_token("s3cret")).contains("s3cret"));
}

#[tokio::test]
async fn a_body_must_be_small_enough_and_json() {
    let url = start(server([]).request_limit(200)).await;
    let post = || request(&url, OLD, "tools/list", json!({}));
    assert_eq!(
        post().body(" ".repeat(201)).send().await.unwrap().status(),
        413
    );
    let chunks = futures_util::stream::iter(
        [[b' '; 150], [b' '; 150]].map(|chunk| Ok::<_, std::io::Error>(chunk.to_vec())),
    );
    assert_eq!(
        post()
            .body(reqwest::Body::wrap_stream(chunks))
            .send()
            .await
            .unwrap()
            .status(),
        413
    );
    assert!(
        post()
            .body("{")
            .send()
            .await
            .unwrap()
            .status()
            .is_client_error()
    );
    let form =
        http::HeaderMap::from_iter([(http::header::CONTENT_TYPE, "text/plain".parse().unwrap())]);
    assert_eq!(post().headers(form).send().await.unwrap().status(), 415);
}

#[tokio::test]
async fn a_client_that_sends_everything_before_it_reads_sees_the_refusal() {
    let url = reqwest::Url::parse(&start(server([]).request_limit(200)).await).unwrap();
    let mut stream = tokio::net::TcpStream::connect(url.authority())
        .await
        .unwrap();
    let body = " ".repeat(32 << 20);
    let head = format!(
        "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Length: {}\r\n\r\n",
        body.len()
    );
    stream.write_all((head + &body).as_bytes()).await.unwrap();
    let mut status = [0; 12];
    stream.read_exact(&mut status).await.unwrap();
    assert_eq!(&status, b"HTTP/1.1 413");
}
