//! Rust prints a panic's message before anyone can catch it, and `unwrap` on a connection error may quote a secret.

use std::{
    panic::{self, PanicHookInfo},
    sync::{Arc, Mutex, MutexGuard, Once, PoisonError, Weak},
};

use super::{Redactor, Secrets};

/// The secrets of the calls that are running. It is not per thread, since a handler may start others.
static RUNNING: Mutex<Vec<Weak<Secrets>>> = Mutex::new(Vec::new());

fn running() -> MutexGuard<'static, Vec<Weak<Secrets>>> {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Redactor {
    /// Keeps these secrets out of panic messages, for as long as it or a clone lives.
    pub(crate) fn guard_panics(&self) {
        static HOOK: Once = Once::new();
        let Some(secrets) = self.0.as_ref().filter(|_| !std::thread::panicking()) else {
            return;
        };
        HOOK.call_once(|| {
            let previous = panic::take_hook();
            panic::set_hook(Box::new(move |info| match redacted(info) {
                Some(report) => {
                    _ = std::io::Write::write_all(&mut std::io::stderr(), report.as_bytes())
                }
                None => previous(info),
            }));
        });
        let mut running = running();
        if running.len() == running.capacity() {
            running.retain(|secrets| secrets.strong_count() > 0);
        }
        running.push(Arc::downgrade(secrets));
    }
}

/// What to print instead, if the message has a secret. Any other panic goes to the program's own hook.
fn redacted(info: &PanicHookInfo<'_>) -> Option<String> {
    let message = info.payload_as_str()?;
    let all = Vec::from_iter(running().iter().filter_map(Weak::upgrade));
    let clean = all.into_iter().fold(message.to_owned(), |text, secrets| {
        Redactor(Some(secrets)).text(&text)
    });
    let place = info.location()?;
    (clean != message).then(|| format!("\nthread panicked at {place}:\n{clean}\n"))
}
