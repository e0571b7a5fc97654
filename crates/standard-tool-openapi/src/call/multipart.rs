//! A `multipart/form-data` body. reqwest's own is a stream, which it can't send again after a 307 redirect.

use std::iter::repeat_with;

pub(super) struct Multipart {
    boundary: String,
    bytes: Vec<u8>,
}

impl Default for Multipart {
    fn default() -> Self {
        Self {
            boundary: repeat_with(fastrand::alphanumeric).take(32).collect(),
            bytes: Vec::new(),
        }
    }
}

impl Multipart {
    pub(super) fn add(
        &mut self,
        name: &str,
        file_name: Option<&str>,
        content_type: Option<&str>,
        content: &[u8],
    ) {
        let mut head = format!(
            "--{}\r\nContent-Disposition: form-data; name=\"{}\"",
            self.boundary,
            escape(name)
        );
        head.extend(file_name.map(|file_name| format!("; filename=\"{}\"", escape(file_name))));
        head.extend(content_type.map(|content_type| format!("\r\nContent-Type: {content_type}")));
        for bytes in [head.as_bytes(), b"\r\n\r\n", content, b"\r\n"] {
            self.bytes.extend_from_slice(bytes);
        }
    }

    pub(super) fn finish(mut self) -> (String, Vec<u8>) {
        self.bytes
            .extend_from_slice(format!("--{}--\r\n", self.boundary).as_bytes());
        (
            format!("multipart/form-data; boundary={}", self.boundary),
            self.bytes,
        )
    }
}

/// As browsers do it, and the backslash too, which many parsers take to escape the closing quote.
fn escape(name: &str) -> String {
    name.replace('"', "%22")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
        .replace('\\', "%5C")
}
