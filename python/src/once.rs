//! A value that Rust uses up, and to which Python may still hold a reference afterwards.

use std::sync::{Mutex, MutexGuard, PoisonError};

use pyo3::{exceptions::PyRuntimeError, prelude::*};

pub(crate) struct Once<T> {
    value: Mutex<Option<T>>,
    /// What to say when it is gone.
    used_up: &'static str,
}

impl<T> Once<T> {
    pub(crate) fn new(value: T, used_up: &'static str) -> Self {
        Self {
            value: Mutex::new(Some(value)),
            used_up,
        }
    }

    /// `change` must not touch the interpreter, which another thread may hold as it waits here.
    pub(crate) fn with<R>(&self, change: impl FnOnce(&mut T) -> R) -> PyResult<R> {
        let result = self.lock().as_mut().map(change);
        result.ok_or_else(|| PyRuntimeError::new_err(self.used_up))
    }

    pub(crate) fn take(&self) -> PyResult<T> {
        let value = self.lock().take();
        value.ok_or_else(|| PyRuntimeError::new_err(self.used_up))
    }

    fn lock(&self) -> MutexGuard<'_, Option<T>> {
        self.value.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
