//! When a server stops.

use std::{io, time::Duration};

use standard_tool::BoxFuture;

use super::ServerError;

/// How the user wants the server stopped.
pub(super) struct Stop {
    pub(super) signal: Option<BoxFuture<'static, ()>>,
    pub(super) timeout: Duration,
}

/// A [`Stop`] that is listening.
pub(super) struct Armed {
    pub(super) signal: BoxFuture<'static, ()>,
    timeout: Duration,
    uses_process_signals: bool,
}

impl Default for Stop {
    fn default() -> Self {
        Self {
            signal: None,
            timeout: Duration::from_secs(30),
        }
    }
}

impl Stop {
    pub(super) fn arm(self) -> Result<Armed, ServerError> {
        let uses_process_signals = self.signal.is_none();
        let signal = match self.signal {
            Some(signal) => signal,
            None => {
                Box::pin(signal().map_err(|error| ServerError::io("listen for signals", error))?)
            }
        };
        Ok(Armed {
            signal,
            timeout: self.timeout,
            uses_process_signals,
        })
    }
}

impl Armed {
    /// Waits for what is still running, until the time is up or a second signal comes.
    pub(super) async fn drain(self, running: impl Future) {
        let again = async {
            match self.uses_process_signals.then(signal) {
                Some(Ok(signal)) => signal.await,
                _ => std::future::pending().await,
            }
        };
        tokio::select! {
            biased;
            _ = running => return,
            () = again => {}
            () = tokio::time::sleep(self.timeout) => {}
        }
        tracing::warn!("stopping before every call has finished");
    }
}

/// Ends on `SIGTERM` or Ctrl-C. It listens from this call on, not from its first poll.
#[cfg(unix)]
pub fn signal() -> io::Result<impl Future<Output = ()> + Send> {
    use tokio::signal::unix::{SignalKind, signal};

    let (mut terminate, mut interrupt) = (
        signal(SignalKind::terminate())?,
        signal(SignalKind::interrupt())?,
    );
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

/// Ends on Ctrl-C. It listens from this call on, not from its first poll.
#[cfg(windows)]
pub fn signal() -> io::Result<impl Future<Output = ()> + Send> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}
