//! Text from files and standard input.

use std::{
    fs::File,
    io::{self, Read},
};

use crate::Failure;

const MAX_BYTES: u64 = 128 << 20;
const STDIN: &str = "standard input";

/// Reads a file as UTF-8, or as the UTF-16 that its byte-order mark announces.
pub(crate) fn read_file(path: &str) -> Result<String, Failure> {
    let file = File::open(path)
        .map_err(|error| Failure::unavailable(format!("cannot open {path}: {error}")))?;
    if file
        .metadata()
        .is_ok_and(|metadata| metadata.len() > MAX_BYTES)
    {
        return Err(too_large(path));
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

fn read(reader: impl Read, name: &str) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    let read = reader.take(MAX_BYTES + 1).read_to_end(&mut bytes);
    if read.map_err(|error| Failure::unavailable(format!("cannot read {name}: {error}")))? as u64
        > MAX_BYTES
    {
        return Err(too_large(name));
    }
    Ok(bytes)
}

fn decode(bytes: &[u8], name: &str) -> Result<String, Failure> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) if !text.contains('\0') => Ok(text.into_owned()),
        _ => Err(Failure::usage(format!(
            "{name} is neither UTF-8 nor UTF-16 with a byte-order mark; save it as UTF-8"
        ))),
    }
}

fn too_large(name: &str) -> Failure {
    Failure::usage(format!(
        "{name} is larger than the limit of {} MiB",
        MAX_BYTES >> 20
    ))
}
