//! Where calls run, and what keeps a panic from reaching Node, which it would abort.

use std::{
    any::Any,
    io,
    panic::{AssertUnwindSafe, catch_unwind},
    pin::pin,
};

use futures_util::FutureExt;
use standard_tool::{Error, ErrorKind};
use tokio::{
    runtime::{Builder, Runtime},
    task::{AbortHandle, block_in_place},
};

/// The stack of Node's own main thread, so that a tool has the room here that it has in a program's `main`.
const STACK_SIZE: usize = 8 << 20;

pub(crate) fn start() -> io::Result<Runtime> {
    Builder::new_multi_thread()
        .thread_name("standard-tool")
        .thread_stack_size(STACK_SIZE)
        .enable_all()
        .build()
}

/// Running work. Dropping this cancels it, as happens when the worker thread that asked for it ends.
pub(crate) struct Task(AbortHandle);

impl Task {
    pub(crate) fn spawn(
        runtime: &Runtime,
        work: impl Future<Output = ()> + Send + 'static,
    ) -> Self {
        let task = runtime.spawn(async move {
            let mut work = pin!(work);
            // A sync handler runs inside a poll. This way it holds a thread of its own, and not one of the few that
            // every other call needs; a call that is only waiting holds none.
            std::future::poll_fn(|waker| block_in_place(|| work.as_mut().poll(waker))).await;
        });
        Self(task.abort_handle())
    }

    pub(crate) fn cancel(&self) {
        self.0.abort();
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        self.cancel();
    }
}

pub(crate) fn guard<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| Err(panicked(&*panic)))
}

pub(crate) async fn guard_async<T>(
    work: impl Future<Output = Result<T, Error>>,
) -> Result<T, Error> {
    AssertUnwindSafe(work)
        .catch_unwind()
        .await
        .unwrap_or_else(|panic| Err(panicked(&*panic)))
}

fn panicked(panic: &(dyn Any + Send)) -> Error {
    let text = panic
        .downcast_ref::<&str>()
        .copied()
        .or_else(|| panic.downcast_ref::<String>().map(String::as_str));
    Error::new(ErrorKind::Internal, "the addon panicked").with_source(text.unwrap_or("no message"))
}
