//! Text from files and standard input.

use std::{
    fs::File,
    io::{self, Read},
};

use crate::Failure;

const MAX_BYTES: u64 = 128 << 20;

/// Reads a file as UTF-8, or as the UTF-16 that its byte-order mark announces.
pub fn read_file(path: &str) -> Result<String, Failure> {
    let file = File::open(path)
        .map_err(|error| Failure::unavailable(format!("cannot open {path}: {error}")))?;
    if file
        .metadata()
        .is_ok_and(|metadata| metadata.len() > MAX_BYTES)
    {
        return Err(too_large(path));
    }
    read(file, path)
}

pub(crate) async fn read_stdin() -> Result<String, Failure> {
    tokio::task::spawn_blocking(|| read(io::stdin(), "standard input"))
        .await
        .map_err(Failure::failed)?
}

fn read(reader: impl Read, name: &str) -> Result<String, Failure> {
    let mut bytes = Vec::new();
    let read = reader.take(MAX_BYTES + 1).read_to_end(&mut bytes);
    if read.map_err(|error| Failure::unavailable(format!("cannot read {name}: {error}")))? as u64
        > MAX_BYTES
    {
        return Err(too_large(name));
    }
    match encoding_rs::UTF_8.decode(&bytes) {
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
