//! The limit on the issues of one refusal.

use std::collections::HashSet;

use standard_tool_core::Issue;

use crate::Budget;

/// Once there are more than this, a search for issues may stop.
pub const MAX_ISSUES: usize = 1000;

/// The issues that a refusal lists: each once, and past the limit a last one that says so.
pub fn finish_issues(mut issues: Vec<Issue>) -> Vec<Issue> {
    // Each issue has the whole of its path, however long the keys in it are.
    let budget = Budget::for_bytes(0);
    let is_paid = |issue: &&Issue| {
        budget
            .spend(issue.path().iter().map(|step| step.to_string().len()).sum())
            .is_ok()
    };
    let count = issues
        .iter()
        .take(MAX_ISSUES)
        .take_while(is_paid)
        .count()
        .max(1);
    let is_cut = issues.len() > count;
    issues.truncate(count);
    let mut seen = HashSet::new();
    issues.retain(|issue| seen.insert(issue.clone()));
    if is_cut {
        issues.push(Issue::new(format!(
            "only the first {count} issues are listed"
        )));
    }
    issues
}
