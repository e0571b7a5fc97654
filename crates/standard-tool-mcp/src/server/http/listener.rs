//! A socket of our own, and a shutdown that loses no request.

use std::{convert::Infallible, fmt, net::SocketAddr, pin::pin, time::Duration};

use http::{HeaderValue, Method, StatusCode, header::CONNECTION};
use hyper::{server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use standard_tool::BoxFuture;
use tokio::{
    net::{TcpListener, TcpStream},
    task::JoinSet,
};

use super::service::{HttpService, READ_TIMEOUT, health, refuse};
use crate::server::{Refusal, ServerError, stop::Armed};

/// How long open connections stay usable after the stop. A proxy may be sending a request on one at that moment, and
/// it can't send that request elsewhere, since it can't know that the call never ran.
const LINGER: Duration = Duration::from_secs(1);

/// A server that has its socket, from [`Server::bind`](crate::Server::bind).
#[must_use = "nothing is answered until it is served"]
pub struct HttpServer {
    listener: TcpListener,
    address: SocketAddr,
    service: HttpService,
    stop: Armed,
}

impl HttpServer {
    pub(super) fn new(
        listener: std::net::TcpListener,
        service: HttpService,
        stop: Armed,
    ) -> Result<Self, ServerError> {
        let failed = |error| ServerError::io("listen", error);
        let address = listener.local_addr().map_err(failed)?;
        Ok(Self {
            listener: TcpListener::from_std(listener).map_err(failed)?,
            address,
            service,
            stop,
        })
    }

    /// The address that it listens on, with the port that the system chose if 0 was asked for.
    pub fn local_addr(&self) -> SocketAddr {
        self.address
    }

    /// Answers requests at `/mcp` and `/health` until told to stop, and then lets the running calls finish.
    pub async fn serve(self) -> Result<(), ServerError> {
        self.boxed().await
    }

    /// So it is compiled here, and not again in each program that awaits it.
    fn boxed(self) -> BoxFuture<'static, Result<(), ServerError>> {
        Box::pin(self.run())
    }

    async fn run(self) -> Result<(), ServerError> {
        let Self {
            listener,
            service,
            mut stop,
            ..
        } = self;
        let mut connections = JoinSet::new();
        loop {
            tokio::select! {
                () = &mut stop.signal => break,
                Some(_) = connections.join_next() => {}
                accepted = listener.accept() => match accepted {
                    Ok((stream, _)) => drop(connections.spawn(connection(stream, service.clone()))),
                    // Mostly a lack of file descriptors, which passes as connections end.
                    Err(error) => {
                        tracing::warn!(%error, "cannot accept a connection");
                        tokio::time::sleep(Duration::from_millis(100)).await;
                    }
                },
            }
        }
        service.stopping().cancel();
        for stream in close(listener) {
            connections.spawn(connection(stream, service.clone()));
        }
        stop.drain(async { while connections.join_next().await.is_some() {} })
            .await;
        Ok(())
    }
}

/// Closes the socket, and gives the connections that the system had already accepted and would otherwise reset.
fn close(listener: TcpListener) -> Vec<TcpStream> {
    let waiting: Vec<_> = listener.into_std().map_or_else(
        |_| Vec::new(),
        |listener| listener.incoming().map_while(Result::ok).collect(),
    );
    let adopt = |stream: std::net::TcpStream| {
        stream
            .set_nonblocking(true)
            .and_then(|()| TcpStream::from_std(stream))
    };
    waiting.into_iter().flat_map(adopt).collect()
}

async fn connection(stream: TcpStream, service: HttpService) {
    // Progress reports are small writes, which would otherwise wait for one another.
    let _ = stream.set_nodelay(true);
    let respond = |request: http::Request<_>| async {
        let mut response = match request.uri().path() {
            "/mcp" | "/mcp/" => service.respond(request).await,
            path if path.starts_with(super::protected::WELL_KNOWN) => {
                service.respond(request).await
            }
            "/health" if matches!(*request.method(), Method::GET | Method::HEAD) => {
                health(service.stopping().is_cancelled())
            }
            _ => refuse(&Refusal::new(
                StatusCode::NOT_FOUND,
                "the MCP endpoint is /mcp",
            )),
        };
        if service.stopping().is_cancelled() {
            response
                .headers_mut()
                .insert(CONNECTION, HeaderValue::from_static("close"));
        }
        Ok::<_, Infallible>(response)
    };
    let mut serving = pin!(
        http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(READ_TIMEOUT)
            .serve_connection(TokioIo::new(stream), service_fn(respond))
    );
    let lingered = async {
        service.stopping().cancelled().await;
        tokio::time::sleep(LINGER).await;
    };
    tokio::select! {
        _ = &mut serving => return,
        () = lingered => serving.as_mut().graceful_shutdown(),
    }
    let _ = serving.await;
}

impl fmt::Debug for HttpServer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HttpServer")
            .field("address", &self.address)
            .finish_non_exhaustive()
    }
}
