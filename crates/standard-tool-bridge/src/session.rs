//! Calls that run in Rust's stages, and stop wherever the host's own code is needed.
//!
//! Each method gives an array of *steps* for the host to take:
//!
//! | `step` | Fields | The host |
//! |---|---|---|
//! | `handle` | `id`, `function`, `context`, `callId`, `arguments` as JSON text, `hasSecrets` | Runs a handler, and replies with an outcome |
//! | `layer` | `id`, `function`, `context`, `callId`, `tool`, `arguments` | Runs a layer, which may call `next`, and replies with an outcome or `{of: task}` |
//! | `approve` | `id`, `context`, `tool`, `arguments` | Replies with true or false |
//! | `cancel` | `id` | Stops that work, whose reply is no longer wanted |
//! | `done` | `task`, `outcome` | Has the end of what it began with that number |
//!
//! The host numbers its functions, contexts and tasks, and keeps them.

use std::{
    collections::HashMap,
    fmt,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    task::{self, Poll, Wake, Waker},
};

use futures_channel::oneshot;
use futures_util::{
    StreamExt,
    future::{AbortHandle, abortable},
    stream::FuturesUnordered,
};
use serde_json::{Value, json};
use standard_tool::{
    __private::{Prepared, Redactor},
    BoxFuture, CallId, Context, Error, ErrorKind, Invocation, Json, Next, Output, Progress,
};
use standard_tool_schema::digits;

use crate::{Call, Outcome, Set, outcome, set::describe};

/// What Rust asks of the host at once, on any thread.
pub trait Host: Send + Sync + 'static {
    /// The session has steps, and wants to be [polled](Session::poll).
    fn wake(&self);

    /// The outcome of a computed pin's function.
    fn compute(&self, function: u32, context: u32) -> String;

    /// `{done, total, message}`, after any secret has been taken out.
    fn progress(&self, report: &str);
}

/// One call with its layers or, for a server, any number.
pub struct Session {
    channel: Arc<Channel>,
    tasks: Mutex<FuturesUnordered<BoxFuture<'static, ()>>>,
}

struct Channel {
    host: Box<dyn Host>,
    state: Mutex<State>,
    is_polling: AtomicBool,
    is_woken: AtomicBool,
}

#[derive(Default)]
struct State {
    steps: Vec<String>,
    requests: HashMap<u32, Request>,
    tasks: HashMap<u32, AbortHandle>,
    next_id: u32,
    answered: Option<Outcome>,
}

struct Request {
    reply: oneshot::Sender<String>,
    context: Context,
    layer: Option<Layer>,
}

/// A layer's call, and what each `next` gave. One that the layer passes on keeps its digits and metadata.
#[derive(Clone)]
struct Layer(
    Invocation,
    Next,
    Arc<Mutex<HashMap<u32, Result<Output, Error>>>>,
);

/// In each call's context.
#[derive(Clone)]
pub(crate) struct Caller {
    channel: Arc<Channel>,
    context: u32,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Wake for Channel {
    fn wake(self: Arc<Self>) {
        if !self.is_woken.swap(true, SeqCst) && !self.is_polling.load(SeqCst) {
            self.host.wake();
        }
    }
}

impl Channel {
    fn push(self: &Arc<Self>, step: String) {
        lock(&self.state).steps.push(step);
        self.wake_by_ref();
    }

    fn finish(self: &Arc<Self>, task: u32, result: Result<&Output, &Error>) {
        self.push(format!(
            r#"{{"step":"done","task":{task},"outcome":{}}}"#,
            outcome::write(result)
        ));
    }
}

/// A request that the host is told to stop if it is dropped without a reply, as a timeout does.
struct Asking<'a>(&'a Arc<Channel>, u32);

impl Drop for Asking<'_> {
    fn drop(&mut self) {
        let request = lock(&self.0.state).requests.remove(&self.1);
        if request.is_some() {
            self.0
                .push(json!({"step": "cancel", "id": self.1}).to_string());
        }
    }
}

impl Caller {
    fn of(context: &Context) -> Result<Self, Error> {
        context.require().cloned()
    }

