//! A response's body: one message, or a stream of notifications that ends with one.

use std::{
    convert::Infallible,
    pin::Pin,
    task::{self, Poll},
    time::Duration,
};

use bytes::Bytes;
use http_body::{Body, Frame, SizeHint};
use standard_tool::BoxFuture;
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

use crate::{
    rpc::{
        Object, Reply,
        relay::{OLDER_OVER_HTTP, Outlet},
    },
    wire::text::into_line,
};

/// How many notifications wait for a slow client. Further ones are dropped.
const BACKLOG: usize = 1024;
/// Proxies close a stream that is silent for long.
const KEEP_ALIVE: Duration = Duration::from_secs(15);

/// The body of an [`HttpService`](crate::HttpService)'s response. Dropping it cancels the call that it reports on.
#[derive(Debug)]
pub struct HttpBody {
    first: Option<Bytes>,
    rest: Option<(mpsc::Receiver<Bytes>, AbortOnDropHandle<()>)>,
}

/// Takes the notifications of one request.
pub(super) struct Events(mpsc::Sender<Bytes>);

impl Events {
    pub(super) fn new() -> (Self, mpsc::Receiver<Bytes>) {
        let (sender, receiver) = mpsc::channel(BACKLOG);
        (Self(sender), receiver)
    }
}

impl Outlet for Events {
    fn notify(&self, message: String) {
        _ = self.0.try_send(event(message));
    }

    fn ask<'a>(&'a self, _: &'a str, _: &'a Object) -> BoxFuture<'a, Result<Reply, String>> {
        Box::pin(async { Err(OLDER_OVER_HTTP.to_owned()) })
    }
}

fn event(message: String) -> Bytes {
    [b"data: ", &into_line(message)[..], b"\n"].concat().into()
}

impl HttpBody {
    pub(super) fn whole(text: String) -> Self {
        Self {
            first: (!text.is_empty()).then(|| text.into()),
            rest: None,
        }
    }

    /// The events so far and to come, and then the reply.
    pub(super) fn stream(
        first: Bytes,
        mut events: mpsc::Receiver<Bytes>,
        mut reply: BoxFuture<'static, String>,
    ) -> Self {
        let (sender, receiver) = mpsc::channel(1);
        let sending = tokio::spawn(async move {
            let reply = loop {
                let next = tokio::select! {
                    biased;
                    Some(next) = events.recv() => next,
                    reply = &mut reply => break reply,
                    () = tokio::time::sleep(KEEP_ALIVE) => Bytes::from_static(b":\n\n"),
                };
                _ = sender.send(next).await;
            };
            events.close();
            while let Some(next) = events.recv().await {
                _ = sender.send(next).await;
            }
            _ = sender.send(event(reply)).await;
        });
        Self {
            first: Some(first),
            rest: Some((receiver, AbortOnDropHandle::new(sending))),
        }
    }
}

impl Body for HttpBody {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut task::Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        let next = match (self.first.take(), &mut self.rest) {
            (None, Some((rest, _))) => rest.poll_recv(context),
            (first, _) => Poll::Ready(first),
        };
        next.map(|bytes| bytes.map(|bytes| Ok(Frame::data(bytes))))
    }

    fn is_end_stream(&self) -> bool {
        self.first.is_none() && self.rest.is_none()
    }

    fn size_hint(&self) -> SizeHint {
        match self.rest {
            Some(_) => SizeHint::default(),
            None => SizeHint::with_exact(self.first.as_ref().map_or(0, Bytes::len) as u64),
        }
    }
}
