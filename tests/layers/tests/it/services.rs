//! tower's own layers. The clock is paused, and moves only when every task waits.

use std::{
    error::Error as _,
    future::{Ready, ready},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
    task::{self, Poll},
    time::Duration,
};

use serde_json::{Value, json};
use standard_tool::{
    BoxError, Context, Definition, Error, ErrorKind, Invocation, Next, Output, Rejection, Tool,
    ToolSet, tool_set,
};
use tokio::time::{Instant, sleep};
use tower::{
    Service, ServiceBuilder, ServiceExt,
    buffer::{Buffer, BufferLayer},
    filter::FilterLayer,
    layer::layer_fn,
    limit::{ConcurrencyLimitLayer, GlobalConcurrencyLimitLayer},
    retry::{Policy, RetryLayer},
    timeout::TimeoutLayer,
    util::{BoxCloneService, MapResultLayer},
};

use crate::support::{shout_tool, start_exporting};

const SECOND: Duration = Duration::from_secs(1);

/// The tools `a` and `b`, which take ten seconds, and the number of calls that they have begun.
fn slow() -> (ToolSet, Arc<AtomicUsize>) {
    start_exporting();
    let begun = Arc::new(AtomicUsize::new(0));
    let count = begun.clone();
    let a = Tool::builder("a", "").handler(move |_: Value, _| async move {
        count.fetch_add(1, SeqCst);
        sleep(10 * SECOND).await;
        Ok(())
    });
    (tool_set![a.renamed("b"), a].unwrap(), begun)
}

async fn call(tools: &ToolSet, name: &str) -> Result<Output, Error> {
    tools.execute(name, json!({}).into(), Context::new()).await
}

#[track_caller]
fn assert_fails(result: Result<Output, Error>, kind: ErrorKind, message: &str) {
    let error = result.unwrap_err();
    assert_eq!((error.kind(), &*error.to_string()), (kind, message));
}

/// Tries a failed call this many more times.
#[derive(Clone)]
struct Again(usize);

impl<E> Policy<Invocation, Output, E> for Again {
    type Future = Ready<()>;

    fn retry(&mut self, _: &mut Invocation, result: &mut Result<Output, E>) -> Option<Ready<()>> {
        self.0 = self.0.checked_sub(1).filter(|_| result.is_err())?;
        Some(ready(()))
    }

    fn clone_request(&mut self, call: &Invocation) -> Option<Invocation> {
        Some(call.clone())
    }
}

#[tokio::test]
async fn a_set_is_a_service() {
    start_exporting();
    let tools = tool_set![shout_tool()].unwrap();
    let request = |name: &str| {
        (
            name.to_owned(),
            json!({"word": "hi"}).into(),
            Context::new(),
        )
    };
    let service = ServiceBuilder::new().concurrency_limit(1).service(tools);
    let said = service.clone().oneshot(request("shout")).await;
    assert_eq!(said.unwrap().into_value(), "HI");
    let unknown = service.oneshot(request("shut")).await;
    assert_fails(
        unknown,
        ErrorKind::UnknownTool,
        "unknown tool `shut`, did you mean `shout`?",
    );
}

#[tokio::test(start_paused = true)]
async fn a_concurrency_limit_counts_all_the_tools_wherever_they_go() {
    let tools = slow().0.layer(ConcurrencyLimitLayer::new(2));
    // `ServiceExt` has a `filter` too.
    let apart = ToolSet::filter(&tools, |tool| tool.name() == "b").prefixed("x_");
    let start = Instant::now();
    tokio::try_join!(call(&tools, "a"), call(&tools, "b")).unwrap();
    assert_eq!(start.elapsed(), 10 * SECOND);
    tokio::try_join!(call(&tools, "a"), call(&tools, "b"), call(&apart, "x_b")).unwrap();
    assert_eq!(start.elapsed(), 30 * SECOND);
}

#[tokio::test(start_paused = true)]
async fn a_rate_limit_works_behind_a_buffer() {
    let (tools, begun) = slow();
    let tools = tools.layer(ServiceBuilder::new().buffer(8).rate_limit(2, 60 * SECOND));
    let start = Instant::now();
    tokio::try_join!(call(&tools, "a"), call(&tools, "b"), call(&tools, "a")).unwrap();
    assert_eq!((start.elapsed(), begun.load(SeqCst)), (70 * SECOND, 3));
}

#[tokio::test(start_paused = true)]
async fn a_timeout_may_have_taken_effect() {
    let result = call(&slow().0.layer(TimeoutLayer::new(SECOND)), "a").await;
    assert_fails(
        result,
        ErrorKind::TimedOut,
        "the call timed out, and may still have taken effect",
    );
}

#[tokio::test(start_paused = true)]
async fn an_overload_did_not_run() {
    let (tools, begun) = slow();
    let tools = tools.layer(ServiceBuilder::new().load_shed().concurrency_limit(1));
    let (first, second) = tokio::join!(call(&tools, "a"), call(&tools, "b"));
    assert!(first.is_ok());
    assert_fails(
        second,
        ErrorKind::Unavailable,
        "the tool is too busy; the call did not run",
    );
    assert_eq!(begun.load(SeqCst), 1);
}

