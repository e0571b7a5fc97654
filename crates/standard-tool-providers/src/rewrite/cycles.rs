use std::collections::HashMap;

use petgraph::{algo::kosaraju_scc, graph::DiGraph};
use serde_json::Value;
use standard_tool::__private::Document;

/// The references that lead back to themselves along `edges`. Those that lead to one another share a number.
pub(super) fn find(document: &Document, edges: fn(&Value) -> Vec<&str>) -> HashMap<String, usize> {
    if document.definitions.is_empty() && edges(&document.root).is_empty() {
        return HashMap::new();
    }
    let named = document
        .definitions
        .iter()
        .map(|(name, schema)| (format!("#/$defs/{name}"), schema));
    let schemas: Vec<(String, &Value)> = named.chain([("#".to_owned(), &document.root)]).collect();
    let mut graph = DiGraph::<&str, ()>::new();
    let nodes: HashMap<_, _> = schemas
        .iter()
        .map(|(reference, _)| (reference.as_str(), graph.add_node(reference)))
        .collect();
    for (from, (_, schema)) in graph.node_indices().zip(&schemas) {
        graph.extend_with_edges(
            edges(schema)
                .into_iter()
                .filter_map(|to| Some((from, *nodes.get(to)?))),
        );
    }
    let mut cycles = HashMap::new();
    for (number, group) in kosaraju_scc(&graph).into_iter().enumerate() {
        let cyclic = group
            .iter()
            .filter(|node| group.len() > 1 || graph.contains_edge(**node, **node));
        cycles.extend(cyclic.map(|node| (graph[*node].to_owned(), number)));
    }
    cycles
}
