//! Hands a source's later lists to `serve` or `ui`.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use standard_tool::ToolSet;

use crate::{Failure, Source};

pub(crate) struct Following {
    was_reached: Arc<AtomicBool>,
}

impl Following {
    /// Calls `replace` with each new list, for as long as the source gives any.
    pub(crate) fn start(
        source: &mut Source,
        mut replace: impl FnMut(ToolSet) + Send + 'static,
    ) -> Self {
        let was_reached = Arc::new(AtomicBool::new(!source.is_down));
        if let Some(mut updates) = source.updates.take() {
            let was_reached = Arc::clone(&was_reached);
            tokio::spawn(async move {
                while let Some(source) = updates.recv().await {
                    was_reached.fetch_or(!source.is_down, Ordering::Relaxed);
                    // Fitting a list takes time, and calls must be answered meanwhile.
                    let replaced = tokio::task::spawn_blocking(move || {
                        replace(source.tools);
                        replace
                    });
                    match replaced.await {
                        Ok(again) => replace = again,
                        Err(_) => break,
                    }
                }
            });
        }
        Self { was_reached }
    }

    /// A command that never had a server behind it has not done its job.
    pub(crate) fn finish(self) -> Result<(), Failure> {
        if self.was_reached.load(Ordering::Relaxed) {
            return Ok(());
        }
        Err(Failure::unavailable("no server was ever reached"))
    }
}
