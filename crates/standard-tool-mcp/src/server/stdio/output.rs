//! Writing standard output, without ever blocking the runtime.

use std::{
    io::{self, Write},
    sync::mpsc,
};

use tokio::sync::{oneshot, watch};

use crate::wire::text::into_line;

/// With this many messages waiting to be written, no further request is read.
const MOST_UNWRITTEN: usize = 256;

pub(super) struct Output {
    /// To the thread that waits for a slow client.
    queue: mpsc::Sender<(Vec<u8>, oneshot::Sender<io::Result<()>>)>,
    unwritten: watch::Sender<usize>,
}

impl Output {
    pub(super) fn start() -> io::Result<Self> {
        let (queue, queued) = mpsc::channel();
        let output = Self {
            queue,
            unwritten: watch::Sender::default(),
        };
        let unwritten = output.unwritten.clone();
        std::thread::Builder::new()
            .name("mcp-stdout".into())
            .spawn(move || {
                for (line, done) in queued {
                    let written = write(&line);
                    unwritten.send_modify(|count| *count -= 1);
                    let _ = done.send(written);
                }
            })?;
        Ok(output)
    }

    /// Messages go out in the order of these calls, whether or not the futures are awaited.
    pub(super) fn send(&mut self, json: Vec<u8>) -> impl Future<Output = io::Result<()>> + use<> {
        let line = into_line(json);
        let (done, written) = oneshot::channel();
        // Waking the thread would be much of the time that a gateway adds to a call.
        if *self.unwritten.borrow() == 0 && has_room_for(line.len()) {
            let _ = done.send(write(&line));
        } else {
            self.unwritten.send_modify(|count| *count += 1);
            let _ = self.queue.send((line, done));
        }
        async { written.await.map_err(io::Error::other)? }
    }

    /// Waits while the client is not reading its replies.
    pub(super) async fn room(&self) {
        self.wait_for_fewer_than(MOST_UNWRITTEN).await;
    }

    pub(super) async fn all_written(&self) {
        self.wait_for_fewer_than(1).await;
    }

    async fn wait_for_fewer_than(&self, messages: usize) {
        let mut unwritten = self.unwritten.subscribe();
        // It fails only once the sender is gone, and that is ours.
        let _ = unwritten.wait_for(|count| *count < messages).await;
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
