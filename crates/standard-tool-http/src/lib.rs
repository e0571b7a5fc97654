//! Decoding of compressed HTTP responses, for the OpenAPI importer and the MCP client.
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
