//! A piece of media, under the type that its bytes have. A provider that refuses one refuses every
//! later request of the conversation too, so a label is not taken on trust.

use base64::{Engine, prelude::BASE64_STANDARD};
use standard_tool::Attachment;

pub(super) const IMAGES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];
pub(super) const PDF: &str = "application/pdf";

/// Other spellings in common use, each with the one that we go by.
const ALIASES: [(&str, &str); 12] = [
    ("audio/x-wav", "audio/wav"),
    ("audio/wave", "audio/wav"),
    ("audio/vnd.wave", "audio/wav"),
    ("audio/mp3", "audio/mpeg"),
    ("audio/m4a", "audio/mp4"),
    ("audio/x-m4a", "audio/mp4"),
    ("audio/x-aiff", "audio/aiff"),
    ("audio/x-flac", "audio/flac"),
    ("audio/x-aac", "audio/aac"),
    ("video/mov", "video/quicktime"),
    ("video/x-msvideo", "video/avi"),
    ("video/x-ms-wmv", "video/wmv"),
];

/// Why a piece of media is left out. It follows "image/png of 12 bytes,".
pub(super) type Unfit = &'static str;

pub(super) const NOT_CARRIED: Unfit = "which this API can't carry";
pub(super) const TOO_LARGE: Unfit = "which is larger than this API takes";

pub(super) struct Blob<'a> {
    /// In lower case, without parameters.
    pub(super) mime_type: String,
    pub(super) name: &'a str,
    pub(super) bytes: &'a [u8],
}

impl<'a> Blob<'a> {
    pub(super) fn of(item: &'a Attachment) -> Self {
        let label = item.mime_type().unwrap_or("application/octet-stream");
        let label = label.split(';').next().unwrap_or_default();
        let label = label.trim().to_ascii_lowercase();
        let alias = ALIASES.iter().find(|(alias, _)| *alias == label);
        let mut blob = Self {
            mime_type: alias.map_or(label, |(_, usual)| (*usual).to_owned()),
            name: item.name().unwrap_or("result.pdf"),
            bytes: item.bytes(),
        };
        // Audio and video share their containers, so there the bytes tell less than the label.
        if (blob.mime_type.starts_with("image/") || blob.mime_type == PDF)
            && let Some(found) = blob.image_or_pdf()
        {
            found.clone_into(&mut blob.mime_type);
        }
        blob
    }

    fn image_or_pdf(&self) -> Option<&'static str> {
        let found = infer::get(self.bytes)?.mime_type();
        (found.starts_with("image/") || found == PDF).then_some(found)
    }

    /// Refuses what no provider could open.
    pub(super) fn check(&self) -> Result<(), Unfit> {
        if self.bytes.is_empty() {
            Err("which is empty")
        } else if (self.is_any(&IMAGES) || self.mime_type == PDF) && self.image_or_pdf().is_none() {
            Err("whose content is not of that type")
        } else {
            Ok(())
        }
    }

    pub(super) fn base64(&self) -> String {
        BASE64_STANDARD.encode(self.bytes)
    }

    pub(super) fn base64_length(&self) -> usize {
        self.bytes.len().div_ceil(3) * 4
    }

    /// In pixels, or 0 if it is no image that can be measured.
    pub(super) fn longest_side(&self) -> usize {
        imagesize::blob_size(self.bytes).map_or(0, |size| size.width.max(size.height))
    }

    pub(super) fn url(&self) -> String {
        format!("data:{};base64,{}", self.mime_type, self.base64())
    }

    pub(super) fn is_any(&self, types: &[&str]) -> bool {
        types.contains(&self.mime_type.as_str())
    }
}
