//! The rewrites of the last list of tools, so that the next one pays only for what changed.

use std::collections::HashMap;

use standard_tool_schema::Document;

use crate::{
    apis::quota::Quota,
    rewrite::{Change, Rewritten},
};

/// All that the rewrite of a tool depends on, for one provider.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Key {
    schema: String,
    wants_strict: bool,
    quota: Option<Quota>,
}

impl Key {
    pub(crate) fn new(document: &Document, wants_strict: bool, quota: Option<Quota>) -> Self {
        let parts = (&document.root, &document.definitions, &document.unresolved);
        let schema = serde_json::to_string(&parts).unwrap_or_default();
        Self {
            schema,
            wants_strict,
            quota,
        }
    }
}

pub(crate) struct Entry {
    /// The schema and whether it is strict, or why it is refused.
    pub(crate) result: Result<(Rewritten, bool), String>,
    pub(crate) changes: Vec<Change>,
    pub(crate) quota_left: Option<Quota>,
}

#[derive(Default)]
pub(crate) struct RewriteCache {
    previous: HashMap<Key, Entry>,
    current: HashMap<Key, Entry>,
}

impl RewriteCache {
    pub(crate) fn get_or_insert_with(
        &mut self,
        key: Key,
        rewrite: impl FnOnce() -> Entry,
    ) -> &Entry {
        let previous = self.previous.remove(&key);
        self.current
            .entry(key)
            .or_insert_with(|| previous.unwrap_or_else(rewrite))
    }

    /// Forgets the schemas that this list didn't have.
    pub(crate) fn end_list(&mut self) {
        self.previous = std::mem::take(&mut self.current);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_schema_that_the_last_list_lacked_is_rewritten() {
        let mut cache = RewriteCache::default();
        let mut rewritten_of = |titles: &[&'static str]| {
            let mut rewritten = Vec::new();
            for title in titles {
                let key = Key::new(&Document::new(&json!({"title": title})), false, None);
                cache.get_or_insert_with(key, || {
                    rewritten.push(*title);
                    Entry {
                        result: Err(String::new()),
                        changes: Vec::new(),
                        quota_left: None,
                    }
                });
            }
            cache.end_list();
            rewritten
        };
        assert_eq!(rewritten_of(&["a", "b", "a"]), ["a", "b"]);
        assert_eq!(rewritten_of(&["a", "c"]), ["c"]);
        assert_eq!(rewritten_of(&["a", "b"]), ["b"]);
    }
}
