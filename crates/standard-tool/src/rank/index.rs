//! BM25F over an inverted index. A term's score in each tool is worked out once, so a query only
//! adds up.

use std::{collections::HashMap, ops::Range};

use super::{
    text::{FIELDS, WEIGHTS, fields},
    words::{folded_name, synonyms, term, words},
};
use crate::{StandardTool, Tool};

/// The most characters of a query that are read.
pub const LONGEST_QUERY: usize = 4_096;

/// BM25's `k1`: how soon a repeated word stops counting.
const SATURATION: f32 = 1.2;
/// BM25's `b`: how much a long field counts against its words.
const LENGTH_PENALTY: f32 = 0.4;
/// What a term is worth for a relative, as `repo` is for `repositori` and `remov` for `delet`.
const RELATIVE: f32 = 0.5;
/// In characters. A shorter term begins too many others.
const SHORTEST_RELATIVE: usize = 4;
/// The bonus for a name whose every word is in the query. It puts `list_issues` before
/// `list_issue_comments`.
const WHOLE_NAME: f32 = 0.2;

/// Tools are known by their positions.
pub(crate) struct Index {
    /// Sorted, so that those with one beginning are neighbours.
    terms: Vec<Term>,
    names: Vec<Name>,
}

struct Term {
    text: String,
    /// BM25's inverse document frequency.
    rarity: f32,
    postings: Vec<Posting>,
}

/// One term in one tool.
struct Posting {
    tool: usize,
    /// Between 0 and 1, once the index is built.
    score: f32,
    is_in_name: bool,
}

struct Name {
    exact: String,
    folded: String,
    distinct_terms: usize,
    is_for_model: bool,
}

impl Index {
    pub(crate) fn new(tools: &[Tool]) -> Self {
        let mut vocabulary = Vocabulary::default();
        let mut documents = Vec::new();
        for tool in tools {
            documents.push(fields(tool).map(|words| vocabulary.ids(words)));
        }
        let mean_lengths: [f32; FIELDS] = std::array::from_fn(|field| {
            let total: usize = documents.iter().map(|fields| fields[field].len()).sum();
            total as f32 / tools.len() as f32
        });

        let mut terms = vocabulary.terms;
        let mut names = Vec::new();
        for (position, (tool, mut fields)) in tools.iter().zip(documents).enumerate() {
            for (field, ids) in fields.iter().enumerate() {
                let length = ids.len() as f32 / mean_lengths[field];
                let weight = WEIGHTS[field] / (1.0 - LENGTH_PENALTY + LENGTH_PENALTY * length);
                for &id in ids {
                    terms[id].count(position, weight, field == 0);
                }
            }
            let [name, ..] = &mut fields;
            name.sort_unstable();
            name.dedup();
            names.push(Name {
                exact: tool.name().to_owned(),
                folded: folded_name(tool.name()),
                distinct_terms: name.len(),
                is_for_model: tool.definition().meta().is_for_model(),
            });
        }
        for term in &mut terms {
            term.turn_counts_into_scores(tools.len());
        }
        terms.sort_unstable_by(|a, b| a.text.cmp(&b.text));
        Self { terms, names }
    }

    /// The best of the tools that match and that `allowed` accepts, best first. A tool that is
    /// hidden from the model is never among them.
    pub(crate) fn best(
        &self,
        query: &str,
        limit: usize,
        allowed: &dyn Fn(usize) -> bool,
    ) -> Vec<usize> {
        let query: String = query.chars().take(LONGEST_QUERY).collect();
        let (query, folded) = (query.trim(), folded_name(&query));
        let mut hits = Vec::new();
        for (tool, score) in self.scores(query).into_iter().enumerate() {
            let name = &self.names[tool];
            let score = if name.exact == query {
                f32::INFINITY
            } else if name.folded == folded && !folded.is_empty() {
                f32::MAX
            } else {
                score
            };
            if score > 0.0 && name.is_for_model && allowed(tool) {
                hits.push((score, tool));
            }
        }
        let order = |a: &(f32, usize), b: &(f32, usize)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
        if limit < hits.len() {
            hits.select_nth_unstable_by(limit, order);
            hits.truncate(limit);
        }
        hits.sort_unstable_by(order);
        hits.into_iter().map(|(_, tool)| tool).collect()
    }

