//! Requests for approval and reports of progress, which go to the page while its call waits.

use std::{
    collections::HashMap,
    convert::Infallible,
    hash::{BuildHasher, RandomState},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use futures_util::{Stream, StreamExt, stream};
use serde_json::json;
use standard_tool::Context;
use tokio::sync::{mpsc, oneshot};

/// The questions that wait for an answer, by id.
#[derive(Default)]
pub(super) struct Questions(Mutex<HashMap<String, oneshot::Sender<bool>>>);

impl Questions {
    /// Runs a call, as lines of JSON: `{"question": {id, tool, arguments}}` for each request, `{"progress": {done, total, message}}` for each report, and then the call's own.
    pub(super) fn during<F, Fut>(
        self: &Arc<Self>,
        context: Context,
        call: F,
    ) -> impl Stream<Item = Result<String, Infallible>> + use<F, Fut>
    where
        F: FnOnce(Context) -> Fut,
        Fut: Future<Output = String> + Send + 'static,
    {
        let (questions, (lines, asked)) = (Arc::clone(self), mpsc::channel(64));
        let reports = lines.clone();
        // A page that reads slowly misses some.
        let context = context.on_progress(move |report| {
            let progress = json!({"done": report.done(), "total": report.total(), "message": report.message()});
            _ = reports.try_send(json!({"progress": progress}).to_string());
        });
        let context = context.on_approval(move |request| async move {
            let (id, answer) = questions.open();
            let question =
                json!({"id": id, "tool": request.tool(), "arguments": request.arguments()});
            lines
                .send(json!({"question": question}).to_string())
                .await
                .is_ok()
                && answer.await == Ok(true)
        });
        // The outcome ends the stream, even if the handler has kept its context.
        let running = Some((Box::pin(call(context)), asked));
        let lines = stream::unfold(running, |running| async {
            let (mut call, mut asked) = running?;
            tokio::select! {
                outcome = &mut call => Some((outcome, None)),
                Some(question) = asked.recv() => Some((question, Some((call, asked)))),
            }
        });
        lines.map(|line| Ok(line + "\n"))
    }

    /// False if no such question waits.
    pub(super) fn answer(&self, id: &str, is_approved: bool) -> bool {
        let question = self.waiting().remove(id);
        question.is_some_and(|question| question.send(is_approved).is_ok())
    }

    fn open(&self) -> (String, oneshot::Receiver<bool>) {
        let (question, answer) = oneshot::channel();
        // Random, so that nobody answers for another's page by counting.
        let id = format!("{:016x}", RandomState::new().hash_one(()));
        let mut waiting = self.waiting();
        waiting.retain(|_, question| !question.is_closed());
        waiting.insert(id.clone(), question);
        (id, answer)
    }

    fn waiting(&self) -> MutexGuard<'_, HashMap<String, oneshot::Sender<bool>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
