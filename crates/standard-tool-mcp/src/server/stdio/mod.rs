//! Serving on standard input and output.

mod input;
mod ledger;
mod output;

use std::{io, pin::pin, sync::Arc, time::Duration};

use futures_util::FutureExt;
use rmcp::{
    Peer, RoleServer,
    model::{ClientJsonRpcMessage, ServerJsonRpcMessage},
    service::ServerInitializeError,
    transport::Transport,
};
use standard_tool::BoxFuture;
use tokio::sync::{mpsc, watch};
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};

use self::{input::Line, ledger::Ledger, output::Output};
use super::{ServerError, handler::Handler, shared::Shared, stop::Armed};

/// How long the last replies wait for a client that doesn't read.
const LAST_WORDS: Duration = Duration::from_secs(1);

/// Boxed, so that it is compiled here and not again in each program that awaits it.
pub(super) fn serve(
    shared: Arc<Shared>,
    stop: Armed,
) -> BoxFuture<'static, Result<(), ServerError>> {
    Box::pin(run(shared, stop))
}

async fn run(shared: Arc<Shared>, mut stop: Armed) -> Result<(), ServerError> {
    let transport =
        Stdio::new(&shared).map_err(|error| ServerError::io("read the input", error))?;
    let changes = shared.current.changes();
    let starting = rmcp::serve_server(
        Handler {
            shared: shared.clone(),
            caller: None,
            bypass: None,
            changes: changes.clone(),
        },
        transport,
    );
    let service = tokio::select! {
        () = &mut stop.signal => return Ok(()),
        started = starting => match started {
            Ok(service) => service,
            Err(ServerInitializeError::ConnectionClosed(_)) => return Ok(()),
            Err(error) => return Err(ServerError::io("start the session", error)),
        },
    };
    let _telling = changes.map(|changes| {
        AbortOnDropHandle::new(tokio::spawn(tell_older_client(
            service.peer().clone(),
            changes,
        )))
    });
    let cancellation = service.cancellation_token();
    let mut ended = pin!(service.waiting());
    let ended = tokio::select! {
        ended = &mut ended => ended,
        () = &mut stop.signal => {
            shared.stopping.cancel();
            // Each slot is taken as it comes free, so no further call starts. Cancellations are still read.
            let idle = async { shared.calls.acquire_many(shared.call_limit).await.map(|slots| slots.forget()) };
            stop.drain(idle).await;
            cancellation.cancel();
            ended.await
        }
    };
    ended
        .map(drop)
        .map_err(|error| ServerError::io("serve", error))
}

/// A client that began with `initialize` hears of changes unasked. A newer one subscribes.
async fn tell_older_client(client: Peer<RoleServer>, mut changes: watch::Receiver<()>) {
    while changes.changed().await.is_ok() {
        if client
            .peer_info()
            .is_some_and(|info| info.protocol_version.has_initialize())
        {
            let _ = client.notify_tool_list_changed().await;
        }
    }
}

struct Stdio {
    lines: mpsc::Receiver<Line>,
    output: Output,
    ledger: Ledger,
    stopping: CancellationToken,
}

impl Stdio {
    fn new(shared: &Shared) -> io::Result<Self> {
        Ok(Self {
            lines: input::start(shared.request_limit)?,
            output: Output::start()?,
            ledger: Ledger::default(),
            stopping: shared.stopping.clone(),
        })
    }

    fn write(
        &mut self,
        message: &ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + use<> {
        self.output
            .send(serde_json::to_vec(message).unwrap_or_default())
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        match self.ledger.sending(&message) {
            Some(reply) => self.output.send(reply).left_future(),
            None => self.write(&message).right_future(),
        }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            self.output.room().await;
            match self.lines.recv().await {
                Some(Ok(message)) => {
                    self.ledger.received(&message);
                    return Some(message);
                }
                Some(Err(refusal)) => drop(self.write(&refusal)),
                None => {
                    self.stopping.cancel();
                    return None;
                }
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        for reply in self.ledger.abandon() {
            drop(self.write(&reply));
        }
        // A client that has gone, or doesn't read, can't be told.
        let _ = tokio::time::timeout(LAST_WORDS, self.output.all_written()).await;
        Ok(())
    }
}
