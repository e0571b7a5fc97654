//! The public face of a stream: it leads bytes to events, and events to an assembler.

use std::fmt;

use serde_json::Value;

use super::{
    anthropic::Messages,
    assembler::Assembler,
    bedrock::Converse,
    body::{Body, Event},
    chat::Chat,
    delta::{Delta, Progress},
    fault::Fault,
    gemini::GenerateContent,
    interactions::Interactions,
    merge::is_blank,
    ollama::Ollama,
    responses::Responses,
    tally::Tally,
};
use crate::{Bound, ResponseError, apis::StreamFormat};

impl Bound {
    /// Starts to read one streamed reply.
    pub fn stream(&self) -> ReplyStream {
        let assembler: Box<dyn Assembler> = match self.api().stream {
            StreamFormat::Responses => Box::<Responses>::default(),
            StreamFormat::Chat => Box::<Chat>::default(),
            StreamFormat::Messages => Box::<Messages>::default(),
            StreamFormat::GenerateContent => Box::<GenerateContent>::default(),
            StreamFormat::Interactions => Box::<Interactions>::default(),
            StreamFormat::Converse => Box::<Converse>::default(),
            StreamFormat::Ollama => Box::<Ollama>::default(),
        };
        ReplyStream {
            body: Body::Unknown,
            events: Events {
                assembler,
                progress: Progress::new(self.clone()),
            },
            tally: Tally::new(self.api().name),
            failure: None,
        }
    }
}

/// One streamed reply, which is put together as it arrives. [`Bound::stream`] makes it.
///
/// ```
/// use standard_tool::{Context, tool, tool_set};
/// use standard_tool_providers::{Delta, OpenAiChat};
///
/// /// Doubles a number.
/// #[tool]
/// fn double(n: i32) -> i32 {
///     n * 2
/// }
///
/// let body = r#"
/// data: {"choices": [{"delta": {"tool_calls": [{"index": 0, "id": "1", "function": {"name": "double"}}]}}]}
///
/// data: {"choices": [{"delta": {"tool_calls": [{"index": 0, "function": {"arguments": "{\"n\": 21}"}}]}}]}
///
/// data: {"choices": [{"delta": {}, "finish_reason": "tool_calls"}]}
/// "#;
///
/// let openai = OpenAiChat::new().bind(&tool_set![double_tool()]?)?;
/// let mut stream = openai.stream();
/// for bytes in body.as_bytes().chunks(10) {
///     for delta in stream.feed(bytes)? {
///         if let Delta::Call { tool, .. } = delta {
///             println!("calling {tool}");
///         }
///     }
/// }
/// let reply = stream.finish()?;
/// # futures_executor::block_on(async {
/// assert_eq!(openai.answer(&reply, Context::new()).await?[0]["content"], "42");
/// # Ok::<(), standard_tool::BoxError>(()) })?;
/// # Ok::<(), standard_tool::BoxError>(())
/// ```
///
/// After an error, each method gives that error again, so a stream that failed runs nothing.
#[must_use = "`finish` gives the reply"]
pub struct ReplyStream {
    body: Body,
    events: Events,
    tally: Tally,
    failure: Option<ResponseError>,
}

struct Events {
    assembler: Box<dyn Assembler>,
    progress: Progress,
}

impl ReplyStream {
    /// Sets the most bytes that the stream may have, in place of 128 MiB. An event that is pushed
    /// counts as its JSON text.
    pub fn size_limit(mut self, bytes: usize) -> Self {
        self.tally.limit = bytes;
        self
    }

    /// Takes the next piece of the response's body, which may be cut anywhere.
    ///
    /// The body is server-sent events or a series of JSON objects. With the feature
    /// `bedrock-frames`, it may also be the binary frames that Bedrock sends.
    pub fn feed(&mut self, bytes: &[u8]) -> Result<Vec<Delta>, ResponseError> {
        self.step(|stream| {
            stream.tally.count(bytes)?;
            let mut take = |event: Event<'_>| stream.events.take(event, &mut stream.tally);
            stream.body.feed(bytes, &mut take)
        })
    }

    /// Takes the next event, which an SDK has parsed. One of Bedrock's is an object with one key,
    /// such as `{"messageStop": {..}}`.
    pub fn push(&mut self, event: &Value) -> Result<Vec<Delta>, ResponseError> {
        self.step(|Self { events, tally, .. }| {
            serde_json::to_writer(&mut *tally, event).map_err(|_| Fault::TooLarge)?;
            events.take(Event::Json(event), tally)
        })
    }

    /// The reply that the same request would have given unstreamed, signatures and usage included.
    ///
    /// It is an error if the stream broke off or carried an error, however whole its calls look.
    pub fn finish(mut self) -> Result<Value, ResponseError> {
        self.step(|stream| {
            let mut take = |event: Event<'_>| stream.events.take(event, &mut stream.tally);
            stream.body.end(&mut take)
        })?;
        let reply = self.events.assembler.finish();
        reply.map_err(|fault| self.tally.explain(fault))
    }

    fn step(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<(), Fault>,
    ) -> Result<Vec<Delta>, ResponseError> {
        if self.failure.is_none()
            && let Err(fault) = read(self)
        {
            self.failure = Some(self.tally.explain(fault));
        }
        match &self.failure {
            Some(failure) => Err(failure.clone()),
            None => Ok(self.events.progress.take()),
        }
    }
}

/// Leaves out what was said, which may be private.
impl fmt::Debug for ReplyStream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ReplyStream")
            .field("provider", &self.tally.provider)
            .field("events", &self.tally.events)
            .finish_non_exhaustive()
    }
}

impl Events {
    fn take(&mut self, event: Event<'_>, tally: &mut Tally) -> Result<(), Fault> {
        match event {
            Event::Json(event) if event.is_object() => {
                check_for_error(event)?;
                self.assembler.event(event, &mut self.progress)?;
            }
            Event::Json(other) if other != "[DONE]" => {
                return Err(Fault::malformed("it is not a JSON object"));
            }
            Event::Json(_) | Event::Done => self.assembler.done(),
        }
        tally.events += 1;
        Ok(())
    }
}

/// Gateways put an error of their own shape in any API's stream, so each shape counts in all.
fn check_for_error(event: &Value) -> Result<(), Fault> {
    let error = &event["error"];
    if !is_blank(error) && error != false {
        Err(Fault::reported(error))
    } else if event["type"] == "error" || event["object"] == "error" {
        Err(Fault::reported(event))
    } else if let Some(message) = bare_message(event) {
        Err(Fault::reported(message))
    } else {
        Ok(())
    }
}

/// The errors of AWS and of FastAPI have one field, and nothing that calls them errors.
fn bare_message(event: &Value) -> Option<&Value> {
    let fields = event.as_object().filter(|fields| fields.len() == 1)?;
    let message = fields.get("message").or(fields.get("Message"));
    message.filter(|it| it.is_string()).or(fields.get("detail"))
}
