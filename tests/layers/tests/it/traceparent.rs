use opentelemetry::trace::{SpanId, TraceId};
use serde_json::{Value, json};
use standard_tool::{Context, tool_set};
use standard_tool_mcp::Client;

use crate::support::{
    attribute, exported, request, serve, shout_tool, spans_of, start_exporting, text_of, traced,
};

const PARENT: u64 = 0xf0_67aa_0ba9_02b7;

fn traceparent(trace: u128) -> String {
    format!("00-{trace:032x}-{PARENT:016x}-01")
}

async fn upstream() -> String {
    start_exporting();
    serve(tool_set![shout_tool()].unwrap()).await
}

#[tokio::test]
async fn a_requests_traceparent_is_the_parent_and_goes_on_to_an_upstream() {
    let client = Client::url(upstream().await).connect().await.unwrap();
    let gateway = serve(client.tools()).await;
    let meta = json!({"traceparent": traceparent(1), "tracestate": "a=1,b=2"});
    let sent = request(&gateway, json!("r1"), meta).header("traceparent", traceparent(2));
    assert_eq!(text_of(sent).await, "HI");

    let [far, near] = &spans_of(TraceId::from(1), "execute_tool")[..] else {
        panic!("{:#?}", exported());
    };
    assert_eq!(near.parent_span_id, SpanId::from(PARENT));
    assert_eq!(
        attribute(near, "gen_ai.tool.call.id").as_deref(),
        Some("r1")
    );
    assert_eq!(far.parent_span_id, near.span_context.span_id());
    assert_eq!(far.span_context.trace_state().header(), "a=1,b=2");
    assert!(spans_of(TraceId::from(1), "tool_call").is_empty());
}

#[tokio::test]
async fn a_trace_that_begins_here_reaches_the_server() {
    let client = Client::url(upstream().await).connect().await.unwrap();
    let tools = client.tools();
    let spans = traced(tools.execute("shout", json!({"word": "hi"}).into(), Context::new())).await;
    assert_eq!(spans.len(), 2);
    assert_eq!(spans[0].parent_span_id, spans[1].span_context.span_id());
}

#[tokio::test]
async fn the_header_serves_where_meta_has_none() {
    let sent =
        request(&upstream().await, json!(1), json!({})).header("traceparent", traceparent(3));
    assert_eq!(text_of(sent).await, "HI");
    let spans = spans_of(TraceId::from(3), "execute_tool");
    assert_eq!(spans[0].parent_span_id, SpanId::from(PARENT));
}

#[tokio::test]
async fn a_malformed_traceparent_starts_a_new_trace_and_the_call_runs() {
    let url = upstream().await;
    let good = traceparent(0xab);
    let cases: [(Value, bool); 11] = [
        (json!(good.to_uppercase()), false),
        (json!(good.replacen("00", "ff", 1)), false),
        (json!(good.replacen("-0", "-+", 1)), false),
        (json!(format!("{good}-more")), false),
        (json!(good[..54]), false),
        (json!(traceparent(0)), false),
        (json!(format!("00-{:032x}-{:016x}-01", 0xab, 0)), false),
        (json!("é"), false),
        (json!(7), false),
        (json!(format!("01{}-more", &good[2..])), true),
        (json!(good), true),
    ];
    for (index, (traceparent, is_followed)) in cases.into_iter().enumerate() {
        let id = format!("malformed-{index}");
        let meta = json!({"traceparent": traceparent, "tracestate": "a=\n"});
        assert_eq!(text_of(request(&url, json!(id), meta)).await, "HI");
        let mut spans = exported().into_iter();
        let span = spans.find(|span| attribute(span, "gen_ai.tool.call.id").as_ref() == Some(&id));
        let span = span.unwrap().span_context;
        assert_eq!(
            span.trace_id() == TraceId::from(0xab),
            is_followed,
            "{traceparent}"
        );
        assert_eq!(span.trace_state().header(), "");
    }
}