    async fn ask(
        &self,
        mut step: Value,
        context: Context,
        layer: Option<Layer>,
    ) -> Result<String, Error> {
        let (reply, replied) = oneshot::channel();
        step["context"] = self.context.into();
        step["callId"] = context.get().map(CallId::as_str).into();
        let asking = {
            let mut state = lock(&self.channel.state);
            let id = state.next_id;
            state.next_id = id.wrapping_add(1);
            state.requests.insert(
                id,
                Request {
                    reply,
                    context,
                    layer,
                },
            );
            Asking(&self.channel, id)
        };
        step["id"] = asking.1.into();
        self.channel.push(digits::write(&step));
        replied.await.map_err(|_| {
            Error::new(
                ErrorKind::Failed,
                "the call was stopped, and may have taken effect",
            )
        })
    }

    pub(crate) async fn handle(
        function: u32,
        input: Json,
        context: Context,
    ) -> Result<Output, Error> {
        let has_secrets = !Redactor::of(&context).is_empty();
        let step = json!({"step": "handle", "function": function, "arguments": input.into_text(), "hasSecrets": has_secrets});
        outcome::read(&Self::of(&context)?.ask(step, context, None).await?)
    }

    pub(crate) async fn layer(
        function: u32,
        call: Invocation,
        next: Next,
    ) -> Result<Output, Error> {
        let step = json!({"step": "layer", "function": function, "tool": describe(call.definition()), "arguments": call.arguments()});
        let (context, results) = (call.context().clone(), Arc::default());
        let layer = Layer(call, next, Arc::clone(&results));
        let reply = Self::of(&context)?.ask(step, context, Some(layer)).await?;
        let passed_on = reply
            .strip_prefix(r#"{"of":"#)
            .and_then(|task| lock(&results).remove(&task.trim_end_matches('}').parse().ok()?));
        passed_on.unwrap_or_else(|| outcome::read(&reply))
    }

    pub(crate) fn compute(function: u32, context: &Context) -> Result<Value, Error> {
        let caller = Self::of(context)?;
        Ok(outcome::read(&caller.channel.host.compute(function, caller.context))?.into_value())
    }
}

impl Session {
    /// One with nothing running.
    pub fn new(host: impl Host) -> Self {
        let channel = Channel {
            host: Box::new(host),
            state: Mutex::default(),
            is_polling: false.into(),
            is_woken: false.into(),
        };
        Self {
            channel: Arc::new(channel),
            tasks: Mutex::default(),
        }
    }

    /// What stands for the host's context 0. `can_ask` says whether that has an `on_approval`.
    pub fn context(&self, can_ask: bool) -> Context {
        let caller = Caller {
            channel: Arc::clone(&self.channel),
            context: 0,
        };
        let channel = Arc::clone(&self.channel);
        let context = Context::new().with(caller).on_progress(move |report| {
            channel.host.progress(&json!({"done": report.done(), "total": report.total(), "message": report.message()}).to_string());
        });
        if !can_ask {
            return context;
        }
        context.on_approval(async |request| {
            let step = json!({"step": "approve", "tool": describe(request.definition()), "arguments": request.arguments()});
            let Ok(caller) = Caller::of(request.context()) else {
                return false;
            };
            caller.ask(step, request.context().clone(), None).await.is_ok_and(|reply| reply == "true")
        })
    }

    /// Begins task 0: a call of a tool by its name. One that `is_approved` need not ask.
    pub fn start(
        &self,
        set: &Set,
        name: &str,
        arguments: &str,
        id: Option<&str>,
        can_ask: bool,
        is_approved: bool,
    ) -> String {
        let context = id
            .into_iter()
            .map(CallId::new)
            .fold(self.context(can_ask), Context::with);
        let call = set
            .tools()
            .find(name)
            .map(|tool| Prepared::of(tool, Json::from_text(arguments)));
        let channel = Arc::clone(&self.channel);
        self.spawn(
            0,
            Box::pin(async move {
                let result = match call {
                    Ok(call) => {
                        if is_approved { call.approved() } else { call }
                            .run(context)
                            .await
                    }
                    Err(unknown) => Err(unknown),
                };
                channel.finish(0, result.as_ref());
            }),
        )
    }

