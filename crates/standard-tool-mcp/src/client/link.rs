//! One connection to a server, and one request on it.

use std::{
    pin::pin,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
    time::Duration,
};

use futures_util::FutureExt;
use standard_tool::{__private::Redactor, Context, Progress};
use tokio::{
    runtime::Handle,
    sync::mpsc,
    time::{sleep, timeout},
};
use tokio_util::sync::CancellationToken;

use super::{
    ClientError, ClientErrorKind,
    child::Child,
    hub::Hub,
    pipes::Input,
    replies::{self, Ending},
    router::{Event, Pending, Routes},
    subscription::Subscription,
};
use crate::rpc::{
    self, Object, Reply, lock,
    protocol::{CAPABILITIES, CLIENT_INFO, Hello, Introduction, VERSION, Version},
    relay::Caller,
};

pub(super) enum Transport {
    Pipes(Input, Child),
    #[cfg(feature = "http-client")]
    Http(super::http::Session),
}

pub(super) struct Link {
    pub(super) transport: Transport,
    pub(super) hub: Arc<Hub>,
    /// What we say of ourselves.
    pub(super) hello: Hello,
    /// Set by the handshake.
    pub(super) introduction: OnceLock<Introduction>,
    pub(super) routes: Routes,
    pub(super) subscription: Subscription,
    /// An HTTP server has forgotten our session.
    pub(super) is_expired: AtomicBool,
    /// Ends the connection's own tasks.
    pub(super) ended: CancellationToken,
    next_id: AtomicU64,
    runtime: Handle,
}

/// What a request has beside its method and params.
#[derive(Default)]
pub(super) struct Options<'a> {
    pub(super) context: Option<&'a Context>,
    pub(super) meta: Object,
    /// How long it may go without a reply or progress, while no person is being asked.
    pub(super) timeout: Option<Duration>,
    #[cfg(feature = "http-client")]
    pub(super) headers: http::HeaderMap,
    #[cfg(feature = "http-client")]
    pub(super) mirrored: &'a [rpc::headers::Mirrored],
}

impl Link {
    pub(super) fn new(transport: Transport, hub: Arc<Hub>, hello: Hello) -> Arc<Self> {
        Arc::new(Self {
            transport,
            hub,
            hello,
            introduction: OnceLock::new(),
            routes: Routes::new(),
            subscription: Subscription::default(),
            is_expired: AtomicBool::new(false),
            ended: CancellationToken::new(),
            next_id: AtomicU64::new(0),
            runtime: Handle::current(),
        })
    }

    pub(super) fn child(&self) -> Option<&Child> {
        match &self.transport {
            Transport::Pipes(_, child) => Some(child),
            #[cfg(feature = "http-client")]
            Transport::Http(_) => None,
        }
    }

    pub(super) fn is_lost(&self) -> bool {
        self.is_expired.load(Ordering::Relaxed)
            || lock(&self.routes.pending).is_none()
            || self.child().is_some_and(Child::has_exited)
    }

    /// Until the handshake has ended, only `server/discover` names a version.
    pub(super) fn version(&self) -> Version {
        self.introduction
            .get()
            .map_or(Version::NEW, |it| it.version)
    }

    pub(super) fn has(&self, capability: &str) -> bool {
        self.introduction
            .get()
            .is_some_and(|it| it.capability(capability).is_some())
    }

    pub(super) fn spawn(
        &self,
        work: impl Future<Output = ()> + Send + 'static,
    ) -> tokio::task::JoinHandle<Option<()>> {
        self.runtime
            .spawn(self.ended.clone().run_until_cancelled_owned(work))
    }

    /// Sends a request once. Dropping the future tells the server to stop.
    pub(super) async fn request(
        self: &Arc<Self>,
        method: &str,
        params: &mut Object,
        options: &Options<'_>,
    ) -> Result<Reply, ClientError> {
        let exchanged = self.exchange(method, params, options).await;
        match (exchanged, self.child()) {
            (Err(error), Some(child)) => Err(child.explain(error).await),
            (exchanged, _) => exchanged,
        }
    }

    /// The result of a request of our own.
    pub(super) async fn result(
        self: &Arc<Self>,
        method: &str,
        mut params: Object,
    ) -> Result<Object, ClientError> {
        match self
            .request(method, &mut params, &Options::default())
            .await?
        {
            Reply::Result(result) => Object::parse(&result).ok_or_else(|| {
                ClientError::protocol(format!("its answer to `{method}` is not MCP"))
            }),
            Reply::Error(error) => Err(ClientError::protocol(format!(
                "it answered: {}",
                replies::message(&error)
            ))),
        }
    }

