//! The tools, which know nothing of tenants, approval or logs. They only keep mail in memory.

use std::{
    collections::BTreeMap,
    sync::{
        Mutex, MutexGuard, PoisonError,
        atomic::{AtomicU64, Ordering},
    },
};

use schemars::JsonSchema;
use serde::Serialize;
use standard_tool::{Rejection, tools};

#[derive(Clone, Serialize, JsonSchema)]
struct Message {
    id: u64,
    sender: String,
    to: String,
    text: String,
}

#[derive(Default)]
pub(crate) struct Outbox {
    messages: Mutex<BTreeMap<u64, Message>>,
    last_id: AtomicU64,
}

#[tools]
impl Outbox {
    /// Puts a message in the outbox, and gives its id.
    #[tool]
    fn send_message(&self, sender: String, #[schemars(email)] to: String, text: String) -> u64 {
        let id = self.last_id.fetch_add(1, Ordering::Relaxed) + 1;
        self.messages().insert(
            id,
            Message {
                id,
                sender,
                to,
                text,
            },
        );
        id
    }

    /// Lists the messages in the outbox.
    #[tool(meta(read_only))]
    fn list_messages(&self, sender: &str) -> Vec<Message> {
        let messages = self.messages();
        messages
            .values()
            .filter(|message| message.sender == sender)
            .cloned()
            .collect()
    }

    /// Deletes a message for good.
    #[tool(meta(destructive))]
    fn delete_message(&self, sender: &str, id: u64) -> Result<(), Rejection> {
        let mut messages = self.messages();
        if messages
            .get(&id)
            .is_none_or(|message| message.sender != sender)
        {
            return Err(Rejection::invalid_input("there is no such message").with_path(["id"]));
        }
        messages.remove(&id);
        Ok(())
    }

    fn messages(&self) -> MutexGuard<'_, BTreeMap<u64, Message>> {
        self.messages.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
