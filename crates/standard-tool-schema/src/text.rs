//! Text from a file or a stream, as people save it.

use std::{
    fmt,
    io::{self, Read},
};

/// Why there is no text. It displays as what follows the file's name and a colon.
#[derive(Debug)]
pub enum Unreadable {
    /// Reading failed.
    Io(io::Error),
    /// It has more than this many bytes.
    TooLarge(usize),
    /// It is in an encoding that we don't read.
    NotText,
}

/// All the bytes, unless there are more than `limit`.
pub fn read_bytes(reader: impl Read, limit: usize) -> Result<Vec<u8>, Unreadable> {
    let mut bytes = Vec::new();
    match reader.take(limit as u64 + 1).read_to_end(&mut bytes) {
        Ok(size) if size > limit => Err(Unreadable::TooLarge(limit)),
        Ok(_) => Ok(bytes),
        Err(error) => Err(Unreadable::Io(error)),
    }
}

/// Reads UTF-8, or the UTF-16 that a byte-order mark announces.
pub fn decode(bytes: &[u8]) -> Result<String, Unreadable> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) if !text.contains('\0') => Ok(text.into_owned()),
        _ => Err(Unreadable::NotText),
    }
}

/// Both steps.
pub fn read(reader: impl Read, limit: usize) -> Result<String, Unreadable> {
    decode(&read_bytes(reader, limit)?)
}

impl fmt::Display for Unreadable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Io(error) => error.fmt(f),
            Self::TooLarge(limit) => {
                write!(f, "it is larger than the limit of {} MiB", limit >> 20)
            }
            Self::NotText => f.write_str(
                "it is neither UTF-8 nor UTF-16 with a byte-order mark; save it as UTF-8",
            ),
        }
    }
}
