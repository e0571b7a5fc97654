//! Where each message from a server goes, on any transport.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    time::Duration,
};

use serde_json::value::RawValue;
use standard_tool::__private::Redactor;
use tokio::sync::{Notify, mpsc};
use tokio_util::task::AbortOnDropHandle;

use super::{
    ClientError,
    hub::Role,
    link::Link,
    mend::{self, Skeleton},
    replies::{without_secrets, without_whole_secrets},
};
use crate::rpc::{
    self, METHOD_NOT_FOUND, Message, Object, Raw, Reply, lock,
    protocol::{CHANGES, SUBSCRIPTION},
};

/// How long a reply that follows other text on its line waits for a clean one, since it may be only a logged copy.
const SALVAGE_DELAY: Duration = Duration::from_millis(200);

/// How many of a server's requests may wait for the client.
const MOST_QUESTIONS: usize = 64;

/// What a request hears while it waits.
pub(super) enum Event {
    Reply(Result<Reply, ClientError>),
    Progress(Object),
    Log(Object),
    /// A question of the server's has ended, with the reason if it could not be put to anyone.
    Asked(Option<String>),
}

pub(super) struct Pending {
    pub(super) events: mpsc::UnboundedSender<Event>,
    /// Whether a gateway's client waits for it.
    pub(super) has_caller: bool,
    pub(super) pins: Redactor,
}

pub(super) struct Routes {
    /// `None` once the connection has closed.
    pub(super) pending: Mutex<Option<HashMap<u64, Pending>>>,
    /// The server's requests that wait for the client, by their ids.
    questions: Mutex<HashMap<String, AbortOnDropHandle<()>>>,
    pub(super) acknowledged: Notify,
}

impl Routes {
    pub(super) fn new() -> Self {
        Self {
            pending: Mutex::new(Some(HashMap::new())),
            questions: Mutex::default(),
            acknowledged: Notify::new(),
        }
    }

    pub(super) fn is_pending(&self, id: u64) -> bool {
        lock(&self.pending)
            .as_ref()
            .is_some_and(|all| all.contains_key(&id))
    }

    pub(super) fn has_caller(&self) -> bool {
        lock(&self.pending)
            .iter()
            .flatten()
            .any(|(_, it)| it.has_caller)
    }

    pub(super) fn has_question(&self) -> bool {
        !lock(&self.questions).is_empty()
    }

    pub(super) fn remove(&self, id: u64) -> Option<Pending> {
        lock(&self.pending).as_mut()?.remove(&id)
    }

    pub(super) fn reply(&self, id: u64, reply: Result<Reply, ClientError>) {
        if let Some(pending) = self.remove(id) {
            _ = pending.events.send(Event::Reply(reply));
        }
    }

    /// Ends every request, in both directions.
    pub(super) fn close(&self) {
        lock(&self.pending).take();
        lock(&self.questions).clear();
    }

    fn send(&self, id: u64, event: Event) {
        if let Some(pending) = lock(&self.pending).as_ref().and_then(|all| all.get(&id)) {
            _ = pending.events.send(event);
        }
    }

    /// Ends the request that a message answers, if so much can be told of it.
    pub(super) fn fail(&self, message: &Skeleton, error: ClientError) -> bool {
        let id = serde_json::from_slice::<Message>(&message.finish())
            .ok()
            .and_then(|it| it.answers());
        id.inspect(|id| self.reply(*id, Err(error))).is_some()
    }
}

impl Link {
    /// Routes a message, and says whether it was one. `request` is the one in whose response it came, over HTTP.
    pub(super) fn receive(self: &Arc<Self>, bytes: &[u8], request: Option<u64>) -> bool {
        let text = mend::text(bytes);
        let mut message: Message = match serde_json::from_str(&text) {
            Ok(message) => message,
            Err(error) => {
                let failure = ClientError::unreadable(error.to_string());
                return (text.trim_start().starts_with('{')
                    && self.routes.fail(&Skeleton::of(bytes), failure))
                    || self.salvage(&text);
            }
        };
        let params = message.params.take().unwrap_or_default();
        match (message.answers(), message.method.take(), message.id.take()) {
            (Some(id), ..) => self.routes.reply(
                id,
                message.into_reply().ok_or_else(ClientError::empty_reply),
            ),
            (_, Some(method), Some(id)) => self.ask(id, method, params),
            (_, Some(method), None) => self.notified(&method, params, request),
            (None, None, _) => {}
        }
        true
    }

