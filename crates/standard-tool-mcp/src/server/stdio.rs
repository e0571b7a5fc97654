//! Serving on standard input and output.

use std::{
    io::{self, BufRead, Read},
    pin::pin,
    sync::Arc,
    time::Duration,
};

use rmcp::{
    ErrorData, RoleServer,
    model::{ClientJsonRpcMessage, RequestId, ServerJsonRpcMessage},
    service::ServerInitializeError,
    transport::{Transport, async_rw::AsyncRwTransport},
};
use serde::{Deserialize, de::IgnoredAny};
use tokio::{
    io::{Empty, Stdout},
    sync::mpsc,
};

use super::{ServerError, handler::Handler, ledger::Ledger, shared::Shared, stop::Armed};

/// How long the last replies wait for a client that doesn't read.
const LAST_WORDS: Duration = Duration::from_secs(1);

pub(super) async fn serve(shared: Arc<Shared>, mut stop: Armed) -> Result<(), ServerError> {
    let transport = Stdio::new(shared.request_limit)
        .map_err(|error| ServerError::io("read the input", error))?;
    let starting = rmcp::serve_server(
        Handler {
            shared: shared.clone(),
            caller: None,
            bypass: None,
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
    let cancellation = service.cancellation_token();
    let mut ended = pin!(service.waiting());
    let ended = tokio::select! {
        ended = &mut ended => ended,
        () = &mut stop.signal => {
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

/// A message, or the reply to a line that is none.
type Line = Result<ClientJsonRpcMessage, Box<ServerJsonRpcMessage>>;

/// rmcp writes, and a thread of our own reads. A read of Tokio's standard input can't be cancelled, so it would keep
/// the program alive after `SIGTERM`; and rmcp leaves a request that it can't parse waiting for a reply.
struct Stdio {
    lines: mpsc::Receiver<Line>,
    writer: AsyncRwTransport<RoleServer, Empty, Stdout>,
    replying: Option<standard_tool::BoxFuture<'static, io::Result<()>>>,
    ledger: Ledger,
}

impl Stdio {
    fn new(limit: usize) -> io::Result<Self> {
        let (sender, lines) = mpsc::channel(16);
        std::thread::Builder::new()
            .name("mcp-stdin".into())
            .spawn(move || {
                let mut input = io::stdin().lock();
                while let Ok(Some(line)) = read(&mut input, limit)
                    && sender.blocking_send(line).is_ok()
                {}
            })?;
        Ok(Self {
            lines,
            writer: AsyncRwTransport::new(tokio::io::empty(), tokio::io::stdout()),
            replying: None,
            ledger: Ledger::default(),
        })
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let unwritten = self.ledger.sending(&message);
        let writing = self.writer.send(message);
        async move {
            let _unwritten = unwritten;
            writing.await
        }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            // Kept in `self`, because rmcp drops this future whenever it has something else to do.
            if let Some(replying) = &mut self.replying {
                let _ = replying.await;
                self.replying = None;
            }
            self.ledger.room().await;
            match self.lines.recv().await? {
                Ok(message) => {
                    self.ledger.received(&message);
                    return Some(message);
                }
                Err(reply) => self.replying = Some(Box::pin(self.writer.send(*reply))),
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.replying = None;
        let last_words = async {
            for reply in self.ledger.abandon() {
                self.writer.send(reply).await?;
            }
            io::Result::Ok(())
        };
        // A client that has gone, or doesn't read, can't be told.
        let _ = tokio::time::timeout(LAST_WORDS, last_words).await;
        self.writer.close().await
    }
}

/// The next line that needs handling, or none at the end of the input.
fn read(input: &mut impl BufRead, limit: usize) -> io::Result<Option<Line>> {
    loop {
        let mut line = Vec::new();
        if input
            .take((limit as u64).saturating_add(1))
            .read_until(b'\n', &mut line)?
            == 0
        {
            return Ok(None);
        }
        let text = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line);
        let (id, error) = if line.len() > limit && !line.ends_with(b"\n") {
            // The id may come last, so the rest of the line streams past in search of it.
            let id = request_id(text.chain(&mut *input));
            input.skip_until(b'\n')?;
            (
                id,
                ErrorData::invalid_request(
                    format!("the request is larger than {limit} bytes"),
                    None,
                ),
            )
        } else {
            match serde_json::from_slice(text) {
                // This server asks nothing, and rmcp would end the session over an answer that comes first.
                Ok(ClientJsonRpcMessage::Response(_) | ClientJsonRpcMessage::Error(_)) => continue,
                Ok(message) => return Ok(Some(Ok(message))),
                Err(error) if error.is_data() => (
                    request_id(text),
                    ErrorData::invalid_request("this is not a JSON-RPC 2.0 request", None),
                ),
                Err(error) => (
                    request_id(text),
                    ErrorData::parse_error(format!("unreadable JSON: {error}"), None),
                ),
            }
        };
        // A reply to anything but a request could be echoed back for ever.
        if id.is_some() {
            return Ok(Some(Err(Box::new(ServerJsonRpcMessage::error(error, id)))));
        } else if !text.trim_ascii().is_empty() {
            tracing::warn!("skipped a line of input: {}", error.message);
        }
    }
}

/// Skipping a value checks less than parsing it, so this gets past deep nesting, huge numbers and lone surrogates.
fn request_id(text: impl Read) -> Option<RequestId> {
    #[derive(Deserialize)]
    struct Envelope {
        id: RequestId,
        #[serde(rename = "method")]
        _method: IgnoredAny,
    }
    Envelope::deserialize(&mut serde_json::Deserializer::from_reader(text))
        .ok()
        .map(|envelope| envelope.id)
}
