//! The page, compiled into the binary.

use axum::{Router, http::header::CONTENT_TYPE, routing::get};

macro_rules! modules {
    ($($name:literal),*) => {
        [$((concat!("/", $name, ".js"), "text/javascript", include_str!(concat!("page/", $name, ".js")))),*]
    };
}

pub(super) fn routes() -> Router {
    let documents = [
        ("/", "text/html", include_str!("page/index.html")),
        ("/style.css", "text/css", include_str!("page/style.css")),
    ];
    let modules = modules![
        "api",
        "call",
        "confirm",
        "containers",
        "controls",
        "dom",
        "field",
        "json",
        "list",
        "main",
        "prose",
        "providers",
        "result",
        "shape",
        "union"
    ];
    documents
        .into_iter()
        .chain(modules)
        .fold(Router::new(), |router, (path, media_type, text)| {
            router.route(
                path,
                get(move || async move {
                    (
                        [(CONTENT_TYPE, format!("{media_type}; charset=utf-8"))],
                        text,
                    )
                }),
            )
        })
}
