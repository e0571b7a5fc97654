//! Text from files and standard input.

use std::{
    fs::File,
    io::{self, Read},
};

use standard_tool_schema::text::{self, Unreadable};

use crate::Failure;

pub(crate) const MAX_BYTES: usize = 128 << 20;
const STDIN: &str = "standard input";

/// Reads a file as UTF-8, or as the UTF-16 that its byte-order mark announces.
pub(crate) fn read_file(path: &str) -> Result<String, Failure> {
    let file = File::open(path)
        .map_err(|error| Failure::unavailable(format!("cannot open {path}: {error}")))?;
    if file
        .metadata()
        .is_ok_and(|metadata| metadata.len() > MAX_BYTES as u64)
    {
        return Err(failure(path, &Unreadable::TooLarge(MAX_BYTES)));
    }
    decode(&read(file, path)?, path)
}

pub(crate) async fn read_stdin() -> Result<String, Failure> {
    decode(&read_stdin_bytes().await?, STDIN)
}

/// Standard input as UTF-8 if a byte-order mark announces UTF-16, and otherwise as it is.
pub(crate) async fn read_stdin_body() -> Result<Vec<u8>, Failure> {
    let bytes = read_stdin_bytes().await?;
    match encoding_rs::Encoding::for_bom(&bytes) {
        Some(_) => Ok(decode(&bytes, STDIN)?.into_bytes()),
        None => Ok(bytes),
    }
}

async fn read_stdin_bytes() -> Result<Vec<u8>, Failure> {
    tokio::task::spawn_blocking(|| read(io::stdin(), STDIN))
        .await
        .map_err(Failure::failed)?
}

pub(crate) fn read(reader: impl Read, name: &str) -> Result<Vec<u8>, Failure> {
    text::read_bytes(reader, MAX_BYTES).map_err(|why| failure(name, &why))
}

pub(crate) fn decode(bytes: &[u8], name: &str) -> Result<String, Failure> {
    text::decode(bytes).map_err(|why| failure(name, &why))
}

fn failure(name: &str, why: &Unreadable) -> Failure {
    let message = format!("cannot read {name}: {why}");
    match why {
        Unreadable::Io(_) => Failure::unavailable(message),
        _ => Failure::usage(message),
    }
}