    /// Finds the reply that follows a log fragment which lacked its line break.
    fn salvage(self: &Arc<Self>, line: &str) -> bool {
        let read = |(start, _)| serde_json::from_str::<Message>(line.get(start..)?).ok();
        let message = line.match_indices('{').take(16).find_map(read);
        if let Some((id, reply)) = message.and_then(|it| it.answers().zip(it.into_reply())) {
            let link = self.clone();
            self.spawn(async move {
                tokio::time::sleep(SALVAGE_DELAY).await;
                link.routes.reply(id, Ok(reply));
            });
        }
        false
    }

    fn notified(&self, method: &str, mut params: Object, request: Option<u64>) {
        let audience = &self.hub.audience;
        match method {
            "notifications/progress" => {
                if let Some(id) = params.get("progressToken").and_then(rpc::own_id) {
                    self.routes.send(id, Event::Progress(params));
                }
            }
            "notifications/cancelled" => {
                let id = params
                    .get("requestId")
                    .map(RawValue::get)
                    .unwrap_or_default();
                self.end_question(id, None);
            }
            "notifications/subscriptions/acknowledged" => self.routes.acknowledged.notify_waiters(),
            _ if method == CHANGES[0].2 => self.hub.mark_stale(),
            _ if !audience.is_proxied() => {}
            "notifications/message" => {
                let params = without_secrets(&self.hub.secrets(), params);
                match request.or_else(|| self.request_in_flight()) {
                    Some(id) => self.routes.send(id, Event::Log(params)),
                    None => audience.notify(method, params),
                }
            }
            _ => {
                params.edit("_meta", |meta| drop(meta.take(SUBSCRIPTION)));
                // We merge no other capability, and so announce none.
                let is_merged = ["prompts", "resources", "elicitation"]
                    .contains(&method.split('/').nth(1).unwrap_or_default());
                if is_merged || audience.role == Role::Single {
                    audience.notify(method, params);
                }
            }
        }
    }

    /// Nothing says which request a log message is about. Where callers differ, it goes only to one that is alone.
    fn request_in_flight(&self) -> Option<u64> {
        let pending = lock(&self.routes.pending);
        let mut callers = pending
            .iter()
            .flatten()
            .filter(|(_, it)| it.has_caller)
            .map(|(id, _)| *id);
        match self.hub.audience.client() {
            Some(_) => callers.max(),
            None => callers.next().filter(|_| callers.next().is_none()),
        }
    }

    /// An older server's request. It goes to the gateway's only client, and so never to the wrong one.
    fn ask(self: &Arc<Self>, id: Raw, method: String, mut params: Object) {
        for (_, pending) in lock(&self.routes.pending).iter().flatten() {
            params = without_whole_secrets(&pending.pins, params);
        }
        // It stays locked until the task is in it, so that the task finds itself there.
        let mut questions = lock(&self.routes.questions);
        if questions.len() == MOST_QUESTIONS {
            return self.send_later(
                Reply::error(rpc::INTERNAL_ERROR, "too many requests wait for the client").to(&id),
            );
        }
        let (link, key) = (self.clone(), id.get().to_owned());
        let asking = tokio::spawn(async move {
            let audience = &link.hub.audience;
            let answer = match audience.client() {
                _ if method == "ping" => Ok(Reply::empty()),
                Some(client) => client.outlet.ask(&method, &params).await,
                None if audience.is_proxied() => Err("a server of a protocol before 2026-07-28 can't ask the clients of a gateway on HTTP, since nothing says whose call asks; serve over stdio".to_owned()),
                None => Err("there is no MCP client here to ask".to_owned()),
            };
            let refusal = answer
                .as_ref()
                .err()
                .map(|why| format!("the server's `{method:.100}` was not answered: {why}"));
            link.send_later(
                answer
                    .unwrap_or_else(|why| Reply::error(METHOD_NOT_FOUND, why))
                    .to(&id),
            );
            if method == "ping" {
                lock(&link.routes.questions).remove(id.get());
            } else {
                link.end_question(id.get(), refusal);
            }
        });
        questions.insert(key, AbortOnDropHandle::new(asking));
    }

    fn end_question(&self, id: &str, refusal: Option<String>) {
        if lock(&self.routes.questions).remove(id).is_some() {
            for (_, pending) in lock(&self.routes.pending).iter().flatten() {
                _ = pending.events.send(Event::Asked(refusal.clone()));
            }
        }
    }
}
