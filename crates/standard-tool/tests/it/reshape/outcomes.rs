//! `output_limit` and `mask_errors`.

use std::error::Error as _;

use futures_executor::block_on;
use serde_json::{Value, json};
use standard_tool::{
    Attachment, Context, Definition, Error, ErrorKind, Issue, Json, Output, RawSchema,
    StandardTool, Tool,
};

fn giving(output: Output) -> Tool {
    Tool::from_definition(Definition::new("t", ""), |_, _| async { Ok(output) })
}

fn failing(fail: impl Fn() -> Error + Clone + Send + Sync + 'static) -> Tool {
    Tool::from_definition(Definition::new("t", ""), |_, _| async move { Err(fail()) })
}

fn run(tool: &Tool) -> Result<Output, Error> {
    block_on(tool.execute(json!({}).into(), Context::new()))
}

fn limited(output: Output, bytes: usize) -> Output {
    run(&giving(output).output_limit(bytes)).unwrap()
}

/// What is kept of a cut text, and how many bytes its note says are missing.
fn parts(text: &str) -> (&str, usize) {
    let (kept, note) = text.split_once("\n[The call succeeded").unwrap();
    let digits: String = note.chars().filter(char::is_ascii_digit).collect();
    (kept, digits.parse().unwrap())
}

#[test]
fn text_is_cut_at_a_character_and_says_what_is_missing() {
    let whole = "é\"日🦀".repeat(100);
    let value = Value::from(whole.as_str());
    for json in [Json::from_text(value.to_string()), value.into()] {
        for limit in 0..whole.len() {
            let cut = limited(Output::new(json.clone()), limit).into_value();
            let cut = cut.as_str().unwrap();
            let (kept, missing) = parts(cut);
            assert!(whole.starts_with(kept) && kept.len() + missing == whole.len());
            assert!(limit < 200 || (limit - 8..=limit).contains(&cut.len()));
            assert!(kept.len() + 4 > limit / 2);
        }
        assert_eq!(limited(Output::new(json), whole.len()).into_value(), whole);
    }
}

#[test]
fn a_second_limit_counts_what_the_first_left_out() {
    let tool = giving(json!("x".repeat(9000)).into());
    let cut = run(&tool.output_limit(2000).output_limit(500)).unwrap();
    let cut = cut.into_value();
    let (kept, missing) = parts(cut.as_str().unwrap());
    assert_eq!(kept.len() + missing, 9000);
}

#[test]
fn a_structured_value_is_checked_whole_and_then_promises_nothing() {
    let tool = |value: Value| {
        let schema = RawSchema::new(json!({"type": "array"})).unwrap();
        let definition = Definition::new("t", "").with_output_schema(schema);
        Tool::from_definition(definition, |_, _| async { Ok(value.into()) }).output_limit(300)
    };
    assert_eq!(tool(json!([])).output_json_schema().unwrap(), None);
    assert_eq!(run(&tool(json!([1]))).unwrap().into_value(), json!([1]));
    let cut = run(&tool(json!(vec![1; 1000]))).unwrap().into_value();
    assert!(cut.as_str().unwrap().starts_with("[1,1,1"));
    let error = run(&tool(json!({}))).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidOutput);
}

#[test]
fn a_text_and_the_value_beside_it_are_each_bounded() {
    let long_text = Output::new(json!({"id": 7})).with_text("x".repeat(1000));
    let cut = limited(long_text, 300);
    assert_eq!(cut.to_value(), json!({"id": 7}));
    assert!(cut.text().unwrap().len() <= 300);

    let long_value = Output::new(json!(vec![1; 1000])).with_text("Done.");
    let cut = limited(long_value, 300).into_value();
    assert_eq!(parts(cut.as_str().unwrap()), ("Done.", 2001));
}

#[test]
fn text_resources_count_and_other_media_pass() {
    let image = Attachment::image(vec![0; 5000], "image/png");
    let file = Attachment::text_resource("file:a", "x".repeat(1000)).with_mime_type("text/plain");
    let output = Output::new(Value::Null).with_metadata("trace", "t1");
    let only_image = limited(output.clone().with_media(image.clone()), 1);
    assert_eq!(
        (only_image.text(), only_image.to_value()),
        (None, Value::Null)
    );

    let output = output.with_media(file).with_media(image.clone());
    let cut = limited(output.with_media(Attachment::link("file:b")), 400);
    let [file, same_image] = cut.media() else {
        panic!("{cut:?}");
    };
    assert_eq!((file.mime_type(), same_image), (Some("text/plain"), &image));
    let (shown, note) = (file.text().unwrap().len(), cut.text().unwrap());
    assert!("file:a".len() + shown + note.len() <= 400);
    // The link that was dropped counts with the 12 bytes that frame it.
    assert_eq!(shown + parts(note).1, 1000 + "file:b".len() + 12);
    assert_eq!(cut.metadata().count(), 1);
}

#[test]
fn a_long_error_keeps_its_kind_its_two_ends_and_its_small_data() {
    let tool = failing(|| {
        let text = format!("Traceback {} and it may have run", "é".repeat(5000));
        Error::new(ErrorKind::Unavailable, &text).with_data(json!({"body": text, "status": 502}))
    });
    let error = run(&tool.output_limit(300)).unwrap_err();
    let text = error.to_string();
    assert!(text.len() <= 300 && text.contains("bytes are not shown"));
    assert!(text.starts_with("Traceback") && text.ends_with("it may have run"));
    assert_eq!(error.kind(), ErrorKind::Unavailable);
    assert_eq!(error.data(), Some(&json!({"status": 502})));
    assert!(error.source().unwrap().to_string().len() > 10_000);
}

#[test]
fn a_long_refusal_keeps_whole_issues() {
    let issue = |n: usize| Issue::new("is wrong").with_path([n]);
    let tool = failing(move || Error::invalid_input((0..500).map(issue)));
    let error = run(&tool.output_limit(200)).unwrap_err();
    assert!(error.to_string().len() <= 200);
    let (note, kept) = error.issues().split_last().unwrap();
    assert_eq!(kept[1], issue(1));
    assert_eq!(
        note.message(),
        format!("{} more are not shown", 500 - kept.len())
    );
}

#[test]
fn a_masked_error_leaves_its_words_to_the_source_chain() {
    let masked = |kind| {
        let fail = move || Error::new(kind, "password=1").with_data(json!("password=1"));
        run(&failing(fail).mask_errors()).unwrap_err()
    };
    for kind in [ErrorKind::Failed, ErrorKind::Internal] {
        let error = masked(kind);
        assert_eq!((error.kind(), error.data()), (kind, None));
        assert!(!error.to_string().contains("password"));
        assert_eq!(error.source().unwrap().to_string(), "password=1");
    }
    for kind in [ErrorKind::InvalidInput, ErrorKind::Denied] {
        assert_eq!(masked(kind).to_string(), "password=1");
    }
}
