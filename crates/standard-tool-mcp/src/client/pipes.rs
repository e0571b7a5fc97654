//! Messages to and from a child process, one on each line.

use std::{io, sync::Arc};

use rmcp::{
    RoleClient,
    model::{ClientJsonRpcMessage, ServerJsonRpcMessage},
    transport::Transport,
};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    process::{ChildStdin, ChildStdout},
    sync::Mutex,
};

use super::{exchange, incoming, limits::MAX_MESSAGE_BYTES, mend::Skeleton, watched::News};
use crate::wire::text::into_line;

/// What a pipe holds on Linux.
const BUFFER_BYTES: usize = 64 << 10;

pub(super) struct Pipes {
    input: Arc<Mutex<Option<ChildStdin>>>,
    output: BufReader<ChildStdout>,
    /// Kept here, because rmcp drops the reading future whenever it has something else to do.
    line: Vec<u8>,
    /// What is kept of a line that has passed the limit.
    oversized: Option<Skeleton>,
    has_warned: bool,
    news: Arc<News>,
}

impl Pipes {
    pub(super) fn new(input: ChildStdin, output: ChildStdout, news: Arc<News>) -> Self {
        Self {
            input: Arc::new(Mutex::new(Some(input))),
            output: BufReader::with_capacity(BUFFER_BYTES, output),
            line: Vec::new(),
            oversized: None,
            has_warned: false,
            news,
        }
    }

    /// The next line, unless the output has ended. Of an oversized line, only its end.
    async fn next_line(&mut self) -> Option<Vec<u8>> {
        loop {
            let room = MAX_MESSAGE_BYTES + 1 - self.line.len();
            let mut output = (&mut self.output).take(room as u64);
            output.read_until(b'\n', &mut self.line).await.ok()?;
            let line = std::mem::take(&mut self.line);
            if line.len() <= MAX_MESSAGE_BYTES || line.ends_with(b"\n") {
                return Some(line).filter(|line| !line.is_empty());
            }
            self.oversized.get_or_insert_default().feed(&line);
        }
    }

    /// The text is not logged, since a banner may show the server's secrets.
    fn skip(&mut self, line: &[u8]) {
        if !self.has_warned && !line.trim_ascii().is_empty() {
            tracing::warn!(
                "an MCP server prints lines that are not MCP on its standard output; they are skipped"
            );
            self.has_warned = true;
        }
    }
}

impl Transport<RoleClient> for Pipes {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let line = exchange::write(&message).map(into_line);
        let input = self.input.clone();
        async move {
            let line = line.ok_or(io::ErrorKind::Interrupted)?;
            let mut input = input.lock().await;
            let input = input.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
            input.write_all(&line).await?;
            input.flush().await
        }
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        loop {
            let line = self.next_line().await?;
            let message = match self.oversized.take() {
                Some(mut skeleton) => {
                    skeleton.feed(&line);
                    incoming::too_large(&skeleton, &self.news.waiting)
                }
                None => incoming::read(&line, None, &self.news.waiting),
            };
            match message {
                Some(message) => return Some(message),
                None => self.skip(&line),
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.input.lock().await.take();
        Ok(())
    }
}
