//! The expected texts follow the table of style examples in OpenAPI 3.1.1.

use serde_json::{Value, json};

use crate::support::*;

async fn spelt(location: &str, style: Value, value: Value) -> String {
    let mut color = parameter("color", location);
    color
        .as_object_mut()
        .unwrap()
        .extend(style.as_object().unwrap().clone());
    let server = Server::start().await;
    let route = if location == "path" {
        "get /{color}"
    } else {
        "get /"
    };
    let seen = server
        .sent(
            &server.tools(api(route, json!({"parameters": [color]}))),
            json!({"color": value}),
        )
        .await;
    match location {
        "header" => seen.header("color").to_owned(),
        "cookie" => seen.header("cookie").to_owned(),
        _ => seen.target.trim_start_matches(['/', '?']).to_owned(),
    }
}

#[tokio::test]
async fn every_style_is_spelt_as_the_specification_has_it() {
    #[rustfmt::skip]
    let table = [
        ("path", "simple", false, ["blue", "blue,black", "G,200,R,100"]),
        ("path", "simple", true, ["blue", "blue,black", "G=200,R=100"]),
        ("path", "label", false, [".blue", ".blue,black", ".G,200,R,100"]),
        ("path", "label", true, [".blue", ".blue.black", ".G=200.R=100"]),
        ("path", "matrix", false, [";color=blue", ";color=blue,black", ";color=G,200,R,100"]),
        ("path", "matrix", true, [";color=blue", ";color=blue;color=black", ";G=200;R=100"]),
        ("query", "form", false, ["color=blue", "color=blue,black", "color=G,200,R,100"]),
        ("query", "form", true, ["color=blue", "color=blue&color=black", "G=200&R=100"]),
        ("query", "spaceDelimited", false, ["color=blue", "color=blue%20black", "color=G%20200%20R%20100"]),
        ("query", "pipeDelimited", false, ["color=blue", "color=blue%7Cblack", "color=G%7C200%7CR%7C100"]),
        ("header", "simple", false, ["blue", "blue,black", "G,200,R,100"]),
        ("header", "simple", true, ["blue", "blue,black", "G=200,R=100"]),
        ("cookie", "form", false, ["color=blue", "color=blue,black", "color=G,200,R,100"]),
        ("cookie", "form", true, ["color=blue", "color=blue; color=black", "G=200; R=100"]),
    ];
    for (location, style, explode, texts) in table {
        let values = [
            json!("blue"),
            json!(["blue", "black"]),
            json!({"G": 200, "R": 100}),
        ];
        for (value, text) in values.into_iter().zip(texts) {
            assert_eq!(
                spelt(
                    location,
                    json!({"style": style, "explode": explode}),
                    value.clone()
                )
                .await,
                text
            );
            if explode == (style == "form") {
                assert_eq!(
                    spelt(location, json!({"style": style}), value).await,
                    text,
                    "only form explodes unasked"
                );
            }
        }
    }
}

#[tokio::test]
async fn a_deep_object_keeps_its_name_in_front_of_each_key() {
    let text = spelt(
        "query",
        json!({"style": "deepObject"}),
        json!({"G": 200, "more": {"list": [1, 2]}}),
    )
    .await;
    assert_eq!(
        text.replace("%5B", "[").replace("%5D", "]"),
        "color[G]=200&color[more][list][0]=1&color[more][list][1]=2"
    );
}

