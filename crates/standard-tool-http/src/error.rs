use std::io;

/// Why a response's body could not be read. The server did answer, so the request may have taken
/// effect.
#[derive(Debug, thiserror::Error)]
pub enum BodyError {
    /// The connection broke, or the time ran out.
    #[error(transparent)]
    Transport(reqwest::Error),
    /// `Content-Encoding` names something that was not asked for. This is the start of its value.
    #[error("the response has the content encoding {0:?}, which can't be decoded")]
    Unsupported(String),
    /// The body is not what `Content-Encoding` says, or ends too early.
    #[error("the response is not compressed as its Content-Encoding says, or is cut short")]
    Corrupt(#[source] io::Error),
}

impl From<io::Error> for BodyError {
    /// A failure of the connection passes through the decoders inside an `io::Error`.
    fn from(error: io::Error) -> Self {
        match error.downcast() {
            Ok(error) => Self::Transport(error),
            Err(error) => Self::Corrupt(error),
        }
    }
}
