//! A response's decoded body, in chunks or whole.

use std::io;

use bytes::Bytes;
use futures_util::{
    AsyncBufReadExt, StreamExt, TryFutureExt, TryStreamExt,
    stream::{self, BoxStream},
};
use reqwest::Response;

use crate::{
    BodyError,
    coding::{Coding, Reader},
};

/// The decoded chunks of a body. None is empty, and nothing follows an error.
pub type Chunks = BoxStream<'static, Result<Bytes, BodyError>>;

/// A decoded body, or the start of one.
#[derive(Debug)]
pub struct Body {
    /// No more than the limit.
    pub bytes: Vec<u8>,
    /// The body went on past the limit. The rest was neither received nor decoded.
    pub is_cut: bool,
}

/// Decodes a body as it arrives. What can be decoded is given at once, as an event stream needs.
pub fn chunks(response: Response) -> Chunks {
    decoded(response)
        .map_ok(|reader| stream::try_unfold(reader, next_chunk))
        .try_flatten_stream()
        .boxed()
}

/// Reads a body until it ends, or until more than `limit` bytes have been decoded.
pub async fn read(response: Response, limit: usize) -> Result<Body, BodyError> {
    let mut chunks = chunks(response);
    let (mut bytes, mut is_cut) = (Vec::new(), false);
    while !is_cut && let Some(chunk) = chunks.try_next().await? {
        let room = limit - bytes.len();
        is_cut = chunk.len() > room;
        bytes.extend_from_slice(&chunk[..chunk.len().min(room)]);
    }
    Ok(Body { bytes, is_cut })
}

async fn decoded(response: Response) -> Result<Reader, BodyError> {
    let codings = Coding::all_of(response.headers());
    let received = stream::try_unfold(response, |mut response| async move {
        let chunk = response.chunk().await.map_err(io::Error::other)?;
        Ok(chunk.map(|chunk| (chunk, response)))
    });
    let mut reader: Reader = Box::pin(received.boxed().fuse().into_async_read());
    // The answer to a HEAD, or a 204, has the header and no body.
    if reader.fill_buf().await?.is_empty() {
        return Ok(reader);
    }
    for coding in codings?.into_iter().rev() {
        reader = coding.undo(reader).await?;
    }
    Ok(reader)
}

async fn next_chunk(mut reader: Reader) -> Result<Option<(Bytes, Reader)>, BodyError> {
    let chunk = Bytes::copy_from_slice(reader.fill_buf().await?);
    reader.consume_unpin(chunk.len());
    Ok((!chunk.is_empty()).then_some((chunk, reader)))
}