#[derive(Clone)]
struct Broken;

impl Service<Invocation> for Broken {
    type Response = Output;
    type Error = BoxError;
    type Future = Ready<Result<Output, BoxError>>;

    fn poll_ready(&mut self, _: &mut task::Context<'_>) -> Poll<Result<(), BoxError>> {
        Poll::Ready(Err("a detail for the operator".into()))
    }

    fn call(&mut self, _: Invocation) -> Self::Future {
        panic!("it was never ready")
    }
}

#[tokio::test]
async fn a_closed_buffer_or_a_broken_service_did_not_run() {
    let (tools, begun) = slow();
    let message = "the tool is out of service; the call did not run";
    let closed = tools.layer(layer_fn(|next: Next| Buffer::pair(next, 1).0));
    assert_fails(call(&closed, "a").await, ErrorKind::Unavailable, message);

    // The worker stops with the call in its queue.
    let worker = std::cell::Cell::new(None);
    let closing = tools.layer(layer_fn(|next: Next| {
        let (buffer, unstarted) = Buffer::pair(next, 1);
        worker.set(Some(unstarted));
        buffer
    }));
    let (result, ()) = tokio::join!(call(&closing, "a"), async { drop(worker.take()) });
    assert_fails(result, ErrorKind::Unavailable, message);

    let broken = tools.layer(layer_fn(|_| Broken));
    let buffered = tools.layer(ServiceBuilder::new().buffer(1).layer_fn(|_| Broken));
    for tools in [broken, buffered] {
        let result = call(&tools, "a").await;
        let cause = result.as_ref().unwrap_err().source().unwrap().to_string();
        assert!(cause.contains("a detail for the operator"));
        assert_fails(result, ErrorKind::Unavailable, message);
    }
    assert_eq!(begun.load(SeqCst), 0);
}

#[tokio::test]
async fn a_retry_runs_the_call_again() {
    start_exporting();
    let count = Arc::new(AtomicUsize::new(0));
    let flaky = Tool::from_definition(Definition::new("flaky", ""), move |_, _| async move {
        match count.fetch_add(1, SeqCst) {
            0 | 1 => Err(Error::new(ErrorKind::Unavailable, "no connection")),
            earlier => Ok(json!(earlier).into()),
        }
    });
    let flaky = flaky.layer(RetryLayer::new(Again(5)));
    assert_eq!(flaky.call(json!({}), Context::new()).await.unwrap(), 2);
}

#[tokio::test(start_paused = true)]
async fn a_retry_that_is_turned_away_does_not_hide_the_attempt_that_ran() {
    // The first attempt times out, and a call that was waiting takes its place.
    let race = async |tools: ToolSet, waiting: ToolSet| {
        let (result, _) = tokio::join!(call(&tools, "a"), call(&waiting, "b"));
        result
    };
    let (tools, shared) = (slow().0, GlobalConcurrencyLimitLayer::new(1));
    let shedding = ServiceBuilder::new()
        .load_shed()
        .layer(shared.clone())
        .timeout(SECOND);
    let waiting = tools.layer(shared);

    let stacked = tools.layer(
        ServiceBuilder::new()
            .retry(Again(1))
            .layer(shedding.clone()),
    );
    let message = "the tool is too busy; the call may still have taken effect";
    assert_fails(
        race(stacked, waiting.clone()).await,
        ErrorKind::Unavailable,
        message,
    );

    let apart = tools.layer(shedding).layer(RetryLayer::new(Again(1)));
    assert_fails(race(apart, waiting).await, ErrorKind::Unavailable, message);
}

#[tokio::test]
async fn a_tools_error_comes_through_as_it_is() {
    start_exporting();
    let layers = ServiceBuilder::new()
        .layer_fn(BoxCloneService::new)
        .retry(Again(2))
        .layer(BufferLayer::new(1))
        .timeout(60 * SECOND);
    let tools = tool_set![shout_tool()].unwrap();
    let plain = call(&tools, "shout").await.unwrap_err();
    let layered = call(&tools.layer(layers), "shout").await.unwrap_err();
    assert_eq!(layered.kind(), ErrorKind::InvalidInput);
    assert_eq!(
        (layered.to_string(), layered.issues()),
        (plain.to_string(), plain.issues())
    );
}

#[tokio::test(start_paused = true)]
async fn a_layers_own_error_says_so_if_the_tool_ran() {
    let tools = slow().0;
    let before =
        FilterLayer::new(|_: Invocation| Err::<Invocation, _>(Rejection::denied("not now")));
    assert_fails(
        call(&tools.layer(before), "a").await,
        ErrorKind::Denied,
        "not now",
    );

    let after = MapResultLayer::new(|_| Err::<Output, BoxError>("the log is full".into()));
    let message = "the log is full; the call may still have taken effect";
    assert_fails(
        call(&tools.layer(after), "a").await,
        ErrorKind::Failed,
        message,
    );
}
