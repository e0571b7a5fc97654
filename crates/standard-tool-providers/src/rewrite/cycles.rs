use std::collections::HashMap;

use petgraph::{algo::kosaraju_scc, graph::DiGraph};
use serde_json::Value;
use standard_tool_schema::Document;

/// The references that lead back to themselves. Those that lead to one another share a number.
#[derive(Default)]
pub(super) struct Cycles(HashMap<String, usize>);

impl Cycles {
    /// Finds the cycles along `edges`, which gives the references to follow from a schema.
    pub(super) fn find(document: &Document, edges: impl Fn(&Value) -> Vec<&str>) -> Self {
        if document.definitions.is_empty() && edges(&document.root).is_empty() {
            return Self::default();
        }
        let mut references: Vec<String> = document
            .definitions
            .keys()
            .map(|name| Document::reference_to(name))
            .collect();
        references.push("#".to_owned());

        let mut graph = DiGraph::<&str, ()>::new();
        let mut indices = HashMap::new();
        for reference in &references {
            indices.insert(reference.as_str(), graph.add_node(reference));
        }
        for (from, schema) in graph.node_indices().zip(document.schemas()) {
            for reference in edges(schema) {
                if let Some(to) = indices.get(reference) {
                    graph.add_edge(from, *to, ());
                }
            }
        }

        let mut cycles = HashMap::new();
        for (number, group) in kosaraju_scc(&graph).into_iter().enumerate() {
            for index in &group {
                if group.len() > 1 || graph.contains_edge(*index, *index) {
                    cycles.insert(graph[*index].to_owned(), number);
                }
            }
        }
        Self(cycles)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn contains(&self, reference: &str) -> bool {
        self.0.contains_key(reference)
    }

    /// Whether two references lead to one another.
    pub(super) fn join(&self, one: &str, other: &str) -> bool {
        self.contains(one) && self.0.get(one) == self.0.get(other)
    }
}
