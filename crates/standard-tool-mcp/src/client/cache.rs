//! A server's lists from the last run, to answer with while it starts.

use std::{collections::BTreeMap, fmt, sync::Arc};

use super::{
    listing::Listing,
    pages::{PROMPTS, RESOURCES, TEMPLATES},
    replies::cleaned,
    source::{Source, State},
};
use crate::rpc::{
    Object, Raw,
    protocol::{Introduction, Version},
    raw,
};

/// Where a gateway keeps one server's lists.
#[derive(Clone)]
pub struct Cache {
    /// What was saved last.
    pub saved: Option<String>,
    /// Saves a JSON object. It may block.
    pub save: Arc<dyn Fn(String) + Send + Sync>,
}

impl Cache {
    pub(super) fn restore(&self) -> Option<State> {
        let saved: Object = serde_json::from_str(self.saved.as_ref()?).ok()?;
        let introduction = Introduction {
            version: Version::known(&saved.text("protocol")?)?,
            fields: saved.read("server")?,
        };
        let others = [PROMPTS, RESOURCES, TEMPLATES]
            .into_iter()
            .filter_map(|kind| Some((kind, saved.read::<Vec<Raw>>(kind.1)?.into())));
        let listing = Listing {
            introduction,
            tools: saved.read("tools")?,
        };
        Some(State {
            listing: Some(Arc::new(listing)),
            others: BTreeMap::from_iter(others),
            ..State::default()
        })
    }
}

impl Source {
    pub(super) fn save(&self, state: &State) {
        let (Some(cache), Some(listing)) = (self.cache.clone(), state.listing.clone()) else {
            return;
        };
        let (others, secrets) = (state.others.clone(), self.hub.secrets());
        self.runtime.spawn_blocking(move || {
            let mut saved = Object::default()
                .with("protocol", listing.introduction.version.0)
                .with("server", &listing.introduction.fields)
                .with("tools", &listing.tools);
            others
                .iter()
                .for_each(|(kind, entries)| saved.set(kind.1, &entries[..]));
            let text = raw(&saved);
            // A list that quotes a secret is not kept, and neither is an older one in its place.
            let text = if cleaned(&secrets, &text).is_some() {
                "{}"
            } else {
                text.get()
            };
            (cache.save)(text.to_owned());
        });
    }
}

impl fmt::Debug for Cache {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cache").finish_non_exhaustive()
    }
}
