//! A response that is a stream of server-sent events.

use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use futures_util::{StreamExt, TryStreamExt, stream::BoxStream};
use http::{HeaderMap, HeaderValue, Method};
use reqwest::Response;
use sse_stream::{Error, Sse, SseStream};

use super::{Session, session::is_stream};
use crate::client::{
    ClientError,
    limits::MAX_MESSAGE_BYTES,
    link::{Link, Options, Transport},
};

/// How often a stream that broke off is taken up again without bringing an event. That repeats no call.
const MOST_RESUMPTIONS: usize = 2;
const RESUMPTION_DELAY: Duration = Duration::from_secs(1);

/// Routes each message of the stream as it is read.
fn read(
    response: Response,
    link: Arc<Link>,
    request: Option<u64>,
) -> BoxStream<'static, Result<Sse, Error>> {
    let since_last_event = Arc::new(AtomicUsize::new(0));
    let (count, routed) = (since_last_event.clone(), link.clone());
    // The parser would end the stream at a byte that is not UTF-8.
    let mut decoder = encoding_rs::UTF_8.new_decoder();
    let chunks = standard_tool_http::chunks(response).map(move |chunk| {
        let chunk = chunk.map_err(|_| io::Error::other("the response broke off"))?;
        if count.fetch_add(chunk.len(), Ordering::Relaxed) + chunk.len() > MAX_MESSAGE_BYTES {
            if let Some(id) = request {
                link.routes
                    .reply(id, Err(ClientError::too_large(MAX_MESSAGE_BYTES)));
            }
            return Err(io::Error::other("an event is too large"));
        }
        let mut text =
            String::with_capacity(decoder.max_utf8_buffer_length(chunk.len()).unwrap_or(0));
        let _ = decoder.decode_to_string(&chunk, &mut text, false);
        Ok(bytes::Bytes::from(text))
    });
    let events = SseStream::from_bytes_stream(chunks).inspect_ok(move |event| {
        since_last_event.store(0, Ordering::Relaxed);
        if let (None | Some("" | "message"), Some(data)) = (event.event.as_deref(), &event.data) {
            routed.receive(data.as_bytes(), request);
        }
    });
    events.boxed()
}

/// Reads the response to a request until its reply has come.
pub(super) async fn until_reply(
    session: &Session,
    link: &Arc<Link>,
    id: u64,
    response: Response,
    mut headers: HeaderMap,
) -> Result<(), ClientError> {
    let (mut response, mut delay, mut resumptions) = (Some(response), RESUMPTION_DELAY, 0);
    loop {
        if let Some(response) = response {
            let mut events = read(response, link.clone(), Some(id));
            while let Some(Ok(event)) = events.next().await {
                if !link.routes.is_pending(id) {
                    // Only a response that is read to its end leaves its connection for the next request.
                    link.spawn(async move {
                        _ = tokio::time::timeout(RESUMPTION_DELAY, events.next()).await
                    });
                    return Ok(());
                }
                delay = event.retry.map_or(delay, Duration::from_millis);
                if let Some(Ok(last)) = event.id.map(HeaderValue::try_from)
                    && headers.insert("last-event-id", last.clone()) != Some(last)
                {
                    resumptions = 0;
                }
            }
        }
        if !link.routes.is_pending(id) {
            return Ok(());
        } else if resumptions == MOST_RESUMPTIONS || !headers.contains_key("last-event-id") {
            return Err(ClientError::closed());
        }
        resumptions += 1;
        tokio::time::sleep(delay).await;
        response = session
            .send(link, Method::GET, headers.clone(), None)
            .await
            .ok()
            .filter(is_open);
    }
}

fn is_open(response: &Response) -> bool {
    response.status().is_success() && is_stream(response)
}

/// Reads the stream on which an older server sends what belongs to no request, if it has one.
pub(in crate::client) async fn listen(link: Arc<Link>) {
    let Transport::Http(session) = &link.transport else {
        return;
    };
    let headers = session.headers(&link, None, &Options::default());
    // Servers without this optional stream answer 404 too, so only a POST shows that the session is gone.
    if let Some(response) = session
        .send(&link, Method::GET, headers, None)
        .await
        .ok()
        .filter(is_open)
    {
        link.routes.acknowledged.notify_waiters();
        let mut events = read(response, link.clone(), None);
        while let Some(Ok(_)) = events.next().await {}
        // From now on a change may go unnoticed. The next listing opens the stream again.
        link.hub.mark_stale();
    }
}
