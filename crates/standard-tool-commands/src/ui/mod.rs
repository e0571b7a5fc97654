//! `ui`: a page with a form for each tool.

mod api;
mod assets;
mod form;
mod questions;

use std::{future::IntoFuture, sync::Arc, time::Duration};

use axum::{
    Router,
    extract::{Request, State},
    http::{HeaderName, HeaderValue, StatusCode, header},
    middleware::{self, Next},
    response::{IntoResponse, Response},
};
use clap::Args;
use standard_tool_mcp::{
    __private::{Guard, signal},
    Refusal, ServerErrorKind,
};
use tokio::{net::TcpListener, sync::watch};

use crate::{
    Failure, Source,
    exposure::{self, Exposure},
    follow::Following,
    identity::Identity,
    logging, terminal,
};

/// A steady address keeps a bookmark working. If it is taken, any free port does.
const USUAL_ADDRESS: &str = "127.0.0.1:7878";
/// How long running calls get to finish after a signal.
const GRACE: Duration = Duration::from_secs(30);

/// The page loads nothing from elsewhere, can't be framed, and can't turn a string into markup or code.
const PROTECTIONS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; media-src data:; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; \
         trusted-types 'none'",
    ),
    ("cross-origin-resource-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    ("cache-control", "no-store"),
];

#[derive(Debug, Args)]
#[command(after_help = "Environment:
  STANDARD_TOOL_TOKEN   a token that the page asks for before it shows or runs any tool")]
pub(crate) struct Ui {
    /// Listen on PORT (loopback) or HOST:PORT [default: 7878, or else any free port]
    #[arg(long, value_name = "ADDR")]
    http: Option<String>,
    #[command(flatten)]
    exposure: Exposure,
}

impl Ui {
    pub(crate) async fn run(self, mut source: Source, identity: Identity) -> Result<(), Failure> {
        logging::log_to_stderr();
        let mut guard = self.exposure.guard()?;
        let listener = match self.http {
            Some(address) => guard.bind(exposure::address(&address)),
            None => guard
                .bind(USUAL_ADDRESS)
                .or_else(|error| match error.kind() {
                    ServerErrorKind::InvalidConfig => Err(error),
                    _ => guard.bind("127.0.0.1:0"),
                }),
        };
        let listener =
            TcpListener::from_std(listener.map_err(exposure::failure)?).map_err(Failure::failed)?;
        let address = listener.local_addr().map_err(Failure::failed)?;

        let (replace, tools) = watch::channel(api::Offer::of(&source));
        let following = source.take_feed().map(|feed| {
            Following::start(feed, &source, move |source| {
                drop(replace.send_replace(api::Offer::of(&source)))
            })
        });

        let guard = Arc::new(guard);
        // A browser can't send a token for the page itself, which is the same for everyone and names no tool.
        let api = api::routes(tools, source.context, identity).layer(
            middleware::from_fn_with_state(Arc::clone(&guard), check_token),
        );
        let app = Router::new().nest("/api", api).merge(assets::routes());
        let app = app.layer(middleware::from_fn_with_state(guard, check_site));

        let (stop, impatient) = (
            signal().map_err(Failure::failed)?,
            signal().map_err(Failure::failed)?,
        );
        let give_up = async {
            impatient.await;
            if let Ok(again) = signal() {
                _ = tokio::time::timeout(GRACE, again).await;
            }
        };
        terminal::note(format!("serving the form at http://{address}/"));
        let serving = async {
            tokio::select! {
                served = axum::serve(listener, app).with_graceful_shutdown(stop).into_future() => served.map_err(Failure::failed),
                () = give_up => Ok(()),
            }
        };
        Following::during(following, serving).await
    }
}

async fn check_site(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let mut response = match guard.check_site(request.uri(), request.headers()) {
        Ok(()) => next.run(request).await,
        Err(refusal) => refuse(&refusal),
    };
    let protections = PROTECTIONS.map(|(name, value)| {
        (
            HeaderName::from_static(name),
            HeaderValue::from_static(value),
        )
    });
    response.headers_mut().extend(protections);
    response
}

async fn check_token(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    match guard.check_token(request.headers()) {
        Ok(()) => next.run(request).await,
        Err(refusal) => refuse(&refusal),
    }
}

fn refuse(refusal: &Refusal) -> Response {
    let challenge = (refusal.status() == StatusCode::UNAUTHORIZED)
        .then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
    (refusal.status(), challenge, refusal.to_string()).into_response()
}
