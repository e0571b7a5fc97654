//! The end of a child's error output.

use std::sync::{Arc, Mutex};

use tokio::{io::AsyncReadExt, process::ChildStderr};

use crate::rpc::lock;

const KEPT_BYTES: usize = 4096;

/// Clones share the text.
#[derive(Clone, Default)]
pub(super) struct Tail(Arc<Mutex<Kept>>);

#[derive(Default)]
struct Kept {
    bytes: Vec<u8>,
    is_cut: bool,
}

impl Tail {
    /// Forgets the last process's output, and reads this one's to its end.
    pub(super) async fn read(self, mut stderr: ChildStderr) {
        *lock(&self.0) = Kept::default();
        let mut chunk = [0; KEPT_BYTES];
        while let Ok(count @ 1..) = stderr.read(&mut chunk).await {
            let mut kept = lock(&self.0);
            kept.bytes.extend_from_slice(&chunk[..count]);
            let excess = kept.bytes.len().saturating_sub(KEPT_BYTES);
            kept.bytes.drain(..excess);
            kept.is_cut |= excess > 0;
        }
    }

    /// It begins with a whole word, since whoever blanks out secrets would not know half of one.
    pub(super) fn text(&self) -> Option<String> {
        let kept = lock(&self.0);
        let text = String::from_utf8_lossy(&kept.bytes);
        let whole = match kept.is_cut {
            true => text.split_once('\n').or(text.split_once(' '))?.1,
            false => &text,
        };
        Some(whole.trim().to_owned()).filter(|text| !text.is_empty())
    }
}
