//! The one client on standard input: its running requests, and our questions to it.

use std::{
    collections::HashMap,
    sync::{
        Arc, Mutex, OnceLock,
        atomic::{AtomicU64, Ordering},
    },
};

use standard_tool::BoxFuture;
use tokio::{sync::oneshot, task::AbortHandle};
use tokio_util::{
    sync::CancellationToken,
    task::{AbortOnDropHandle, TaskTracker},
};

use super::output::Output;
use crate::{
    rpc::{
        self, INTERNAL_ERROR, Message, Object, Raw, Reply, lock,
        protocol::{Hello, Version},
        relay::{Caller, Downstream, Outlet, undeclared},
    },
    server::{
        handler::{self, Incoming},
        listen::Changes,
        shared::Shared,
    },
};

pub(super) struct Session {
    shared: Arc<Shared>,
    client: Arc<Client>,
    /// By a number of our own, since a client may give two requests one id.
    running: Mutex<HashMap<u64, (Raw, AbortHandle)>>,
    tasks: TaskTracker,
    notifying: OnceLock<AbortOnDropHandle<()>>,
}

struct Client {
    output: Output,
    /// What it said in `initialize`.
    hello: Mutex<Option<Hello>>,
    /// `None` once no answer can come.
    questions: Mutex<Option<HashMap<u64, oneshot::Sender<Reply>>>>,
    next_id: AtomicU64,
    /// Cancelled once the handshake has ended, before which a client takes no question.
    ready: CancellationToken,
}

impl Session {
    pub(super) fn new(shared: Arc<Shared>, output: Output) -> Arc<Self> {
        let questions = Mutex::new(Some(HashMap::new()));
        let client = Arc::new(Client {
            output,
            hello: Mutex::default(),
            questions,
            next_id: AtomicU64::new(1),
            ready: CancellationToken::new(),
        });
        Arc::new(Self {
            shared,
            client,
            running: Mutex::default(),
            tasks: TaskTracker::new(),
            notifying: OnceLock::new(),
        })
    }

    pub(super) fn receive(self: &Arc<Self>, mut message: Message) {
        let params = message.params.take().unwrap_or_default();
        match (message.method.take(), message.id.take()) {
            (Some(method), Some(id)) => self.start(id, method, params),
            (Some(method), None) => self.notified(&method, &params),
            (None, id) => {
                let asked = id.and_then(|id| {
                    lock(&self.client.questions)
                        .as_mut()?
                        .remove(&rpc::own_id(&id)?)
                });
                if let Some((asked, reply)) = asked.zip(message.into_reply()) {
                    _ = asked.send(reply);
                }
            }
        }
    }

    fn notified(&self, method: &str, params: &Object) {
        match (method, &self.shared.upstream) {
            ("notifications/cancelled", _) => {
                let named = params.get("requestId").map(|id| id.get());
                let mut running = lock(&self.running);
                running
                    .extract_if(|_, (id, _)| Some(id.get()) == named)
                    .for_each(|(_, (_, task))| task.abort());
            }
            ("notifications/initialized", _) => self.client.ready.cancel(),
            (_, Some(upstream)) if method.starts_with("notifications/") => {
                upstream.notify(method, params)
            }
            _ => {}
        }
    }

