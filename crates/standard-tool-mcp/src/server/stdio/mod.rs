//! Serving on standard input and output.

mod input;
mod output;
mod session;

use std::{io, sync::Arc, time::Duration};

use standard_tool::BoxFuture;
use tokio::{runtime::Handle, sync::oneshot, time::timeout};

use self::{output::Output, session::Session};
use super::{ServerError, shared::Shared, stop::Armed};

/// How long running calls may take once the input has ended.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(5);
/// How long the last replies wait for a client that doesn't read.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(1);

/// Boxed, so that it is compiled here and not again in each program that awaits it.
pub(super) fn serve(
    shared: Arc<Shared>,
    stop: Armed,
) -> BoxFuture<'static, Result<(), ServerError>> {
    Box::pin(run(shared, stop))
}

async fn run(shared: Arc<Shared>, mut stop: Armed) -> Result<(), ServerError> {
    let output = Output::start().map_err(|error| ServerError::io("write the output", error))?;
    let session = Session::new(shared.clone(), output.clone());
    let input_ended = read_input(&session, &output, shared.request_limit);
    let input_ended = input_ended.map_err(|error| ServerError::io("read the input", error))?;
    let is_signalled = tokio::select! {
        _ = input_ended => false,
        () = &mut stop.signal => true,
    };
    shared.stopping.cancel();
    shared.paused.clear();
    if is_signalled {
        // Each slot is taken as it comes free, so no further call starts. Cancellations are still read.
        let slots = shared.calls.acquire_many(shared.call_limit);
        stop.drain(async { slots.await.map(|slots| slots.forget()) })
            .await;
    } else {
        session.end_questions();
    }
    _ = timeout(
        if is_signalled {
            FLUSH_TIMEOUT
        } else {
            CLOSE_TIMEOUT
        },
        session.idle(),
    )
    .await;
    session.abandon();
    _ = tokio::task::spawn_blocking(move || output.flush_within(FLUSH_TIMEOUT)).await;
    Ok(())
}

/// Hands each message to the session, for as long as that lives. The receiver hears of the input's end.
fn read_input(
    session: &Arc<Session>,
    output: &Output,
    limit: usize,
) -> io::Result<oneshot::Receiver<()>> {
    let (_reading, ended) = oneshot::channel();
    let (session, output, runtime) = (Arc::downgrade(session), output.clone(), Handle::current());
    std::thread::Builder::new()
        .name("mcp-stdin".into())
        .spawn(move || {
            let _held = (_reading, runtime.enter());
            let mut stdin = io::BufReader::with_capacity(64 << 10, io::stdin().lock());
            while let Ok(Some(line)) = input::read(&mut stdin, limit)
                && let Some(session) = session.upgrade()
            {
                match line {
                    Ok(message) => session.receive(message),
                    Err(refusal) => output.send(refusal),
                }
                output.wait_for_room();
            }
        })?;
    Ok(ended)
}
