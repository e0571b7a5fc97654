//! What the serving side and the importing side of a gateway know of one another.

use std::{
    collections::VecDeque,
    sync::{
        Arc, Mutex, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
};

use serde_json::{Value, json};
use standard_tool::{BoxFuture, Context, Error, Output, Progress};
use tokio::sync::{Notify, broadcast, oneshot};

use super::{
    Object, Raw, Reply, lock,
    protocol::{HOP_KEYS, Hello, Introduction, LOG_LEVEL, Version, is_as_severe},
    request,
};

/// A method and its params.
pub(crate) type Notification = Arc<(String, Object)>;

/// The servers behind a gateway, for `Server::proxy`. `standard_tool_config::Gateway::proxy` gives one.
#[derive(Clone)]
pub struct Proxy(pub(crate) Arc<dyn Upstream>);

impl std::fmt::Debug for Proxy {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Proxy").finish_non_exhaustive()
    }
}

pub(crate) trait Upstream: Send + Sync {
    /// Starts them, for the one client on standard input, or for any over HTTP. Later calls do nothing.
    fn open(&self, client: Option<Downstream>);

    /// `own` is what the gateway would say of itself.
    fn introduce(&self, own: Introduction) -> BoxFuture<'_, Introduction>;

    /// Waits until their lists are as current as a client may expect.
    fn settle(&self) -> BoxFuture<'_, ()>;

    /// What the only server's `tools/list` result has beside its tools.
    fn list_fields(&self) -> Object;

    /// Any request but those about tools.
    fn forward<'a>(
        &'a self,
        method: &'a str,
        params: Object,
        context: &'a Context,
    ) -> BoxFuture<'a, Reply>;

    fn notify(&self, method: &str, params: &Object);

    /// The notifications that belong to no request.
    fn listen(&self) -> broadcast::Receiver<Notification>;
}

/// The only client of a gateway.
#[derive(Clone)]
pub(crate) struct Downstream {
    pub(crate) hello: Hello,
    pub(crate) outlet: Arc<dyn Outlet>,
}

/// The way to a client.
pub(crate) trait Outlet: Send + Sync {
    /// Sends a notification, unless the client is far behind with reading.
    fn notify(&self, message: String);

    /// Sends a request, if the transport can carry its reply. Dropping the future cancels it.
    fn ask<'a>(
        &'a self,
        method: &'a str,
        params: &'a Object,
    ) -> BoxFuture<'a, Result<Reply, String>>;
}

pub(crate) const OLDER_OVER_HTTP: &str = "a client of a protocol before 2026-07-28 can't be asked over HTTP, \
    where this server keeps no session; connect over stdio, or with 2026-07-28";

/// One request of a client's. A gateway's call has it in its context, as an `Arc`.
pub(crate) struct Caller {
    pub(crate) hello: Hello,
    /// The request's `_meta`, without what describes its connection.
    pub(crate) meta: Object,
    pub(crate) log_level: Option<String>,
    /// The arguments of a `tools/call`, as the client wrote them.
    pub(crate) arguments: Raw,
    /// What a call has for its server beside a name and arguments: answers and their state, or the wish for a task.
    pub(crate) extras: Object,
    route: Mutex<Route>,
    /// For a client of 2026-07-28, which gets them as a result, and answers in another request.
    questions: Mutex<VecDeque<Questions>>,
    has_question: Notify,
    has_asked: AtomicBool,
    /// Why the user could not be asked for approval.
    unasked: OnceLock<String>,
    verbatim: Mutex<Option<Verbatim>>,
}

#[derive(Clone)]
struct Route {
    outlet: Arc<dyn Outlet>,
    progress_token: Option<Raw>,
    progress: f64,
}

pub(crate) struct Questions {
    pub(crate) requests: Object,
    pub(crate) responses: oneshot::Sender<Object>,
}

/// A server's own reply to a call, which is passed on as it came if nothing changes the outcome.
pub(crate) struct Verbatim {
    pub(crate) reply: Reply,
    pub(crate) version: Version,
    /// What it was read as. A reply that only asks for input, or begins a task, has none.
    pub(crate) outcome: Option<Result<Output, Error>>,
}

impl Caller {
    pub(crate) fn new(hello: Hello, mut meta: Object, outlet: Arc<dyn Outlet>) -> Self {
        let (log_level, progress_token) = (meta.text(LOG_LEVEL), meta.take("progressToken"));
        meta.retain(|key| !HOP_KEYS.contains(&key));
        Self {
            hello,
            meta,
            log_level,
            arguments: Raw::default(),
            extras: Object::default(),
            route: Mutex::new(Route {
                outlet,
                progress_token,
                progress: f64::NEG_INFINITY,
            }),
            questions: Mutex::default(),
            has_question: Notify::new(),
            has_asked: AtomicBool::new(false),
            unasked: OnceLock::new(),
            verbatim: Mutex::default(),
        }
    }

