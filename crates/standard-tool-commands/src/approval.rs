//! Asks the person at the terminal whether a call may run.

use std::io::{IsTerminal, Write, stderr, stdin};

use standard_tool::{ApprovalRequest, Context};

use crate::terminal;

/// The context, deciding as `--yes` or the user does. Without either, the program's own
/// `on_approval` decides, if it has one.
pub(crate) fn asking(context: Context, is_agreed: bool) -> Context {
    let own = context.clone();
    context.on_approval(move |request| async move {
        if is_agreed {
            return true;
        }
        if stdin().is_terminal() && stderr().is_terminal() {
            return tokio::task::spawn_blocking(move || ask(&request))
                .await
                .unwrap_or(false);
        }
        let answer = own
            .ask_approval(request.definition(), request.arguments().clone())
            .await;
        answer.unwrap_or_else(|| {
            terminal::note(
                "this tool needs approval, and there is no terminal to ask on; --yes gives it",
            );
            false
        })
    })
}

fn ask(request: &ApprovalRequest) -> bool {
    confirm(&format!(
        "{:#}\nRun `{}` with these arguments?",
        request.arguments(),
        request.tool()
    )) == Some(true)
}

/// The answer to a question of yes or no, unless there is no terminal to ask on.
pub(crate) fn confirm(question: &str) -> Option<bool> {
    (stdin().is_terminal() && stderr().is_terminal()).then(|| {
        let mut answer = String::new();
        let asked = stderr().write_all(terminal::inert(&format!("{question} [y/N] ")).as_bytes());
        asked.and_then(|()| stdin().read_line(&mut answer)).is_ok()
            && matches!(answer.trim().to_ascii_lowercase().as_str(), "y" | "yes")
    })
}
