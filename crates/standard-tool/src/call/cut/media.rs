//! The text within attachments.

use crate::{Attachment, AttachmentKind};

/// What a provider's line for a link or a resource adds, such as `Resource :`.
const FRAME: usize = 12;

/// A longer one is no type, but text in its place.
const LONGEST_MIME_TYPE: usize = 127;

/// Whether a key of an attachment's metadata is shown beside it, and is not only for the host.
fn is_shown(key: &str) -> bool {
    matches!(key, "title" | "description")
}

/// The content, if it reaches a model as text. Servers send text as bytes too.
fn text(attachment: &Attachment) -> Option<&str> {
    let is_text = |mime: &str| {
        let endings = ["json", "xml", "yaml", "javascript", "csv"];
        let essence = mime
            .split(';')
            .next()
            .unwrap_or(mime)
            .trim()
            .to_ascii_lowercase();
        essence.starts_with("text/") || endings.iter().any(|ending| essence.ends_with(ending))
    };
    let may_be_text =
        attachment.kind() == AttachmentKind::Resource && attachment.mime_type().is_none_or(is_text);
    let bytes = may_be_text.then(|| str::from_utf8(attachment.bytes()).ok());
    attachment.text().or(bytes.flatten())
}

/// How many bytes of an attachment reach a model as text.
pub(super) fn read_size(attachment: &Attachment) -> usize {
    let shown = attachment.metadata().filter(|(key, _)| is_shown(key));
    let words = shown.filter_map(|(_, value)| value.as_str());
    let mime_type = attachment
        .mime_type()
        .filter(|it| it.len() > LONGEST_MIME_TYPE);
    let parts = [
        attachment.uri(),
        attachment.name(),
        mime_type,
        text(attachment),
    ];
    match parts.into_iter().flatten().chain(words).map(str::len).sum() {
        0 if attachment.uri().is_none() => 0,
        size => size + FRAME,
    }
}

/// Keeps the attachments that fit, in order. A resource's text may fit in part.
pub(super) fn cut(media: &mut Vec<Attachment>, mut room: usize) {
    media.retain_mut(|attachment| {
        let size = read_size(attachment);
        if size <= room {
            room -= size;
            return true;
        }
        let whole = text(attachment).unwrap_or_default();
        let kept =
            whole[..whole.floor_char_boundary(whole.len().saturating_sub(size - room))].to_owned();
        if kept.is_empty() {
            return false;
        }
        room = 0;
        *attachment = attachment.clone().with_text(kept);
        true
    });
}
