//! A server's process, and the end of everything that it starts.
//!
//! rmcp's child process kills from a spawned task, which never runs once `main` has returned, and nothing of it acts
//! if this program is killed.

use std::{
    process::{ExitStatus, Stdio},
    sync::Arc,
    time::Duration,
};

use tokio::{process::Command, sync::watch, time::timeout};

use super::{
    ClientError, ClientErrorKind, group::Group, pipes::Pipes, stderr::Tail, watched::News,
};

/// How long a server has to leave after its input closes, and again after `SIGTERM`.
const GRACE: Duration = Duration::from_secs(2);

/// How long the error output of a process that has ended may take to arrive.
const LAST_WORDS: Duration = Duration::from_millis(200);

pub(super) struct Child {
    group: Arc<Group>,
    exit: watch::Receiver<Option<ExitStatus>>,
}

impl Child {
    pub(super) fn spawn(
        command: &mut Command,
        tail: Option<&Tail>,
        news: Arc<News>,
    ) -> Result<(Self, Pipes), ClientError> {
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
                let _ = timeout(LAST_WORDS, capture).await;
            }
            exited.send_replace(status.ok());
        });
        Ok((Self { group, exit }, Pipes::new(input, output, news)))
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
