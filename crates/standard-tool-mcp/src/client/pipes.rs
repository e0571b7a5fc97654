//! Messages to and from a child process, one on each line.

use std::sync::Arc;

use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    process::{ChildStdin, ChildStdout},
    sync::mpsc,
};

use super::{ClientError, limits::MAX_MESSAGE_BYTES, link::Link, mend::Skeleton};
use crate::wire::text::into_line;

/// What a pipe holds on Linux.
const BUFFER_BYTES: usize = 64 << 10;

/// A line, and the id of the request that it is.
type Line = (Option<u64>, Vec<u8>);

/// One task writes, so that a caller who leaves can't cut a line short.
pub(super) struct Input(mpsc::Sender<Line>);

impl Input {
    pub(super) fn new() -> (Self, mpsc::Receiver<Line>) {
        let (sender, lines) = mpsc::channel(16);
        (Self(sender), lines)
    }

    pub(super) async fn send(&self, id: Option<u64>, text: String) -> Result<(), ClientError> {
        self.0
            .send((id, into_line(text)))
            .await
            .map_err(|_| ClientError::closed().harmless())
    }
}

pub(super) async fn write(link: Arc<Link>, mut lines: mpsc::Receiver<Line>, mut input: ChildStdin) {
    while let Some((id, line)) = lines.recv().await {
        let is_wanted = id.is_none_or(|id| link.routes.is_pending(id));
        if is_wanted
            && input
                .write_all(&line)
                .await
                .and(input.flush().await)
                .is_err()
        {
            // The replies to earlier requests may still be in the other pipe.
            if let Some(id) = id {
                link.routes.reply(id, Err(ClientError::closed()));
            }
        }
    }
}

/// It reads to the end, also while the connection closes, so that the server can write its last lines.
pub(super) async fn read(link: std::sync::Weak<Link>, output: ChildStdout) {
    let mut output = BufReader::with_capacity(BUFFER_BYTES, output);
    let (mut oversized, mut has_warned) = (None::<Skeleton>, false);
    loop {
        let mut line = Vec::new();
        let read = (&mut output)
            .take(MAX_MESSAGE_BYTES as u64 + 1)
            .read_until(b'\n', &mut line)
            .await;
        let Some(link) = link.upgrade() else {
            return;
        };
        if !matches!(read, Ok(1..)) {
            link.routes.close();
            if link.introduction.get().is_some() && !link.ended.is_cancelled() {
                link.hub.mark_stale();
            }
            return;
        }
        if line.len() > MAX_MESSAGE_BYTES && !line.ends_with(b"\n") {
            oversized.get_or_insert_default().feed(&line);
        } else if let Some(mut skeleton) = oversized.take() {
            skeleton.feed(&line);
            link.routes
                .fail(&skeleton, ClientError::too_large(MAX_MESSAGE_BYTES));
        } else if !link.receive(&line, None) && !has_warned && !line.trim_ascii().is_empty() {
            // The text is not logged, since a banner may show the server's secrets.
            tracing::warn!(
                "an MCP server prints lines that are not MCP on its standard output; they are skipped"
            );
            has_warned = true;
        }
    }
}
