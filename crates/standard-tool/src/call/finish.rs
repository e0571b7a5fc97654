//! The Finish stage: an outcome as the caller gets it.

use serde_json::json;

use super::{
    Outcome,
    attempts::{CALL_RAN, with_warning},
    catch_panic, cut,
    prepared::{Renaming, rename},
    redact::Redactor,
};
use crate::{Error, ErrorKind, Output, record::Record};

pub(super) async fn finish(tool: &Record, outcome: Outcome, renamings: &[Renaming]) -> Outcome {
    let has_failed = outcome.is_err();
    let mut outcome = outcome.map_err(|error| {
        // A layer or a computed pin may have made the error, and those are outside the Hide stage.
        let error = rename(Redactor::default().error(error), renamings);
        cut::error(
            if tool.masks_errors {
                mask(error)
            } else {
                error
            },
            tool.output_limit,
        )
    });
    for format in &tool.formatters {
        outcome = Box::pin(catch_panic(async { format(outcome).await })).await;
    }
    match outcome {
        Ok(output) => Ok(cut::result(output, tool.output_limit, has_failed)),
        Err(error) if tool.formats_errors => Ok(as_result(error, tool.output_limit)),
        Err(error) => Err(cut::error(error, tool.output_limit)),
    }
}

fn mask(error: Error) -> Error {
    let message = match error.kind() {
        ErrorKind::Failed => "the tool failed",
        ErrorKind::Internal => "the tool failed with an internal error",
        _ => return error,
    };
    let mut masked = Error::new(error.kind(), message);
    if error.message().ends_with(CALL_RAN) {
        masked = with_warning(masked, CALL_RAN);
    }
    masked.with_source(error)
}

/// `{"error": message}`. The braces and escapes count toward the limit, so the message gets less.
fn as_result(error: Error, limit: Option<usize>) -> Output {
    let mut room = limit.unwrap_or(usize::MAX);
    loop {
        let result = json!({"error": cut::error(error.clone(), Some(room)).to_string()});
        if room <= cut::LEAST_LIMIT || limit.is_none_or(|limit| result.to_string().len() <= limit) {
            return result.into();
        }
        room -= room / 8;
    }
}
