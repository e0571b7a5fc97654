//! A server's process, and the end of everything that it starts.

use std::{
    process::{ExitStatus, Stdio},
    sync::Arc,
    time::Duration,
};

use tokio::{
    process::{ChildStdin, ChildStdout, Command},
    sync::watch,
    time::timeout,
};

use super::{ClientError, ClientErrorKind, group::Group, stderr::Tail};

/// How long a server has to leave after its input closes, and again after `SIGTERM`.
const GRACE: Duration = Duration::from_secs(2);

/// How long the error output of a process that has ended may take to arrive.
const STDERR_DELAY: Duration = Duration::from_millis(200);

pub(super) struct Child {
    group: Arc<Group>,
    exit: watch::Receiver<Option<ExitStatus>>,
}

impl Child {
    pub(super) fn spawn(
        command: &mut Command,
        tail: Option<&Tail>,
    ) -> Result<(Self, ChildStdin, ChildStdout), ClientError> {
        let failed = |cause: String| {
            ClientError::new(
                ClientErrorKind::Unavailable,
                format!("cannot start it: {cause}"),
            )
        };
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        if tail.is_some() {
            command.stderr(Stdio::piped());
        }
        let (group, mut process) =
            Group::spawn(command).map_err(|error| failed(error.to_string()))?;
        let group = Arc::new(group);
        let (input, output) = process
            .stdin
            .take()
            .zip(process.stdout.take())
            .ok_or_else(|| failed("no pipes".into()))?;

        let capture = tail
            .cloned()
            .and_then(|tail| Some(tail.read(process.stderr.take()?)));
        let capture = capture.map(tokio::spawn);
        let (exited, exit) = watch::channel(None);
        let remains = Arc::downgrade(&group);
        tokio::spawn(async move {
            let status = process.wait().await;
            // What it started may hold its output open, and would keep us from seeing that it has gone.
            if let Some(group) = remains.upgrade() {
                group.kill();
            }
            if let Some(capture) = capture {
                let _ = timeout(STDERR_DELAY, capture).await;
            }
            exited.send_replace(status.ok());
        });
        Ok((Self { group, exit }, input, output))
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
            return error.with_message(format!("its process ended ({status})"));
        }
        error
    }

    pub(super) fn kill(&self) {
        self.group.kill();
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