    pub(crate) fn of(context: &Context) -> Option<&Self> {
        context.get::<Arc<Self>>().map(|caller| &**caller)
    }

    /// From now on, what is sent for this request goes where `later` came from.
    pub(crate) fn continue_as(&self, later: &Self) {
        let route = lock(&later.route).clone();
        *lock(&self.route) = route;
    }

    pub(crate) fn wants_progress(&self) -> bool {
        lock(&self.route).progress_token.is_some()
    }

    pub(crate) fn notify(&self, method: &str, params: &Object) {
        lock(&self.route)
            .outlet
            .notify(request(None, method, params));
    }

    pub(crate) fn report(&self, report: &Progress) {
        // `3.0` is no integer to some clients.
        let number = |float: f64| match json!(float) {
            Value::Number(it) => standard_tool_schema::value::whole_number(&it).or(Some(it)),
            _ => None,
        };
        let mut route = lock(&self.route);
        // The protocol wants a number that grows, and JSON has no NaN.
        let done = number(report.done()).filter(|_| report.done() > route.progress);
        let (Some(token), Some(done)) = (&route.progress_token, done) else {
            return;
        };
        let mut params = Object::default()
            .with("progressToken", token)
            .with("progress", &done);
        if let Some(total) = report.total().and_then(number) {
            params.set("total", &total);
        }
        if let Some(message) = report.message() {
            params.set("message", message);
        }
        route.progress = report.done();
        route
            .outlet
            .notify(request(None, "notifications/progress", &params));
    }

    /// A client of 2026-07-28 gets log messages only for a request that asks for them.
    pub(crate) fn log(&self, params: &Object) {
        let level = params.text("level").unwrap_or_default();
        let is_wanted = self
            .log_level
            .as_ref()
            .is_some_and(|least| is_as_severe(&level, least));
        if is_wanted || self.hello.version.is_older() {
            self.notify("notifications/message", params);
        }
    }

    /// Whether this request has been answered with questions of the gateway's own, and so lives on here.
    pub(crate) fn has_asked(&self) -> bool {
        self.has_asked.load(Ordering::Relaxed)
    }

    /// Puts requests to the client, each `{method, params}` under a key, and gives its answers under the same keys.
    pub(crate) async fn ask(&self, requests: Object) -> Result<Object, String> {
        if self.hello.version.is_older() {
            return self.ask_in_turn(&requests).await;
        }
        for (key, _) in requests.iter() {
            self.check(&requests.object(key).text("method").unwrap_or_default())?;
        }
        let (responses, answered) = oneshot::channel();
        self.has_asked.store(true, Ordering::Relaxed);
        lock(&self.questions).push_back(Questions {
            requests,
            responses,
        });
        self.has_question.notify_one();
        answered
            .await
            .map_err(|_| "the client did not answer".to_owned())
    }

    async fn ask_in_turn(&self, requests: &Object) -> Result<Object, String> {
        let outlet = lock(&self.route).outlet.clone();
        let mut responses = Object::default();
        for (key, _) in requests.iter() {
            let request = requests.object(key);
            let (method, mut params) = (
                request.text("method").unwrap_or_default(),
                request.object("params"),
            );
            if params.has("url") && !params.has("elicitationId") {
                params.set("elicitationId", key);
            }
            match outlet.ask(&method, &params).await? {
                Reply::Result(answer) => responses.set_raw(key, answer),
                Reply::Error(error) => {
                    return Err(format!(
                        "the client answered `{method}` with {:.200}",
                        error.get()
                    ));
                }
            }
        }
        Ok(responses)
    }

    fn check(&self, method: &str) -> Result<(), String> {
        self.hello
            .answers(method)
            .then_some(())
            .ok_or_else(|| undeclared(method))
    }

    pub(crate) fn note_unasked(&self, reason: String) {
        _ = self.unasked.set(reason);
    }

    pub(crate) fn unasked(&self) -> Option<&String> {
        self.unasked.get()
    }

    pub(crate) async fn next_questions(&self) -> Questions {
        loop {
            if let Some(questions) = lock(&self.questions).pop_front() {
                return questions;
            }
            self.has_question.notified().await;
        }
    }

    pub(crate) fn replace_verbatim(&self, verbatim: Option<Verbatim>) -> Option<Verbatim> {
        std::mem::replace(&mut lock(&self.verbatim), verbatim)
    }
}

pub(crate) fn undeclared(method: &str) -> String {
    format!("the client has not declared that it answers `{method:.100}`")
}
