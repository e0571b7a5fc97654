//! Sets, and the sessions that run their calls.

use send_wrapper::SendWrapper;
use standard_tool_bridge as bridge;
use wasm_bindgen::prelude::wasm_bindgen;

use crate::{Call, Outcome, Thrown, thrown};

#[wasm_bindgen]
#[derive(Debug, Default)]
pub struct ToolSet(pub(crate) bridge::Set);

#[wasm_bindgen]
impl ToolSet {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn push(&mut self, tool: &str) -> Thrown<()> {
        thrown(self.0.push(tool))
    }

    #[wasm_bindgen(js_name = pushFrom)]
    pub fn push_from(&mut self, other: &Self, name: &str) -> Thrown<()> {
        thrown(self.0.push_from(&other.0, name))
    }

    pub fn change(&self, change: &str) -> Thrown<Self> {
        thrown(self.0.change(change)).map(Self)
    }

    pub fn fit(&self, provider: &str, options: &str) -> Thrown<Self> {
        thrown(self.0.fit(provider, options)).map(Self)
    }

    pub fn definitions(&self, with_hidden: bool) -> String {
        self.0.definitions(with_hidden)
    }

    pub fn schema(&self, name: &str, is_output: bool, target: &str) -> Thrown<Option<String>> {
        thrown(self.0.schema(name, is_output, target))
    }

    pub fn search(&self, query: &str, limit: usize) -> String {
        self.0.search(query, limit)
    }

    pub fn check(&self, name: &str, arguments: &str) -> Thrown<Option<String>> {
        thrown(self.0.check(name, arguments))
    }
}

#[wasm_bindgen]
extern "C" {
    pub type Host;

    #[wasm_bindgen(method)]
    fn wake(this: &Host);

    #[wasm_bindgen(method)]
    fn compute(this: &Host, function: u32, context: u32) -> String;

    #[wasm_bindgen(method)]
    fn progress(this: &Host, report: &str);
}

/// The module has one thread.
struct Local(SendWrapper<Host>);

impl bridge::Host for Local {
    fn wake(&self) {
        self.0.wake();
    }

    fn compute(&self, function: u32, context: u32) -> String {
        self.0.compute(function, context)
    }

    fn progress(&self, report: &str) {
        self.0.progress(report);
    }
}

#[wasm_bindgen]
#[derive(Debug)]
pub struct Session(bridge::Session);

#[wasm_bindgen]
impl Session {
    #[wasm_bindgen(constructor)]
    pub fn new(host: Host) -> Self {
        Self(bridge::Session::new(Local(SendWrapper::new(host))))
    }

    pub fn start(
        &self,
        set: &ToolSet,
        name: &str,
        arguments: &str,
        id: Option<String>,
        can_ask: bool,
        is_approved: bool,
    ) -> String {
        self.0
            .start(&set.0, name, arguments, id.as_deref(), can_ask, is_approved)
    }

    #[wasm_bindgen(js_name = startCall)]
    pub fn start_call(&self, call: Call, can_ask: bool, is_approved: bool) -> String {
        self.0.start_call(call.0, can_ask, is_approved)
    }

    pub fn answer(&self) -> Option<Outcome> {
        self.0.answer().map(Outcome)
    }

    pub fn next(
        &self,
        id: u32,
        task: u32,
        arguments: Option<String>,
        context: Option<u32>,
    ) -> String {
        self.0.next(id, task, arguments.as_deref(), context)
    }

    pub fn reply(&self, id: u32, reply: String) -> String {
        self.0.reply(id, reply)
    }

    pub fn progress(&self, id: u32, done: f64, total: Option<f64>, message: Option<String>) {
        self.0.progress(id, done, total, message.as_deref());
    }

    pub fn poll(&self) -> String {
        self.0.poll()
    }

    pub fn close(&self) {
        self.0.close();
    }
}