    /// Begins task 0: a model's call. Afterwards, [`answer`](Self::answer) has its outcome.
    pub fn start_call(&self, call: Call, can_ask: bool, is_approved: bool) -> String {
        let (context, channel) = (self.context(can_ask), Arc::clone(&self.channel));
        self.spawn(
            0,
            Box::pin(async move {
                let outcome = call.run(context, is_approved).await;
                channel.finish(0, outcome.0.result());
                lock(&channel.state).answered = Some(outcome);
            }),
        )
    }

    /// The outcome of the model's call, once.
    pub fn answer(&self) -> Option<Outcome> {
        lock(&self.channel.state).answered.take()
    }

    /// Begins a task: the rest of a layer's call, with the arguments or the context that the layer has changed.
    pub fn next(
        &self,
        id: u32,
        task: u32,
        arguments: Option<&str>,
        context: Option<u32>,
    ) -> String {
        let layer = lock(&self.channel.state)
            .requests
            .get(&id)
            .and_then(|request| request.layer.clone());
        let (channel, arguments) = (
            Arc::clone(&self.channel),
            arguments.map(|text| Json::from_text(text).into_value()),
        );
        self.spawn(
            task,
            Box::pin(async move {
                let Some(Layer(mut call, next, results)) = layer else {
                    return channel.finish(
                        task,
                        Err(&Error::new(
                            ErrorKind::Internal,
                            "`next` was called after its layer had ended",
                        )),
                    );
                };
                if let Some(context) = context {
                    call.context_mut().insert(Caller {
                        channel: Arc::clone(&channel),
                        context,
                    });
                }
                let result = match arguments
                    .map(|edited| edited.map(|edited| *call.arguments_mut() = edited))
                {
                    Some(Err(unreadable)) => Err(unreadable),
                    _ => next.run(call).await,
                };
                channel.finish(task, result.as_ref());
                lock(&results).insert(task, result);
            }),
        )
    }

    /// Ends a step.
    pub fn reply(&self, id: u32, reply: String) -> String {
        self.channel.is_polling.store(true, SeqCst);
        let request = lock(&self.channel.state).requests.remove(&id);
        _ = request.map(|request| request.reply.send(reply));
        self.poll()
    }

    /// Reports how far a step has come. It takes no step, so any thread may call it.
    pub fn progress(&self, id: u32, done: f64, total: Option<f64>, message: Option<&str>) {
        let context = lock(&self.channel.state)
            .requests
            .get(&id)
            .map(|request| request.context.clone());
        let report = total
            .into_iter()
            .fold(Progress::new(done), Progress::with_total);
        if let Some(context) = context {
            context.report_progress(message.into_iter().fold(report, Progress::with_message));
        }
    }

    /// The steps that have come up since the last were given.
    pub fn poll(&self) -> String {
        let (channel, mut tasks) = (&self.channel, lock(&self.tasks));
        let waker = Waker::from(Arc::clone(channel));
        loop {
            channel.is_polling.store(true, SeqCst);
            channel.is_woken.store(false, SeqCst);
            while let Poll::Ready(Some(())) =
                tasks.poll_next_unpin(&mut task::Context::from_waker(&waker))
            {}
            channel.is_polling.store(false, SeqCst);
            if !channel.is_woken.load(SeqCst) {
                return format!(
                    "[{}]",
                    std::mem::take(&mut lock(&channel.state).steps).join(",")
                );
            }
        }
    }

    /// Cancels all that still runs.
    pub fn close(&self) {
        self.channel.is_polling.store(true, SeqCst);
        lock(&self.tasks).clear();
        // Their contexts hold the channel, which would keep itself alive.
        let _requests = std::mem::take(&mut lock(&self.channel.state).requests);
        let _tasks = std::mem::take(&mut lock(&self.channel.state).tasks);
    }

    /// Drops a task, as when a layer stops waiting for `next`.
    pub fn cancel(&self, task: u32) -> String {
        let running = lock(&self.channel.state).tasks.remove(&task);
        running.inspect(AbortHandle::abort);
        self.poll()
    }

    fn spawn(&self, task: u32, work: BoxFuture<'static, ()>) -> String {
        let ((work, handle), channel) = (abortable(work), Arc::clone(&self.channel));
        lock(&channel.state).tasks.insert(task, handle);
        lock(&self.tasks).push(Box::pin(async move {
            _ = work.await;
            lock(&channel.state).tasks.remove(&task);
        }));
        self.poll()
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session").finish_non_exhaustive()
    }
}
