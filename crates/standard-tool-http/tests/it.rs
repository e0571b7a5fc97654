//! Responses are made in memory, so that a test decides where each chunk ends.
#![allow(clippy::unwrap_used, clippy::panic)]

use std::io;

use async_compression::futures::write::{
    BrotliEncoder, DeflateEncoder, GzipEncoder, ZlibEncoder, ZstdEncoder,
};
use futures_channel::mpsc;
use futures_executor::block_on;
use futures_util::{AsyncWriteExt, FutureExt, StreamExt, stream};
use standard_tool_http::{Body, BodyError, chunks, read};

const CODINGS: [&str; 5] = ["gzip", "deflate", "raw deflate", "br", "zstd"];

/// The bytes that a server sends for each piece when it flushes after it, and then its last bytes.
fn flushed(coding: &str, pieces: &[&[u8]]) -> Vec<Vec<u8>> {
    macro_rules! with {
        ($encoder:ident) => {{
            let (mut encoder, mut sent) = ($encoder::new(Vec::new()), Vec::new());
            for piece in pieces {
                block_on(encoder.write_all(piece)).unwrap();
                block_on(encoder.flush()).unwrap();
                sent.push(std::mem::take(encoder.get_mut()));
            }
            block_on(encoder.close()).unwrap();
            sent.push(encoder.into_inner());
            sent
        }};
    }
    match coding {
        "gzip" => with!(GzipEncoder),
        "deflate" => with!(ZlibEncoder),
        "raw deflate" => with!(DeflateEncoder),
        "br" => with!(BrotliEncoder),
        _ => with!(ZstdEncoder),
    }
}

fn compressed(coding: &str, bytes: &[u8]) -> Vec<u8> {
    flushed(coding, &[bytes]).concat()
}

fn response(coding: &str, body: impl Into<reqwest::Body>) -> reqwest::Response {
    let builder = http::Response::builder();
    let builder = builder.header("content-encoding", coding.trim_start_matches("raw "));
    builder.body(body.into()).unwrap().into()
}

fn whole(coding: &str, body: impl Into<reqwest::Body>) -> Result<Body, BodyError> {
    block_on(read(response(coding, body), 1000))
}

#[test]
fn each_coding_is_decoded_wherever_its_chunks_end() {
    for coding in CODINGS {
        let bytes = compressed(coding, b"twelve bolts").into_iter();
        let one_by_one = stream::iter(bytes.map(|byte| io::Result::Ok(vec![byte])));
        let body = whole(coding, reqwest::Body::wrap_stream(one_by_one)).unwrap();
        assert_eq!(body.bytes, b"twelve bolts", "{coding}");
        assert!(!body.is_cut);
    }
}

#[test]
fn an_event_comes_out_before_the_next_is_sent() {
    let events: [&[u8]; 2] = [b"data: 1\n\n", b"data: 2\n\n"];
    for coding in CODINGS {
        let (sender, receiver) = mpsc::unbounded::<io::Result<Vec<u8>>>();
        let mut chunks = chunks(response(coding, reqwest::Body::wrap_stream(receiver)));
        for (sent, event) in flushed(coding, &events).into_iter().zip(events) {
            assert!(chunks.next().now_or_never().is_none(), "{coding}");
            sender.unbounded_send(Ok(sent)).unwrap();
            let chunk = chunks.next().now_or_never();
            assert_eq!(chunk.unwrap().unwrap().unwrap(), event, "{coding}");
        }
    }
}

#[test]
fn the_limit_is_on_the_decoded_size() {
    for coding in CODINGS {
        for (size, is_cut) in [(1000, false), (1001, true), (100_000, true)] {
            let body = whole(coding, compressed(coding, &vec![0; size])).unwrap();
            assert_eq!((body.bytes.len(), body.is_cut), (1000, is_cut), "{coding}");
        }
    }
}

#[test]
fn members_and_layers_are_all_decoded() {
    for coding in ["gzip", "zstd"] {
        let members = [compressed(coding, b"a"), compressed(coding, b"b")].concat();
        assert_eq!(whole(coding, members).unwrap().bytes, b"ab");
    }
    let twice = compressed("br", &compressed("gzip", b"a"));
    assert_eq!(whole("X-GZIP, identity, br", twice).unwrap().bytes, b"a");
}

#[test]
fn nothing_is_decoded_where_nothing_was_compressed() {
    for coding in ["gzip", "br", "compress"] {
        assert_eq!(whole(coding, "").unwrap().bytes, b"");
    }
    assert_eq!(whole("UTF-8", "a").unwrap().bytes, b"a");
}

#[test]
fn a_body_that_cannot_be_decoded_is_an_error() {
    for coding in CODINGS {
        let mut bytes = compressed(coding, b"twelve bolts");
        bytes.pop();
        let result = whole(coding, bytes);
        assert!(matches!(result, Err(BodyError::Corrupt(_))), "{coding}");
    }
    assert!(matches!(whole("gzip", "{}"), Err(BodyError::Corrupt(_))));
    for coding in ["compress", "gzip, gzip, gzip"] {
        assert!(matches!(whole(coding, "a"), Err(BodyError::Unsupported(_))));
    }
}

#[test]
fn a_broken_connection_is_told_from_a_broken_body() {
    let start = flushed("gzip", &[b"a"]).remove(0);
    let sent = stream::iter([Ok(start), Err(io::Error::other("reset"))]);
    let result = whole("gzip", reqwest::Body::wrap_stream(sent));
    assert!(matches!(result, Err(BodyError::Transport(_))));
}
