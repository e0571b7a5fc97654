//! A response that is a stream of server-sent events.

use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use futures_util::{StreamExt, TryStreamExt, stream::BoxStream};
use sse_stream::{Error, Sse, SseStream};

use crate::client::{incoming, limits::MAX_MESSAGE_BYTES, watched::News};

pub(super) type Events = BoxStream<'static, Result<Sse, Error>>;

/// Each event's message is the one that [`incoming::read`] leaves for rmcp.
pub(super) fn read(response: reqwest::Response, news: Arc<News>) -> Events {
    let since_last_event = Arc::new(AtomicUsize::new(0));
    let count = since_last_event.clone();
    // The parser would end the stream at a byte that is not UTF-8.
    let mut decoder = encoding_rs::UTF_8.new_decoder();
    let chunks = standard_tool_http::chunks(response).map(move |chunk| {
        let chunk = chunk.map_err(|_| io::Error::other("the response broke off"))?;
        if count.fetch_add(chunk.len(), Ordering::Relaxed) + chunk.len() > MAX_MESSAGE_BYTES {
            return Err(io::Error::other("an event is too large"));
        }
        let mut text =
            String::with_capacity(decoder.max_utf8_buffer_length(chunk.len()).unwrap_or(0));
        let _ = decoder.decode_to_string(&chunk, &mut text, false);
        Ok(bytes::Bytes::from(text))
    });
    let events = SseStream::from_bytes_stream(chunks).map_ok(move |mut event| {
        since_last_event.store(0, Ordering::Relaxed);
        let is_message = matches!(event.event.as_deref(), None | Some("" | "message"));
        if is_message && let Some(data) = &event.data {
            let message = incoming::read(data.as_bytes(), None, &news.waiting);
            event.data = message.and_then(|message| serde_json::to_string(&message).ok());
        }
        event
    });
    events.boxed()
}