#[tokio::test]
async fn data_is_escaped_and_separators_are_not() {
    let cases = [
        (
            "path",
            json!({}),
            json!("a/b?c#d%e é"),
            "a%2Fb%3Fc%23d%25e%20%C3%A9",
        ),
        ("path", json!({}), json!("../admin"), "..%2Fadmin"),
        ("path", json!({}), json!("%2e%2e"), "%252e%252e"),
        ("path", json!({}), json!("..\\x"), "..%5Cx"),
        ("path", json!({}), json!(["a,b", "c"]), "a%2Cb,c"),
        (
            "path",
            json!({"style": "matrix"}),
            json!("a;b=c"),
            ";color=a%3Bb%3Dc",
        ),
        ("path", json!({}), json!(5.0), "5"),
        (
            "query",
            json!({}),
            json!("a&b=c+d#e"),
            "color=a%26b%3Dc%2Bd%23e",
        ),
        ("query", json!({}), json!(""), "color="),
        ("query", json!({}), json!(false), "color=false"),
        ("query", json!({}), json!(null), ""),
        ("query", json!({"explode": false}), json!([]), ""),
        (
            "query",
            json!({}),
            json!(u64::MAX),
            "color=18446744073709551615",
        ),
        (
            "query",
            json!({"allowReserved": true}),
            json!("a/b:c%2F%&x=#"),
            "color=a/b:c%2F%25%26x%3D%23",
        ),
        (
            "query",
            json!({"content": {"application/json": {}}}),
            json!({"a": [1]}),
            "color=%7B%22a%22%3A%5B1%5D%7D",
        ),
        ("header", json!({}), json!("a b/c%"), "a b/c%"),
        (
            "cookie",
            json!({}),
            json!("YQ==; admin=1"),
            "color=YQ==%3B%20admin=1",
        ),
    ];
    for (location, style, value, text) in cases {
        assert_eq!(spelt(location, style, value).await, text);
    }
}

#[tokio::test]
async fn a_path_value_cannot_leave_its_segment() {
    let server = Server::start().await;
    let tools = server.tools(api(
        "delete /users/{id}/keys",
        json!({"parameters": [parameter("id", "path")]}),
    ));
    for id in [
        json!(""),
        json!("."),
        json!(".."),
        json!([]),
        json!([".."]),
        json!({}),
        json!(null),
    ] {
        assert_eq!(
            server.refusal(&tools, json!({"id": id})).await,
            "id: must not be empty, `.` or `..`"
        );
    }

    let label = json!({"parameters": [{"name": "id", "in": "path", "style": "label"}]});
    server
        .refusal(&server.tools(api("get /a/{id}", label)), json!({"id": "."}))
        .await;
    server
        .refusal(
            &server.tools(api("get /a/{x}{y}", json!({}))),
            json!({"x": ".", "y": "."}),
        )
        .await;
}

#[tokio::test]
async fn a_placeholder_is_never_sent_unfilled() {
    let server = Server::start().await;
    let tools = server.tools(api(
        "get /files/{name}.json",
        json!({"parameters": [parameter("gone", "path")]}),
    ));
    assert_eq!(keys(&input(&tools)["properties"]), ["name"]);
    assert!(server.refusal(&tools, json!({})).await.starts_with("name:"));
    assert_eq!(
        server.sent(&tools, json!({"name": "a"})).await.target,
        "/files/a.json"
    );

    assert!(reason(api("get /files/{name", json!({}))).contains("brace"));
}

#[tokio::test]
async fn a_query_in_the_path_is_sent_and_a_fragment_is_not() {
    let server = Server::start().await;
    let parameters = json!({"parameters": [parameter("q", "query"), parameter("n", "query"), parameter("beta", "query")]});
    let tools = server.tools(api("get /find?beta=true&term={q}#variant", parameters));
    assert_eq!(keys(&input(&tools)["properties"]), ["n", "q"]);
    assert_eq!(
        server
            .sent(&tools, json!({"q": "a&b", "n": 1}))
            .await
            .target,
        "/find?beta=true&term=a%26b&n=1"
    );
}

#[tokio::test]
async fn a_header_value_cannot_start_another_header() {
    let server = Server::start().await;
    let tools = server.tools(api(
        "get /",
        json!({"parameters": [parameter("X-Note", "header")]}),
    ));
    assert!(
        server
            .refusal(&tools, json!({"X-Note": "a\r\nX-Admin: 1"}))
            .await
            .starts_with("X-Note: must not")
    );
}
