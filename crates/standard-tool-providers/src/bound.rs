use std::{collections::HashMap, fmt, sync::Arc};

use futures_util::{StreamExt, stream};
use serde_json::Value;
use standard_tool::{
    __private::{Prepared, unknown_tool},
    Context, Error, ErrorKind, InputLimit, Issue, Json,
};
use standard_tool_schema::digits;

use crate::{
    BindError, BindErrorKind, Call, Ending, Outcome, Provider, Report, ResponseError,
    apis::{Api, Meaning, Request, Turn},
    call::Ticket,
    codec::BoundTool,
    defer::Deferred,
    reply,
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
///         let is_risky = call.needs_approval();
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
    deferred: Deferred,
    /// In the order of their declarations.
    tools: Vec<BoundTool>,
    /// Each tool's position, by its own name and by the one that the model sees.
    by_own_name: HashMap<String, usize>,
    by_declared_name: HashMap<String, usize>,
    report: Report,
    concurrency: usize,
    media: bool,
}

impl Bound {
    pub(crate) fn new(
        provider: &Provider,
        mut declarations: Vec<Value>,
        tools: Vec<BoundTool>,
        report: Report,
        deferred: Deferred,
    ) -> Self {
        let api = provider.api;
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
            deferred,
            tools,
            by_own_name,
            by_declared_name,
            report,
            concurrency: provider.concurrency,
            media: provider.media,
        }))
    }

    pub(crate) fn api(&self) -> &'static Api {
        self.0.api
    }

    /// A tool's own name, by the one that the model sees.
    pub(crate) fn own_name(&self, declared: &str) -> Option<&str> {
        let position = self.0.by_declared_name.get(declared)?;
        Some(self.0.tools.get(*position)?.tool.name())
    }

    pub(crate) fn sent_names(&self) -> impl Iterator<Item = &str> {
        self.0.tools.iter().map(|bound| bound.name.as_str())
    }

    /// The name that the model sees for a tool.
    pub(crate) fn declared_name(&self, tool: &str) -> Result<&str, BindError> {
        let position = self.0.by_own_name.get(tool);
        match position.and_then(|position| self.0.tools.get(*position)) {
            Some(bound) => Ok(&bound.name),
            None => {
                let known = self.0.tools.iter().map(|bound| bound.tool.name());
                let message = unknown_tool(tool, known).to_string();
                Err(BindError::new(BindErrorKind::UnknownTool, message).about(tool))
            }
        }
    }

    /// Whether the model has to search for this tool.
    pub(crate) fn is_deferred(&self, tool: &str) -> bool {
        self.0.deferred.contains(tool)
    }

    /// The name of our search, if it was declared.
    pub(crate) fn search_name(&self) -> Option<&str> {
        self.0.deferred.search()
    }

    /// The array that goes in the request's list of tools. The same set always gives the same array.
    pub fn declarations(&self) -> &Value {
        &self.0.declarations
    }

    /// One tool's entry among the declarations, by the tool's own name.
    pub fn declaration(&self, tool: &str) -> Option<&Value> {
        if let Some(withheld) = self.0.deferred.withheld(tool) {
            return Some(withheld);
        }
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

    /// Parses a reply's body. Unlike `serde_json::from_str`, it lets a number that a `Value` would
    /// round reach the tool with all its digits: such a call's arguments are kept as JSON text.
    pub fn parse(&self, body: &str) -> Result<Value, ResponseError> {
        reply::parse(body).map_err(|error| ResponseError(format!("the reply is not JSON: {error}")))
    }

    /// Why the turn ended. A turn that failed without a call is an error.
    pub fn ending(&self, reply: &Value) -> Result<Ending, ResponseError> {
        let turn = reply::read(self.0.api, reply)?;
        Ok(Ending::of(self.with_searches(turn, reply)))
    }

    /// The calls in a whole reply, decoded but not yet run. If there is none,
    /// [`ending`](Self::ending) says whether the model has finished.
    ///
    /// An unknown tool or bad arguments spoil only their own [`Call`]. A call that the provider cut
    /// or disowned has an error in place of its arguments, and never runs.
    pub fn calls(&self, reply: &Value) -> Result<Vec<Call>, ResponseError> {
        calls_within(self, reply, NO_LIMIT)
    }

    /// One call that another SDK has assembled from a stream. `name` and `arguments` are as the
    /// model sent them. Whether the turn was cut or refused is then yours to check.
    /// OpenAI's `tool_search_call` has no name, and goes here as `search_tools`.
    pub fn call(&self, id: Option<&str>, name: &str, arguments: Json) -> Call {
        let mut ticket = Ticket::new(id, name);
        ticket.is_search_item = self.search_name() == Some(name);
        let request = Request {
            ticket,
            arguments,
            is_cut: false,
        };
        self.decode(request, None, NO_LIMIT)
    }

    /// The items that carry the results, to add to the conversation. The calls of one reply are put in call order.
    pub fn results(&self, outcomes: impl IntoIterator<Item = Outcome>) -> Vec<Value> {
        let mut outcomes: Vec<Outcome> = outcomes.into_iter().collect();
        outcomes.sort_by_key(|outcome| outcome.ticket.index);
        for outcome in &mut outcomes {
            self.0.deferred.load(outcome, |tool| self.declaration(tool));
        }
        if outcomes.is_empty() {
            Vec::new()
        } else {
            (self.0.api.results)(&outcomes)
        }
    }

    /// Runs a reply's calls, [32 at a time](Provider::concurrency), and gives their
    /// [results](Self::results), or nothing if there is no call.
    pub async fn answer(
        &self,
        reply: &Value,
        context: Context,
    ) -> Result<Vec<Value>, ResponseError> {
        let mut runs = Vec::new();
        let limit = context.get().copied().unwrap_or(InputLimit::DEFAULT);
        for call in calls_within(self, reply, limit)? {
            runs.push(call.run(context.clone()));
        }
        let outcomes = stream::iter(runs).buffer_unordered(self.0.concurrency);
        Ok(self.results(outcomes.collect::<Vec<_>>().await))
    }

    /// The model's own turn, as the items to add to the conversation before the results.
    ///
    /// Reasoning and thought signatures are kept as they came, since providers refuse a call that
    /// returns without them. What a provider would refuse in a history is not: an empty message and
    /// reasoning that led to nothing are left out, and arguments that were cut become `{}`.
    pub fn replay(&self, reply: &Value) -> Result<Vec<Value>, ResponseError> {
        let mut items = exact_replay(self, reply)?;
        items.iter_mut().for_each(digits::quote);
        Ok(items)
    }

    /// A search is a call only if it is ours. Any other is for the user to answer.
    fn with_searches(&self, mut turn: Turn, reply: &Value) -> Turn {
        if let (Some(loading), Some(name)) = (self.0.api.loading, self.search_name()) {
            turn.calls.extend((loading.searches)(reply, name));
        }
        turn
    }

    /// `objection` is why no call of the turn may run.
    fn decode(&self, request: Request, objection: Option<&str>, limit: InputLimit) -> Call {
        let mut ticket = request.ticket;
        ticket.takes_media &= self.0.media;
        let bar = match objection {
            Some(objection) => Some(Error::new(
                ErrorKind::Denied,
                format!("the call was not run: {objection}"),
            )),
            None => request.is_cut.then(|| {
                Error::invalid_input([Issue::new(
                    "the reply was cut short within this call, so it was not run; send it again",
                )])
            }),
        };
        let position = self.0.by_declared_name.get(&ticket.name);
        let prepared = match position.and_then(|position| self.0.tools.get(*position)) {
            Some(bound) => Ok(Prepared::from_provider(
                &bound.tool,
                request.arguments,
                &bound.codec,
                limit,
            )),
            None => Err(unknown_tool(
                &ticket.name,
                self.0.tools.iter().map(|tool| tool.name.as_str()),
            )),
        };
        Call::new(ticket, prepared, bar)
    }
}

/// Without a context, only a tool's own limit is known. The context's is applied when the call is run.
const NO_LIMIT: InputLimit = InputLimit::new(usize::MAX);

/// [`Bound::calls`], with a limit on the arguments of the tools that have none.
fn calls_within(
    bound: &Bound,
    reply: &Value,
    limit: InputLimit,
) -> Result<Vec<Call>, ResponseError> {
    let turn = reply::read_turn(bound.0.api, reply)?;
    let turn = bound.with_searches(turn, reply);
    let objection = turn.stop.objection();
    let mut calls = Vec::new();
    for (index, mut request) in turn.calls.into_iter().enumerate() {
        request.ticket.index = index;
        calls.push(bound.decode(request, objection.as_deref(), limit));
    }
    Ok(calls)
}

/// [`Bound::replay`], with stand-ins.
pub fn exact_replay(bound: &Bound, reply: &Value) -> Result<Vec<Value>, ResponseError> {
    let turn = reply::read_turn(bound.0.api, reply)?;
    if turn.stop.meaning == Meaning::Pending && turn.calls.is_empty() {
        return Ok(Vec::new());
    }
    Ok((bound.0.api.replay)(reply, &turn.stop))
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
