//! What our HTTP clients share: their set-up, and the decoding of compressed responses.
//!
//! **This crate is internal, and promises nothing.** reqwest can decode too, but Cargo would then
//! switch that on in every client of the user's program.
//!
//! ```
//! # futures_executor::block_on(async {
//! let response = reqwest::Response::from(http::Response::new("twelve bolts"));
//! let body = standard_tool_http::read(response, 6).await?;
//! assert_eq!(body.bytes, b"twelve");
//! assert!(body.is_cut);
//! # Ok::<(), standard_tool_http::BodyError>(())
//! # }).unwrap();
//! ```

mod body;
mod coding;
mod error;

pub use body::{Body, Chunks, chunks, read};
pub use coding::ACCEPT_ENCODING;
pub use error::BodyError;

/// What is wrong with a header's value that `HeaderValue::from_str` refuses.
pub const NOT_A_HEADER_VALUE: &str =
    "must not have a line break, a control character or a character that is not ASCII";

/// A client that sends each request once, and follows no redirect.
pub fn client() -> reqwest::ClientBuilder {
    reqwest::Client::builder()
        .user_agent(concat!("standard-tool/", env!("CARGO_PKG_VERSION")))
        .redirect(reqwest::redirect::Policy::none())
        .referer(false)
        .retry(reqwest::retry::never())
        // Node and uvicorn close an idle connection after five seconds, and a call sent into that close is lost.
        .pool_idle_timeout(std::time::Duration::from_secs(4))
}
