//! The content codings that we can undo.

use std::{io, pin::Pin};

use async_compression::futures::bufread::{
    BrotliDecoder, DeflateDecoder, GzipDecoder, ZlibDecoder, ZstdDecoder,
};
use futures_util::{AsyncBufRead, AsyncBufReadExt, AsyncRead, io::BufReader};
use http::{HeaderMap, HeaderValue, header::CONTENT_ENCODING};

use crate::BodyError;

/// The value of a request's `Accept-Encoding` header.
pub const ACCEPT_ENCODING: HeaderValue = HeaderValue::from_static("gzip, deflate, br, zstd");

/// A proxy may compress what was compressed already. Each further layer would multiply the work
/// that a few bytes can cause.
const MOST_CODINGS: usize = 2;
/// The most that is decoded at a time, however well the input was compressed.
const CHUNK_BYTES: usize = 32 << 10;
/// What servers write in the header when they have compressed nothing.
const UNCODED: &[&str] = &[
    "", "identity", "none", "utf-8", "utf8", "binary", "7bit", "8bit",
];

pub(crate) type Reader = Pin<Box<dyn AsyncBufRead + Send>>;

#[derive(Clone, Copy)]
pub(crate) enum Coding {
    Gzip,
    Deflate,
    Brotli,
    Zstd,
}

impl Coding {
    /// A response's codings, in the order in which they were applied.
    pub(crate) fn all_of(headers: &HeaderMap) -> Result<Vec<Self>, BodyError> {
        let lines = headers.get_all(CONTENT_ENCODING).iter();
        let lines: Vec<_> = lines
            .map(|line| String::from_utf8_lossy(line.as_bytes()))
            .collect();
        let names = lines.join(", ").to_ascii_lowercase();
        let unsupported = || BodyError::Unsupported(names.chars().take(60).collect());

        let mut codings = Vec::new();
        for name in names.split(',').map(str::trim) {
            match name {
                "gzip" | "x-gzip" => codings.push(Self::Gzip),
                "deflate" => codings.push(Self::Deflate),
                "br" => codings.push(Self::Brotli),
                "zstd" => codings.push(Self::Zstd),
                _ if UNCODED.contains(&name) => {}
                _ => return Err(unsupported()),
            }
        }
        if codings.len() > MOST_CODINGS {
            return Err(unsupported());
        }
        Ok(codings)
    }

    pub(crate) async fn undo(self, mut coded: Reader) -> io::Result<Reader> {
        Ok(match self {
            Self::Gzip => {
                let mut decoder = GzipDecoder::new(coded);
                decoder.multiple_members(true);
                buffered(decoder)
            }
            // HTTP's `deflate` has zlib's header, which some servers leave out (RFC 9110, 8.4.1.2).
            Self::Deflate => match coded.fill_buf().await? {
                [method, ..] if method & 0x0f == 8 => buffered(ZlibDecoder::new(coded)),
                _ => buffered(DeflateDecoder::new(coded)),
            },
            Self::Brotli => buffered(BrotliDecoder::new(coded)),
            Self::Zstd => {
                let mut decoder = ZstdDecoder::new_for_http(coded);
                decoder.multiple_members(true);
                buffered(decoder)
            }
        })
    }
}

fn buffered(decoder: impl AsyncRead + Send + 'static) -> Reader {
    Box::pin(BufReader::with_capacity(CHUNK_BYTES, decoder))
}
