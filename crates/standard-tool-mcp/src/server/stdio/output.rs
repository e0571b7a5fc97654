//! Writing standard output, without ever blocking the runtime.

use std::{
    io::{self, Write},
    sync::{Arc, Condvar, Mutex, PoisonError, mpsc},
    time::Duration,
};

use crate::{rpc::lock, wire::text::into_line};

/// With this many messages waiting to be written, no further request is read.
const MOST_UNWRITTEN: usize = 256;

#[derive(Clone)]
pub(super) struct Output {
    /// To the thread that waits for a slow client.
    queue: mpsc::Sender<Vec<u8>>,
    unwritten: Arc<(Mutex<usize>, Condvar)>,
}

impl Output {
    pub(super) fn start() -> io::Result<Self> {
        let (queue, queued) = mpsc::channel::<Vec<u8>>();
        let output = Self {
            queue,
            unwritten: Arc::default(),
        };
        let unwritten = output.unwritten.clone();
        std::thread::Builder::new()
            .name("mcp-stdout".into())
            .spawn(move || {
                for line in queued {
                    // A client that has gone can't be told, and its input ends too.
                    _ = write(&line);
                    *lock(&unwritten.0) -= 1;
                    unwritten.1.notify_all();
                }
            })?;
        Ok(output)
    }

    /// Messages go out in the order of these calls.
    pub(super) fn send(&self, json: String) {
        let line = into_line(json);
        let mut unwritten = lock(&self.unwritten.0);
        // Waking the thread would be much of the time that a gateway adds to a call.
        if *unwritten == 0 && has_room_for(line.len()) {
            _ = write(&line);
        } else {
            *unwritten += 1;
            _ = self.queue.send(line);
        }
    }

    /// Whether the client has fallen so far behind that notifications are dropped.
    pub(super) fn is_far_behind(&self) -> bool {
        *lock(&self.unwritten.0) >= 16 * MOST_UNWRITTEN
    }

    /// Blocks while the client is not reading its replies.
    pub(super) fn wait_for_room(&self) {
        let (count, changed) = &*self.unwritten;
        let room = changed.wait_while(lock(count), |count| *count >= MOST_UNWRITTEN);
        drop(room.unwrap_or_else(PoisonError::into_inner));
    }

    pub(super) fn flush_within(&self, time: Duration) {
        let (count, changed) = &*self.unwritten;
        drop(changed.wait_timeout_while(lock(count), time, |count| *count > 0));
    }
}

fn write(line: &[u8]) -> io::Result<()> {
    let mut output = io::stdout().lock();
    output.write_all(line)?;
    output.flush()
}

/// A pipe that is ready takes `PIPE_BUF` bytes at once.
#[cfg(unix)]
fn has_room_for(bytes: usize) -> bool {
    use rustix::event::{PollFd, PollFlags, Timespec, poll};

    let output = io::stdout();
    let mut asked = [PollFd::new(&output, PollFlags::OUT)];
    bytes <= rustix::pipe::PIPE_BUF
        && poll(&mut asked, Some(&Timespec::default())).is_ok()
        && asked[0].revents() == PollFlags::OUT
}

#[cfg(not(unix))]
fn has_room_for(_: usize) -> bool {
    false
}
