use serde_json::json;
use standard_tool::{Attachment, Error, ErrorKind, Output};
use standard_tool_providers::Provider;

use crate::case;

#[test]
#[cfg_attr(
    not(feature = "preserve-order"),
    ignore = "the snapshot holds the written order"
)]
fn values_errors_and_media_in_each_shape() {
    let mut text = String::new();
    for name in Provider::all().map(|provider| provider.name()) {
        let media = Output::new(json!(null))
            .with_media(Attachment::image(*b"\x89PNG\r\n\x1a\n", "image/PNG"))
            .with_media(Attachment::audio(*b"wav", "audio/wav"))
            .with_media(
                Attachment::resource("file:///a.pdf", *b"%PDF-1.7")
                    .with_mime_type("application/pdf"),
            )
            .with_media(Attachment::link("file:///b").with_name("b"));
        let results = [
            Ok(json!({"a": 1}).into()),
            Ok(json!([1]).into()),
            Ok(Output::new(json!(1)).with_text("one")),
            Err(Error::new(ErrorKind::Failed, "no").with_source("for the operator")),
            Ok(media),
        ];
        let bound = case(name, json!({})).0;
        text += &format!("{name}\n");
        for result in results {
            text += &format!(
                "  {}\n",
                bound.results([bound.call(Some("1"), "t", json!({}).into()).finish(result)])[0]
            );
        }
    }
    insta::assert_snapshot!(text);
}
