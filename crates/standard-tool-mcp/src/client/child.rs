//! A server's process, and the end of everything that it starts.
//!
//! rmcp's child process kills from a spawned task, which never runs once `main` has returned, and nothing of it acts
//! if this program is killed.

use std::{
    process::{ExitStatus, Stdio},
    sync::Arc,
    time::Duration,
};

use rmcp::{
    RoleClient,
    model::{ClientJsonRpcMessage, ServerJsonRpcMessage},
    transport::{Transport, async_rw::AsyncRwTransport},
};
use tokio::{io, process::Command, sync::watch, time::timeout};
use tokio_util::io::InspectReader;

use super::{ClientError, ClientErrorKind, group::Group, limits::MAX_MESSAGE_BYTES};

/// How long a server has to leave after its input closes, and again after `SIGTERM`.
const GRACE: Duration = Duration::from_secs(2);

pub(super) struct Child {
    group: Arc<Group>,
    exit: watch::Receiver<Option<ExitStatus>>,
}

impl Child {
    pub(super) fn spawn(
        command: &mut Command,
    ) -> Result<(Self, impl Transport<RoleClient> + use<>), ClientError> {
        let failed = |cause: String| {
            ClientError::new(
                ClientErrorKind::Unavailable,
                format!("cannot start it: {cause}"),
            )
        };
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let (group, mut process) =
            Group::spawn(command).map_err(|error| failed(error.to_string()))?;
        let group = Arc::new(group);
        let (input, output) = process
            .stdin
            .take()
            .zip(process.stdout.take())
            .ok_or_else(|| failed("no pipes".into()))?;

        let (exited, exit) = watch::channel(None);
        let remains = Arc::downgrade(&group);
        tokio::spawn(async move {
            let status = process.wait().await;
            // What it started may hold its output open, and would keep us from seeing that it has gone.
            if let Some(group) = remains.upgrade() {
                group.kill();
            }
            exited.send_replace(status.ok());
        });
        let output = InspectReader::new(output, warn_of_stray_lines());
        let reader =
            AsyncRwTransport::new(output, io::sink()).with_max_line_length(MAX_MESSAGE_BYTES);
        Ok((
            Self { group, exit },
            Pipes {
                reader,
                writer: AsyncRwTransport::new(io::empty(), input),
            },
        ))
    }

    pub(super) fn has_exited(&self) -> bool {
        self.exit.borrow().is_some()
    }

    async fn exit_within(&self, time: Duration) -> Option<ExitStatus> {
        *timeout(time, self.exit.clone().wait_for(Option::is_some))
            .await
            .ok()?
            .ok()?
    }

    /// Replaces "the connection closed" with how the process ended, which is known a moment after its pipes close.
    pub(super) async fn explain(&self, error: ClientError) -> ClientError {
        if error.kind() == ClientErrorKind::Unavailable
            && let Some(status) = self.exit_within(Duration::from_millis(500)).await
        {
            return ClientError::new(
                ClientErrorKind::Unavailable,
                format!("its process ended ({status})"),
            );
        }
        error
    }

    /// Ends a process whose input is closing, as gently as it allows.
    pub(super) async fn stop(&self) {
        for signal in [Group::terminate, Group::kill] {
            if self.exit_within(GRACE).await.is_none() {
                signal(&self.group);
            }
        }
        self.exit_within(GRACE).await;
    }
}

/// The two directions, kept apart. rmcp answers a JSON log line with an error, on which some servers quit.
struct Pipes<R, W> {
    reader: R,
    writer: W,
}

impl<R: Transport<RoleClient>, W: Transport<RoleClient>> Transport<RoleClient> for Pipes<R, W> {
    type Error = W::Error;

    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = Result<(), W::Error>> + Send + 'static {
        self.writer.send(message)
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        self.reader.receive().await
    }

    async fn close(&mut self) -> Result<(), W::Error> {
        self.writer.close().await
    }
}

/// rmcp skips a line that is not JSON. Its text is not logged, since a banner may show the server's secrets.
fn warn_of_stray_lines() -> impl FnMut(&[u8]) {
    let (mut at_start, mut warned) = (true, false);
    move |bytes| {
        for line in bytes.split_inclusive(|byte| *byte == b'\n') {
            if at_start
                && !warned
                && line
                    .trim_ascii_start()
                    .first()
                    .is_some_and(|first| *first != b'{')
            {
                tracing::warn!(
                    "an MCP server prints lines that are not MCP on its standard output; they are skipped"
                );
                warned = true;
            }
            at_start = line.ends_with(b"\n");
        }
    }
}
