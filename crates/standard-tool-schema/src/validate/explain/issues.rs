//! The limit on the issues of one refusal.

use std::collections::HashSet;

use standard_tool_core::Issue;

/// Once there are more than this, a search for issues may stop.
pub const MAX_ISSUES: usize = 1000;

/// The issues that a refusal lists: each once, and past the limit a last one that says so.
pub fn finish_issues(mut issues: Vec<Issue>) -> Vec<Issue> {
    let is_cut = issues.len() > MAX_ISSUES;
    issues.truncate(MAX_ISSUES);
    let mut seen = HashSet::new();
    issues.retain(|issue| seen.insert(issue.clone()));
    if is_cut {
        issues.push(Issue::new(format!(
            "only the first {MAX_ISSUES} issues are listed"
        )));
    }
    issues
}
