//! `standard-tool-bridge` for JavaScript, method for method. `scripts/build-wasm`
//! builds it, and `js/wasm/glue.d.ts` has its types.
//!
//! A failure is thrown as a string of JSON. So anything else that is thrown is a trap.

#![allow(missing_docs, reason = "each item is documented in the bridge")]

pub mod set;

use standard_tool_bridge as bridge;
use wasm_bindgen::prelude::wasm_bindgen;

type Thrown<T> = Result<T, String>;

fn thrown<T>(result: Result<T, bridge::Failure>) -> Thrown<T> {
    result.map_err(|failure| failure.to_json())
}

/// Makes room for the rewritten schemas in one step. The allocator would grow the memory 64 KiB at a time, and each
/// step costs the JavaScript engine a new `ArrayBuffer`.
fn reserve_for(tools: &str) {
    let mut room = Vec::<u8>::new();
    _ = room.try_reserve_exact(tools.len().min(4 << 20) * 16);
    std::hint::black_box(room);
}

#[wasm_bindgen]
#[derive(Debug)]
pub struct Bound(bridge::Bound);

#[wasm_bindgen]
impl Bound {
    #[wasm_bindgen(constructor)]
    pub fn new(provider: &str, options: &str, tools: &str) -> Thrown<Self> {
        reserve_for(tools);
        thrown(bridge::Bound::new(provider, options, tools)).map(Self)
    }

    #[wasm_bindgen(js_name = ofSet)]
    pub fn of_set(provider: &str, options: &str, set: &set::ToolSet) -> Thrown<Self> {
        thrown(bridge::Bound::of_set(provider, options, &set.0)).map(Self)
    }

    pub fn declarations(&self) -> String {
        self.0.declarations()
    }

    pub fn declaration(&self, tool: &str) -> Option<String> {
        self.0.declaration(tool)
    }

    pub fn report(&self) -> String {
        self.0.report()
    }

    pub fn ending(&self, response: &str) -> Thrown<String> {
        thrown(self.0.ending(response))
    }

    /// It takes UTF-8, since the glue copies a string one character at a time.
    pub fn calls(&self, response: &[u8]) -> Thrown<Vec<Call>> {
        let response = str::from_utf8(response).unwrap_or_default();
        let calls = thrown(self.0.calls(response))?;
        Ok(calls.into_iter().map(Call).collect())
    }

    pub fn call(&self, id: Option<String>, name: &str, arguments: &str) -> Call {
        Call(self.0.call(id.as_deref(), name, arguments))
    }

    pub fn results(&self, outcomes: Vec<Outcome>) -> String {
        self.0
            .results(outcomes.into_iter().map(|outcome| outcome.0))
    }

    pub fn replay(&self, response: &str) -> Thrown<String> {
        thrown(self.0.replay(response))
    }

    #[wasm_bindgen(js_name = toolChoice)]
    pub fn tool_choice(&self, choice: &str) -> Thrown<String> {
        thrown(self.0.tool_choice(choice))
    }

    pub fn stream(&self, size_limit: Option<usize>) -> Stream {
        Stream(self.0.stream(size_limit))
    }
}

#[wasm_bindgen]
#[derive(Debug)]
pub struct Call(bridge::Call);

#[wasm_bindgen]
impl Call {
    pub fn id(&self) -> Option<String> {
        self.0.id().map(str::to_owned)
    }

    pub fn tool(&self) -> String {
        self.0.tool().to_owned()
    }

    #[wasm_bindgen(js_name = isKnown)]
    pub fn is_known(&self) -> bool {
        self.0.is_known()
    }

    #[wasm_bindgen(js_name = argumentsText)]
    pub fn arguments(&self) -> Thrown<String> {
        thrown(self.0.arguments()).map(String::from)
    }

    pub fn disputed(&self) -> Option<String> {
        self.0.disputed()
    }

    pub fn explain(&self, error: &str) -> String {
        self.0.explain(error).to_json()
    }

    #[wasm_bindgen(js_name = withArguments)]
    pub fn with_arguments(self, arguments: &str) -> Self {
        Self(self.0.with_arguments(arguments))
    }

    pub fn succeed(self, value: &str, extras: &str) -> Outcome {
        Outcome(self.0.succeed(value, extras))
    }

    pub fn fail(self, error: &str) -> Outcome {
        Outcome(self.0.fail(error))
    }

    pub fn deny(self, reason: &str) -> Outcome {
        Outcome(self.0.deny(reason))
    }

    pub fn reject(self) -> Outcome {
        Outcome(self.0.reject())
    }
}

#[wasm_bindgen]
#[derive(Debug)]
pub struct Outcome(bridge::Outcome);

#[wasm_bindgen]
#[derive(Debug)]
pub struct Stream(bridge::Stream);

#[wasm_bindgen]
impl Stream {
    pub fn feed(&mut self, bytes: &[u8]) -> Thrown<String> {
        thrown(self.0.feed(bytes))
    }

    pub fn push(&mut self, event: &str) -> Thrown<String> {
        thrown(self.0.push(event))
    }

    pub fn finish(self) -> Thrown<String> {
        thrown(self.0.finish())
    }
}

#[wasm_bindgen]
#[derive(Debug)]
pub struct Fitted(bridge::Fitted);

#[wasm_bindgen]
impl Fitted {
    #[wasm_bindgen(constructor)]
    pub fn new(provider: &str, options: &str, tools: &str) -> Thrown<Self> {
        reserve_for(tools);
        thrown(bridge::Fitted::new(provider, options, tools)).map(Self)
    }

    pub fn definitions(&self) -> String {
        self.0.definitions()
    }

    #[wasm_bindgen(js_name = inputSchema)]
    pub fn input_schema(&self, name: &str, target: &str) -> Thrown<String> {
        thrown(self.0.input_schema(name, target))
    }

    pub fn call(&self, name: &str, arguments: &str) -> Thrown<Call> {
        thrown(self.0.call(name, arguments)).map(Call)
    }
}

#[wasm_bindgen]
#[derive(Debug)]
pub struct StructuredOutput(bridge::StructuredOutput);

#[wasm_bindgen]
impl StructuredOutput {
    #[wasm_bindgen(constructor)]
    pub fn new(provider: &str, options: &str, schema: &str) -> Thrown<Self> {
        thrown(bridge::StructuredOutput::new(provider, options, schema)).map(Self)
    }

    pub fn apply(&self, request: &str) -> Thrown<String> {
        thrown(self.0.apply(request))
    }

    pub fn report(&self) -> String {
        self.0.report()
    }

    pub fn parse(&self, response: &str) -> Thrown<String> {
        thrown(self.0.parse(response))
    }

    pub fn explain(&self, response: &str, error: &str) -> String {
        self.0.explain(response, error).to_json()
    }
}

#[wasm_bindgen]
#[derive(Debug)]
pub struct Schema(bridge::Schema);

#[wasm_bindgen]
impl Schema {
    #[wasm_bindgen(constructor)]
    pub fn new(schema: &str) -> Thrown<Self> {
        thrown(bridge::Schema::new(schema)).map(Self)
    }

    pub fn check(&self, value: &str) -> Thrown<()> {
        thrown(self.0.check(value))
    }
}