    fn start(self: &Arc<Self>, id: Raw, method: String, mut params: Object) {
        let meta = params
            .take("_meta")
            .and_then(|meta| Object::parse(&meta))
            .unwrap_or_default();
        let hello = match handler::hello(&method, &params, &meta) {
            Ok(Some(hello)) => hello,
            Ok(None) => lock(&self.client.hello)
                .clone()
                .unwrap_or_else(|| Hello::anonymous(Version::ASSUMED)),
            Err(refusal) => return self.client.output.send(refusal.to(&id)),
        };
        if !matches!(method.as_str(), "initialize" | "server/discover" | "ping") {
            self.client.ready.cancel();
        }
        // It is made first, so that it misses nothing that a server sends as it starts.
        let changes = (method == "initialize" && hello.version.is_older())
            .then(|| Changes::new(&self.shared));
        if changes.is_some() {
            *lock(&self.client.hello) = Some(hello.clone());
        }
        if let Some(upstream) = self.shared.upstream.as_ref().filter(|_| method != "ping") {
            upstream.open(Some(Downstream {
                hello: hello.clone(),
                outlet: self.client.clone(),
            }));
        }
        let caller = Caller::new(hello, meta, self.client.clone());
        let request = Incoming {
            id: id.clone(),
            method,
            params,
            caller,
            context: None,
            credentials: Vec::new(),
        };
        let (session, number) = (
            self.clone(),
            self.client.next_id.fetch_add(1, Ordering::Relaxed),
        );
        // It stays locked until the task is in it, so that the task finds itself there.
        let mut running = lock(&self.running);
        let task = self.tasks.spawn(async move {
            let reply = handler::handle(&session.shared, request).await;
            let ended = lock(&session.running).remove(&number);
            if let Some((id, _)) = ended {
                session.client.output.send(reply.to(&id));
            }
            if let Some(changes) = changes {
                session.notify_of(changes);
            }
        });
        running.insert(number, (id, task.abort_handle()));
    }

    /// A client that began with `initialize` hears of changes unasked. A newer one subscribes.
    fn notify_of(&self, mut changes: Changes) {
        let client = self.client.clone();
        _ = self
            .notifying
            .set(AbortOnDropHandle::new(tokio::spawn(async move {
                while let Some(notification) = changes.next().await {
                    client.notify(rpc::request(None, &notification.0, &notification.1));
                }
            })));
    }

    pub(super) fn end_questions(&self) {
        lock(&self.client.questions).take();
        self.client.ready.cancel();
    }

    pub(super) async fn idle(&self) {
        self.tasks.close();
        self.tasks.wait().await;
    }

    /// Answers each request that is still running, and drops it.
    pub(super) fn abandon(&self) {
        let message = "the server stopped before the call had finished; it may have taken effect";
        for (_, (id, task)) in lock(&self.running).drain() {
            task.abort();
            self.client
                .output
                .send(Reply::error(INTERNAL_ERROR, message).to(&id));
        }
    }
}

impl Outlet for Client {
    fn notify(&self, message: String) {
        if !self.output.is_far_behind() {
            self.output.send(message);
        }
    }

    fn ask<'a>(
        &'a self,
        method: &'a str,
        params: &'a Object,
    ) -> BoxFuture<'a, Result<Reply, String>> {
        Box::pin(async move {
            self.ready.cancelled().await;
            let is_optional = ["elicitation/", "sampling/", "roots/"]
                .iter()
                .any(|it| method.starts_with(it));
            match &*lock(&self.hello) {
None => return Err("a server of a protocol before 2026-07-28 can't ask a client that did not begin with `initialize`".to_owned()),
Some(hello) if is_optional && !hello.answers(method) => return Err(undeclared(method)),
Some(_) => {}
}
            let (asked, answered) = oneshot::channel();
            let question = Question {
                client: self,
                id: self.next_id.fetch_add(1, Ordering::Relaxed),
            };
            if let Some(questions) = &mut *lock(&self.questions) {
                questions.insert(question.id, asked);
                self.output
                    .send(rpc::request(Some(question.id), method, params));
            } else {
                drop(asked);
            }
            answered.await.map_err(|_| "the client has gone".to_owned())
        })
    }
}

/// It is withdrawn if it is dropped without an answer.
struct Question<'a> {
    client: &'a Client,
    id: u64,
}

impl Drop for Question<'_> {
    fn drop(&mut self) {
        if lock(&self.client.questions)
            .as_mut()
            .is_some_and(|open| open.remove(&self.id).is_some())
        {
            self.client.output.send(rpc::cancellation(self.id));
        }
    }
}
