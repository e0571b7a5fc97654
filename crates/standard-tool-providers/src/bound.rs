use std::{collections::HashMap, fmt, sync::Arc};

use futures_util::future::join_all;
use serde_json::Value;
use standard_tool::{__private::unknown_tool, Context, Error, Issue, Json};

use crate::{
    Call, Outcome, Report, ResponseError,
    apis::{Api, Request, Turn},
    bound_tool::BoundTool,
};

/// A set of tools, fitted to one provider. Clones are cheap.
///
/// [`answer`](Self::answer) does a whole turn. To approve calls, or to run them one at a time, take the steps yourself:
///
/// ```
/// use standard_tool::{BoxError, Context, serde_json::Value};
/// use standard_tool_providers::Bound;
///
/// async fn careful(bound: &Bound, reply: &Value) -> Result<Vec<Value>, BoxError> {
///     let mut outcomes = Vec::new();
///     for call in bound.calls(reply)? {
///         let is_risky = call.definition().is_some_and(|tool| tool.meta().destructive() == Some(true));
///         outcomes.push(if is_risky { call.deny("ask the user first") } else { call.run(Context::new()).await });
///     }
///     Ok(bound.results(outcomes))
/// }
/// ```
#[derive(Clone)]
pub struct Bound(Arc<Inner>);

struct Inner {
    api: &'static Api,
    declarations: Value,
    /// In the order of their declarations.
    tools: Vec<Arc<BoundTool>>,
    /// Each tool's position, by its own name and by the one that the model sees.
    by_own_name: HashMap<String, usize>,
    by_declared_name: HashMap<String, usize>,
    report: Report,
}

impl Bound {
    pub(crate) fn new(
        api: &'static Api,
        mut declarations: Vec<Value>,
        tools: Vec<BoundTool>,
        report: Report,
    ) -> Self {
        if let (Some(key), false) = (api.group, declarations.is_empty()) {
            declarations = vec![Value::from_iter([(key, declarations)])];
        }
        let mut by_own_name = HashMap::new();
        let mut by_declared_name = HashMap::new();
        for (position, bound) in tools.iter().enumerate() {
            by_own_name.insert(bound.tool.name().to_owned(), position);
            by_declared_name.insert(bound.name.clone(), position);
        }
        Self(Arc::new(Inner {
            api,
            declarations: declarations.into(),
            tools: tools.into_iter().map(Arc::new).collect(),
            by_own_name,
            by_declared_name,
            report,
        }))
    }

    /// The array that goes in the request's list of tools. The same set always gives the same array.
    pub fn declarations(&self) -> &Value {
        &self.0.declarations
    }

    /// One tool's entry among the declarations, by the tool's own name.
    pub fn declaration(&self, tool: &str) -> Option<&Value> {
        let entries = self
            .0
            .api
            .group
            .map_or(&self.0.declarations, |key| &self.0.declarations[0][key]);
        entries.get(*self.0.by_own_name.get(tool)?)
    }

    /// Every change and loss, by tool and path.
    pub fn report(&self) -> &Report {
        &self.0.report
    }

    /// The calls in a whole response, decoded and validated but not yet run. None means that the model has finished.
    ///
    /// An unknown tool or bad arguments spoil only their own [`Call`].
    pub fn calls(&self, response: &Value) -> Result<Vec<Call>, ResponseError> {
        Ok(self
            .read(response)?
            .calls
            .into_iter()
            .enumerate()
            .map(|(index, call)| self.decode(index, call))
            .collect())
    }

    /// One call that another SDK has assembled from a stream. `name` and `arguments` are as the model sent them.
    pub fn call(&self, id: Option<&str>, name: &str, arguments: Json) -> Call {
        self.decode(
            0,
            Request {
                id: id.map(str::to_owned),
                name: name.to_owned(),
                arguments,
                is_cut: false,
            },
        )
    }

    /// The items that carry the results, to add to the conversation. The calls of one response are put in call order.
    pub fn results(&self, outcomes: impl IntoIterator<Item = Outcome>) -> Vec<Value> {
        let mut outcomes: Vec<Outcome> = outcomes.into_iter().collect();
        outcomes.sort_by_key(|outcome| outcome.index);
        if outcomes.is_empty() {
            Vec::new()
        } else {
            (self.0.api.results)(&outcomes)
        }
    }

    /// Runs a response's calls concurrently and gives their [results](Self::results), or nothing if there is no call.
    pub async fn answer(
        &self,
        response: &Value,
        context: Context,
    ) -> Result<Vec<Value>, ResponseError> {
        let calls = self.calls(response)?;
        Ok(self.results(join_all(calls.into_iter().map(|call| call.run(context.clone()))).await))
    }

    /// The model's own turn, as the items to add to the conversation before the results. Reasoning items and thought
    /// signatures are kept as they came, since providers refuse a call that returns without them.
    pub fn replay(&self, response: &Value) -> Result<Vec<Value>, ResponseError> {
        Ok(self.read(response)?.replay)
    }

    fn read(&self, response: &Value) -> Result<Turn, ResponseError> {
        let name = self.0.api.name;
        let error = response.get("error").filter(|error| !error.is_null());
        if let Some(error) = error {
            let message = error.get("message").unwrap_or(error);
            let message = message
                .as_str()
                .map_or_else(|| message.to_string(), str::to_owned);
            return Err(ResponseError(format!(
                "{name} reported an error: {message:.500}"
            )));
        }
        (self.0.api.read)(response)
            .map_err(|problem| ResponseError(format!("not a usable {name} response: {problem}")))
    }

    fn decode(&self, index: usize, request: Request) -> Call {
        let position = self.0.by_declared_name.get(&request.name);
        let tool = position.and_then(|position| self.0.tools.get(*position));
        let arguments = match tool {
            None => Err(unknown_tool(
                &request.name,
                self.0.tools.iter().map(|tool| tool.name.as_str()),
            )),
            Some(_) if request.is_cut => Err(Error::invalid_input([Issue::new(
                "the response ran out of tokens within this call, so send it again",
            )])),
            Some(tool) => tool.decode(request.arguments),
        };
        Call {
            index,
            id: request.id,
            name: request.name,
            tool: tool.cloned(),
            arguments,
        }
    }
}

impl fmt::Debug for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tools = self.0.tools.len();
        f.debug_struct("Bound")
            .field("provider", &self.0.api.name)
            .field("tools", &tools)
            .finish_non_exhaustive()
    }
}
