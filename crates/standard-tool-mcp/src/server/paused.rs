//! Calls that wait for the answer of a client of 2026-07-28, which comes in another request.
//!
//! The call stays here, under a random key that the client gets as the `requestState`. So nothing
//! runs twice, and an approval can't be forged, moved to another call, kept, or used again.

use std::{
    collections::HashMap,
    hash::{BuildHasher, RandomState},
    sync::{Arc, Mutex},
    time::Duration,
};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use standard_tool::BoxFuture;
use standard_tool_schema::digits;
use tokio::sync::oneshot;
use tokio_util::task::AbortOnDropHandle;

use crate::rpc::{INTERNAL_ERROR, INVALID_PARAMS, Object, Reply, lock, relay::Caller};

const PREFIX: &str = "standard-tool.";
const LIFETIME: Duration = Duration::from_secs(600);

pub(super) struct Running {
    pub(super) caller: Arc<Caller>,
    pub(super) reply: BoxFuture<'static, Reply>,
}

struct Waiting {
    running: Running,
    responses: oneshot::Sender<Object>,
    seal: u64,
    _expiry: AbortOnDropHandle<()>,
}

#[derive(Default)]
pub(super) struct Paused {
    /// Each holds one of the server's slots for calls, which bounds their number.
    calls: Arc<Mutex<HashMap<String, Waiting>>>,
    /// Its keys are secret, so a client can't look for two calls with one seal.
    hasher: RandomState,
}

/// Any other state is that of a server behind the gateway.
pub(super) fn is_ours(state: &str) -> bool {
    state.starts_with(PREFIX)
}

impl Paused {
    /// Equal for the same call by the same caller, however its arguments are spaced or ordered.
    pub(super) fn seal(&self, credentials: &[u8], tool: &str, arguments: &str) -> u64 {
        self.hasher
            .hash_one((credentials, tool, digits::read(arguments).ok()))
    }

    /// Runs a call until it ends, or has questions.
    pub(super) async fn drive(&self, mut running: Running, seal: impl FnOnce() -> u64) -> Reply {
        let questions = tokio::select! {
            biased;
            reply = &mut running.reply => return reply,
            questions = running.caller.next_questions() => questions,
        };
        let mut key = [0; 32];
        if let Err(error) = getrandom::fill(&mut key) {
            return Reply::error(INTERNAL_ERROR, error);
        }
        let state = PREFIX.to_owned() + &BASE64_URL_SAFE_NO_PAD.encode(key);
        let result = Object::default()
            .with("resultType", "input_required")
            .with("inputRequests", &questions.requests)
            .with("requestState", &state);
        let (calls, key) = (Arc::downgrade(&self.calls), state.clone());
        let expiry = tokio::spawn(async move {
            tokio::time::sleep(LIFETIME).await;
            let _expired = calls.upgrade().and_then(|calls| lock(&calls).remove(&key));
        });
        let waiting = Waiting {
            running,
            responses: questions.responses,
            seal: seal(),
            _expiry: AbortOnDropHandle::new(expiry),
        };
        lock(&self.calls).insert(state, waiting);
        Reply::result(&result)
    }

    /// Hands a waiting call its answers.
    pub(super) fn resume(
        &self,
        state: &str,
        seal: u64,
        params: &Object,
        caller: &Caller,
    ) -> Result<Running, Reply> {
        let mut calls = lock(&self.calls);
        let is_same_call = calls.get(state).is_some_and(|waiting| waiting.seal == seal);
        let Some(waiting) = is_same_call.then(|| calls.remove(state)).flatten() else {
            let message = "this `requestState` is used, expired or for another call, so nothing ran for this request; call again without it";
            return Err(Reply::error(INVALID_PARAMS, message));
        };
        waiting.running.caller.continue_as(caller);
        _ = waiting.responses.send(params.object("inputResponses"));
        Ok(waiting.running)
    }

    /// Drops the calls, for a server that stops and won't wait for people.
    pub(super) fn clear(&self) {
        let _dropped = std::mem::take(&mut *lock(&self.calls));
    }
}