    fn scores(&self, query: &str) -> Vec<f32> {
        let mut wanted: Vec<String> = words(query).iter().filter_map(|word| term(word)).collect();
        wanted.sort_unstable();
        wanted.dedup();
        // A synonym is no match by itself, nor is a word that starts like one, as `nonesuch` does.
        if wanted.iter().all(|text| self.begun_by(text).is_empty()) {
            wanted.clear();
        }

        let mut tallies = vec![Tally::default(); self.names.len()];
        for (number, text) in wanted.iter().enumerate() {
            // A rare relative must not outweigh the common word that was asked for.
            let rarity = self.term(text).map_or(f32::MAX, |term| term.rarity);
            for term in self.relatives(text) {
                let is_same = term.text == *text;
                let worth = term.rarity.min(rarity) * if is_same { 1.0 } else { RELATIVE };
                for posting in &term.postings {
                    let tally = &mut tallies[posting.tool];
                    tally.offer(number, worth * posting.score);
                    tally.in_name += usize::from(is_same && posting.is_in_name);
                }
            }
        }
        let score = |(tally, name): (&Tally, &Name)| {
            let share = tally.in_name as f32 / name.distinct_terms.max(1) as f32;
            (tally.earlier + tally.best) * (1.0 + WHOLE_NAME * share)
        };
        tallies.iter().zip(&self.names).map(score).collect()
    }

    /// The term itself, those that it begins, those that begin it, and its synonyms.
    fn relatives(&self, text: &str) -> Vec<&Term> {
        let mut found: Vec<&Term> = self.terms[self.begun_by(text)].iter().collect();
        let ends = text.char_indices().skip(SHORTEST_RELATIVE);
        found.extend(ends.filter_map(|(end, _)| self.term(&text[..end])));
        found.extend(synonyms(text).filter_map(|synonym| self.term(synonym)));
        found
    }

    fn term(&self, text: &str) -> Option<&Term> {
        let at = self.terms.binary_search_by(|term| (*term.text).cmp(text));
        self.terms.get(at.ok()?)
    }

    fn begun_by(&self, text: &str) -> Range<usize> {
        let is_long = text.chars().count() >= SHORTEST_RELATIVE;
        let fits = |term: &Term| term.text == text || (is_long && term.text.starts_with(text));
        let start = self.terms.partition_point(|term| *term.text < *text);
        start..start + self.terms[start..].partition_point(fits)
    }
}

impl Term {
    /// Tools are counted in order, so this one's posting is the last or is new.
    fn count(&mut self, tool: usize, weight: f32, is_in_name: bool) {
        match self.postings.last_mut() {
            Some(posting) if posting.tool == tool => posting.score += weight,
            _ => self.postings.push(Posting {
                tool,
                score: weight,
                is_in_name,
            }),
        }
    }

    fn turn_counts_into_scores(&mut self, tools: usize) {
        let (all, having) = (tools as f32, self.postings.len() as f32);
        self.rarity = ((all - having + 0.5) / (having + 0.5)).ln_1p();
        for posting in &mut self.postings {
            posting.score /= SATURATION + posting.score;
        }
        self.postings.shrink_to_fit();
    }
}

/// One tool's score so far. Each term of the query counts once, by the best of its relatives.
#[derive(Clone, Default)]
struct Tally {
    earlier: f32,
    /// Which term of the query `best` is for.
    number: usize,
    best: f32,
    in_name: usize,
}

impl Tally {
    fn offer(&mut self, number: usize, score: f32) {
        if number != self.number {
            self.earlier += self.best;
            (self.number, self.best) = (number, 0.0);
        }
        self.best = self.best.max(score);
    }
}

/// Numbers the terms, and stems each word only once.
#[derive(Default)]
struct Vocabulary {
    terms: Vec<Term>,
    by_term: HashMap<String, usize>,
    by_word: HashMap<String, Option<usize>>,
}

impl Vocabulary {
    fn ids(&mut self, words: Vec<String>) -> Vec<usize> {
        words.into_iter().filter_map(|word| self.id(word)).collect()
    }

    fn id(&mut self, word: String) -> Option<usize> {
        *self.by_word.entry(word).or_insert_with_key(|word| {
            let id = self.by_term.entry(term(word)?).or_insert_with_key(|text| {
                self.terms.push(Term {
                    text: text.clone(),
                    rarity: 0.0,
                    postings: Vec::new(),
                });
                self.terms.len() - 1
            });
            Some(*id)
        })
    }
}
