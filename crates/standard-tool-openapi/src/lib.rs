//! The operations of an OpenAPI 3 or Swagger 2.0 document, as tools.
//!
//! ```
//! use standard_tool_openapi::OpenApi;
//!
//! let document = "
//! openapi: 3.1.0
//! paths:
//!   /accounts/{account}/orders/{id}:
//!     get:
//!       operationId: get_order
//!       summary: Look up one order
//!       parameters:
//!         - {name: account, in: path, schema: {type: string}}
//!         - {name: id, in: path, schema: {type: integer}}
//! ";
//! let import = OpenApi::from_text(document)?
//!     .base_url("http://127.0.0.1:8080/v1")
//!     .header("Authorization", "Bearer 0123456789")
//!     .pin("account", "acme")
//!     .import()?;
//! assert!(import.skipped().is_empty());
//!
//! let schema = import.tools().find("get_order")?.input_json_schema()?.unwrap_or_default();
//! assert_eq!(schema["properties"], serde_json::json!({"id": {"type": "integer"}}));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Importing reads nothing but the document and its files. Calling a tool needs a Tokio runtime.

mod arguments;
mod body;
mod builder;
mod call;
mod document;
mod error;
mod files;
mod import;
mod limits;
mod location;
mod media_type;
mod names;
mod operation;
mod parameter;
mod parse;
mod paths;
mod reference;
mod reserved;
mod responses;
mod schema;
mod server;
mod settings;
mod source;
mod swagger;

pub use builder::OpenApi;
pub use error::ImportError;
pub use import::Import;
