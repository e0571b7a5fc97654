//! One node on its way through the passes.

use std::collections::HashSet;

use serde_json::Value;
use standard_tool_schema::{
    Document, Node, Types, node,
    ops::{annotations::take_constraints, merge::CONDITIONS},
};

use super::{
    job::Job,
    plan::Plan,
    rewritten::Change,
    rules::Rules,
    site::{Site, path_inside},
};
use crate::FindingKind;

pub(super) struct Step<'j, 'd> {
    pub(super) job: &'j mut Job<'d>,
    /// The schema as it was written, in which the node's references are resolved.
    pub(super) document: &'d Document,
    pub(super) rules: &'d Rules,
    pub(super) site: Site,
    pub(super) node: Node,
    pub(super) plan: Plan,
    /// Sentences for the end of the description.
    pub(super) notes: Vec<String>,
    /// No value fits.
    pub(super) is_impossible: bool,
    /// Its `anyOf` was a list of types, and can be one again.
    pub(super) was_type_list: bool,
    /// The optional properties for which null is a value of its own.
    pub(super) meaningful_nulls: HashSet<String>,
    /// The keys under which its alternatives are sent, if they would look alike.
    pub(super) form_keys: Vec<String>,
}

impl<'j, 'd> Step<'j, 'd> {
    pub(super) fn new(job: &'j mut Job<'d>, schema: Value, site: Site) -> Self {
        Self {
            document: &job.source.document,
            rules: &job.source.rules,
            job,
            site,
            is_impossible: schema == false,
            node: node::into_node(schema),
            plan: Plan::default(),
            notes: Vec::new(),
            was_type_list: false,
            meaningful_nulls: HashSet::new(),
            form_keys: Vec::new(),
        }
    }

    fn report(&mut self, kind: FindingKind, message: impl Into<String>) {
        self.job
            .changes
            .push(Change::new(&self.site.path, kind, message));
    }

    /// Reports a change to one of the node's properties.
    pub(super) fn report_field(
        &mut self,
        name: &str,
        kind: FindingKind,
        message: impl Into<String>,
    ) {
        let path = path_inside(&self.site.path, name);
        self.job.changes.push(Change::new(&path, kind, message));
    }

    pub(super) fn rewritten(&mut self, message: impl Into<String>) {
        self.report(FindingKind::Rewritten, message);
    }

    pub(super) fn loosened(&mut self, message: impl Into<String>) {
        self.report(FindingKind::Loosened, message);
    }

    pub(super) fn narrowed(&mut self, message: impl Into<String>) {
        self.report(FindingKind::Narrowed, message);
    }

    /// Puts a constraint that the model would not see into the description.
    pub(super) fn restate(&mut self, what: &str, sentence: impl Into<String>) {
        self.loosened(format!(
            "{what} is stated in the description, and enforced on the call"
        ));
        self.notes.push(sentence.into());
    }

    pub(super) fn get(&self, keyword: &str) -> Option<&Value> {
        node::get(&self.node, keyword)
    }

    pub(super) fn has(&self, keyword: &str) -> bool {
        self.get(keyword).is_some()
    }

    pub(super) fn has_any(&self, keywords: &[&str]) -> bool {
        node::has_any(&self.node, keywords)
    }

    pub(super) fn list(&self, keyword: &str) -> &[Value] {
        node::list(&self.node, keyword)
    }

    pub(super) fn take(&mut self, keyword: &str) -> Option<Value> {
        node::remove(&mut self.node, keyword)
    }

    pub(super) fn take_list(&mut self, keyword: &str) -> Vec<Value> {
        node::take_list(&mut self.node, keyword)
    }

    pub(super) fn set(&mut self, keyword: &str, value: impl Into<Value>) {
        self.node.insert(keyword.to_owned(), value.into());
    }

    /// The types that the node's own keywords allow.
    pub(super) fn types(&self) -> Types {
        Types::declared(&self.node)
    }

    /// Gives the node another form. Its default and examples are in the old one, so they are not
    /// kept as such.
    pub(super) fn reshape(&mut self, form: Value) {
        take_constraints(&mut self.node);
        self.take("examples");
        if let Some(default) = self.take("default")
            && !default.is_null()
        {
            self.notes.push(format!("Default: {default}."));
        }
        self.node.extend(node::into_node(form));
    }

    /// Adds a schema that holds too, and that can only be put in words.
    pub(super) fn add_condition(&mut self, condition: Value) {
        node::push(&mut self.node, CONDITIONS, condition);
    }

    pub(super) fn property_names(&self) -> impl Iterator<Item = &String> {
        node::entries(&self.node, "properties").map(|(name, _)| name)
    }

    pub(super) fn has_properties(&self) -> bool {
        self.property_names().next().is_some()
    }

    pub(super) fn declares(&self, name: &str) -> bool {
        node::property(&self.node, name).is_some()
    }

    /// The keywords of a declared property.
    pub(super) fn property_mut(&mut self, name: &str) -> Option<&mut Node> {
        self.node
            .get_mut("properties")?
            .get_mut(name)?
            .as_object_mut()
    }

    /// Gives the node `properties`, if it has none.
    pub(super) fn begin_properties(&mut self) {
        if !self.has("properties") {
            self.set("properties", Node::new());
        }
    }

    /// Declares a property, unless the node has one of that name.
    pub(super) fn declare(&mut self, name: String, schema: Value) {
        self.begin_properties();
        if let Some(Value::Object(properties)) = self.node.get_mut("properties") {
            properties.entry(name).or_insert(schema);
        }
    }

    /// The names of the properties that are not required.
    pub(super) fn optional(&self) -> Vec<String> {
        let required: HashSet<&str> = node::required(&self.node).collect();
        let optional = self
            .property_names()
            .filter(|name| !required.contains(name.as_str()));
        optional.cloned().collect()
    }
}