    async fn exchange(
        self: &Arc<Self>,
        method: &str,
        params: &mut Object,
        options: &Options<'_>,
    ) -> Result<Reply, ClientError> {
        let caller = options.context.and_then(Caller::of);
        let pins = options.context.map(Redactor::of).unwrap_or_default();
        let (sender, mut events) = mpsc::unbounded_channel();
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        let pending = Pending {
            events: sender,
            has_caller: caller.is_some(),
            pins: pins.clone(),
        };
        lock(&self.routes.pending)
            .as_mut()
            .ok_or_else(|| ClientError::closed().harmless())?
            .insert(id, pending);
        let _running = Running {
            link: self,
            id,
            method,
        };

        // Progress also shows that the server is at work, which matters only under a timeout.
        let wants_progress = options.context.is_some()
            && (options.timeout.is_some() || caller.is_some_and(Caller::wants_progress));
        let meta = self.meta(method, options.meta.clone(), wants_progress.then_some(id));
        params.edit("_meta", |old| *old = meta);
        let mut sending = pin!(self.send(Some(id), method, params, options).fuse());
        let patience = options.timeout.unwrap_or(Duration::MAX);
        let (mut deadline, mut refusal) = (pin!(sleep(patience)), None);
        let reply = loop {
            tokio::select! {
                biased;
                event = events.recv() => match event.ok_or_else(ClientError::closed)? {
                    Event::Reply(reply) => break reply?,
                    Event::Progress(params) => self.report(&params, options.context),
                    Event::Asked(why) => refusal = why.or(refusal),
                    Event::Log(params) => {
                        if let Some(caller) = caller {
                            caller.log(&replies::without_secrets(&pins, params));
                        }
                        continue;
                    }
                },
                sent = &mut sending => {
                    sent?;
                    continue;
                }
                () = &mut deadline, if options.timeout.is_some() => if !self.routes.has_question() {
                    return Err(ClientError::new(ClientErrorKind::TimedOut, format!("no answer or progress within {patience:?}")));
                },
            }
            deadline.set(sleep(patience));
        };
        Ok(match refusal {
            Some(why) if Ending::of(&reply) == Ending::Failed => replies::explain(reply, &why),
            _ => reply,
        })
    }

    fn meta(&self, method: &str, mut meta: Object, progress_token: Option<u64>) -> Object {
        if !self.version().is_older() && method != "initialize" {
            meta.set(VERSION, Version::NEW.0);
            if !meta.has(CAPABILITIES) {
                meta.set(CAPABILITIES, &self.hello.capabilities);
            }
            if !meta.has(CLIENT_INFO) {
                meta.set_raw(CLIENT_INFO, self.hello.info());
            }
        }
        if let Some(token) = progress_token {
            meta.set("progressToken", &token);
        }
        meta
    }

    fn report(&self, params: &Object, context: Option<&Context>) {
        let Some((context, done)) = context.zip(params.read("progress")) else {
            return;
        };
        let mut report = Progress::new(done);
        if let Some(total) = params.read("total") {
            report = report.with_total(total);
        }
        if let Some(message) = params.text("message") {
            report = report.with_message(self.hub.secrets().text(&message));
        }
        context.report_progress(report);
    }

    /// A request or, without an id, a notification. Over HTTP it also reads the response.
    #[cfg_attr(not(feature = "http-client"), expect(unused_variables))]
    pub(super) async fn send(
        self: &Arc<Self>,
        id: Option<u64>,
        method: &str,
        params: &Object,
        options: &Options<'_>,
    ) -> Result<(), ClientError> {
        let text = rpc::request(id, method, params);
        match &self.transport {
            Transport::Pipes(input, _) => input.send(id, text).await,
            #[cfg(feature = "http-client")]
            Transport::Http(session) => {
                let headers = session.headers(self, Some((method, params)), options);
                Box::pin(session.post(self, id, text, headers)).await
            }
        }
    }

    /// Sends a notification or a reply, which nobody waits for.
    pub(super) fn send_later(self: &Arc<Self>, text: String) {
        let link = self.clone();
        self.spawn(async move {
            _ = match &link.transport {
                Transport::Pipes(input, _) => input.send(None, text).await,
                #[cfg(feature = "http-client")]
                Transport::Http(session) => {
                    session
                        .post(
                            &link,
                            None,
                            text,
                            session.headers(&link, None, &Options::default()),
                        )
                        .await
                }
            };
        });
    }

    /// Closes a child's input, or ends an HTTP session.
    pub(super) async fn close(&self) {
        self.ended.cancel();
        self.routes.close();
        let closing = async {
            match &self.transport {
                Transport::Pipes(_, child) => child.stop().await,
                #[cfg(feature = "http-client")]
                Transport::Http(session) => session.end(self).await,
            }
        };
        _ = timeout(Duration::from_secs(6), closing).await;
    }
}

/// A request that is cancelled if it is dropped without a reply.
struct Running<'a> {
    link: &'a Arc<Link>,
    id: u64,
    method: &'a str,
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        let Self { link, id, method } = *self;
        // Over HTTP, since 2026-07-28, closing the response is what cancels.
        let is_told = link.child().is_some() || link.version().is_older();
        if link.routes.remove(id).is_some()
            && is_told
            && !matches!(method, "initialize" | "server/discover")
        {
            link.send_later(rpc::cancellation(id));
        }
    }
}
