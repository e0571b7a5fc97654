//! The schema of the other fields, given that one field is always there.
//!
//! ```text
//! before   {"properties": {"to": T, "from": F}, "dependentRequired": {"from": ["to"]},
//!           "maxProperties": 3}
//! after    {"properties": {"to": T}, "required": ["to"], "maxProperties": 2}
//! ```
//!
//! An object fits the new schema exactly if it fits the old one once the field is added. A value
//! that is not known yet is taken to fit the field's schema, so nothing else may depend on it.

use std::{
    collections::{HashMap, HashSet},
    ptr,
};

use serde_json::{Value, json};

use super::{
    edit::require,
    field::{Field, Unfit, first_issue},
};
use crate::{
    keywords::{self, Holds, is_in_place},
    node::{self, Node},
    ops::{annotations::take_constraints, equality::equal},
};

const DEPENDS_ON_VALUE: &str =
    "what else the tool takes depends on its value, which must then be a fixed one";

impl Field<'_> {
    /// The schema without this field, which will be given this value, or some value.
    pub fn hide(&self, value: Option<&Value>) -> Result<Value, Unfit> {
        if value.is_none() && self.value_decides_something()? {
            return Err(Unfit::unsound(DEPENDS_ON_VALUE));
        }
        let mut hider = Hider {
            field: self,
            value,
            verdicts: HashMap::new(),
            refusals: Vec::new(),
        };
        match self.edited(&mut |written, node| hider.edit(written, node))? {
            Some(schema) => Ok(schema),
            None => Err(Unfit::Unsound(hider.why_nothing_fits())),
        }
    }

    /// Whether the field has more than one schema, so that a value may fit one and not another.
    fn value_decides_something(&self) -> Result<bool, Unfit> {
        let document = &self.document;
        let nodes = self.root_nodes();
        let mut tests = Vec::new();
        for node in &nodes {
            tests.extend(["if", "not"].iter().filter_map(|test| node.get(*test)));
        }
        let certain = document.reach(vec![&document.root], |keyword| keyword == "allOf");
        let mut assumed = self.demands(&certain)?;
        let all = self.demands(&nodes)?;
        let tested = self.demands(&document.reach(tests, is_in_place))?;
        if assumed.is_empty() && tested.is_empty() {
            // Each branch of a union may declare the field for itself.
            assumed.extend(all.first().cloned());
        }
        Ok(all.iter().any(|demand| !assumed.contains(demand)))
    }

    /// What these nodes ask of the field's value, without what only describes it.
    fn demands(&self, nodes: &[&Node]) -> Result<Vec<Node>, Unfit> {
        let mut demands = Vec::new();
        let mut seen = HashSet::new();
        for node in nodes {
            for schema in self.schemas_in(node)? {
                let schema = self.document.unaliased(schema);
                if seen.insert(ptr::from_ref(schema)) {
                    demands.push(take_constraints(&mut node::into_node(schema.clone())));
                }
            }
        }
        demands.retain(|demand| !demand.is_empty());
        Ok(demands)
    }

    /// The schemas that one node's own keywords apply to the field's value.
    fn schemas_in<'a>(&self, node: &'a Node) -> Result<Vec<&'a Value>, Unfit> {
        let mut schemas = self.evaluating(node);
        if let Some(rest) = node::get(node, "unevaluatedProperties")
            && schemas.is_empty()
            && !self.is_evaluated_within(node)?
        {
            schemas.push(rest);
        }
        Ok(schemas)
    }

    /// The same, without `unevaluatedProperties`.
    fn evaluating<'a>(&self, node: &'a Node) -> Vec<&'a Value> {
        let mut schemas = Vec::from_iter(node::property(node, self.name));
        for (pattern, schema) in node::entries(node, "patternProperties") {
            let matcher = self.checker(&json!({"pattern": pattern}));
            if matcher.is_valid(&self.name.into()) {
                schemas.push(schema);
            }
        }
        if schemas.is_empty() {
            schemas.extend(node::get(node, "additionalProperties"));
        }
        schemas
    }

    /// Whether the subschemas of a node evaluate the field. It is an error if only some do.
    fn is_evaluated_within(&self, node: &Node) -> Result<bool, Unfit> {
        let within = Value::from_iter(
            node.iter()
                .filter(|(keyword, _)| is_in_place(keyword) || *keyword == "$ref")
                .map(|(keyword, value)| (keyword.as_str(), value.clone())),
        );
        let evaluates = |node: &&Node| {
            node.contains_key("unevaluatedProperties") || !self.evaluating(node).is_empty()
        };
        let reached = self.document.reach(vec![&within], is_in_place);
        if !reached.iter().any(evaluates) {
            return Ok(false);
        }
        let shapes = self.document.shapes(&within);
        if shapes.iter().all(|one| one.parts().iter().any(evaluates)) {
            return Ok(true);
        }
        Err(Unfit::unsound(
            "whether `unevaluatedProperties` covers it depends on the other arguments",
        ))
    }
}

struct Hider<'a> {
    field: &'a Field<'a>,
    value: Option<&'a Value>,
    /// Whether the value fits a schema. Many branches may refer to one large definition.
    verdicts: HashMap<*const Value, bool>,
    /// The schemas that the value doesn't fit.
    refusals: Vec<Value>,
}

impl Hider<'_> {
    fn edit(&mut self, written: &Value, node: &mut Node) -> Result<bool, Unfit> {
        let name = self.field.name;
        if !self.is_allowed_by(written)? || !self.keep_listed_objects(node)? || !recount(node) {
            return Ok(false);
        }
        remove_field(node.get_mut("properties"), name);
        resolve_dependencies(node, name);
        if let Some(Value::Array(required)) = node.get_mut("required") {
            required.retain(|other| other != name);
            if required.is_empty() {
                node::remove(node, "required");
            }
        }
        remove_from_samples(node, name);
        Ok(true)
    }

    fn is_allowed_by(&mut self, written: &Value) -> Result<bool, Unfit> {
        let Value::Object(node) = written else {
            return Ok(true);
        };
        let field = self.field;
        if let Some(names) = node::get(node, "propertyNames")
            && !field.checker(names).is_valid(&field.name.into())
        {
            return Ok(false);
        }
        for schema in field.schemas_in(node)? {
            let target = field.document.unaliased(schema);
            let known = self.verdicts.entry(ptr::from_ref(target));
            let fits = known.or_insert_with(|| match self.value {
                Some(value) => field.checker(target).is_valid(value),
                None => !field.document.shapes(target).is_empty(),
            });
            if !*fits {
                self.refusals.push(schema.clone());
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Where whole objects are listed, those with the value stay, without it.
    fn keep_listed_objects(&self, node: &mut Node) -> Result<bool, Unfit> {
        if !node::has_any(node, &["const", "enum"]) {
            return Ok(true);
        }
        let value = self.value.ok_or_else(|| Unfit::unsound(DEPENDS_ON_VALUE))?;
        let name = self.field.name;
        let has_value = |object: &Value| object.get(name).is_some_and(|own| equal(own, value));
        if let Some(only) = node.get_mut("const") {
            if !has_value(only) {
                return Ok(false);
            }
            remove_field(Some(only), name);
        }
        if let Some(Value::Array(objects)) = node.get_mut("enum") {
            objects.retain(has_value);
            for object in objects.iter_mut() {
                remove_field(Some(object), name);
            }
            return Ok(!objects.is_empty());
        }
        Ok(true)
    }

    fn why_nothing_fits(&self) -> String {
        let (Some(value), false) = (self.value, self.refusals.is_empty()) else {
            return "the tool takes no call that has it".to_owned();
        };
        let checker = self.field.checker(&json!({"anyOf": self.refusals}));
        match checker.check(value) {
            Ok(()) => "the tool refuses the value".to_owned(),
            Err(refusal) => format!("the tool refuses the value: {}", first_issue(&refusal)),
        }
    }
}

fn remove_field(object: Option<&mut Value>, name: &str) -> Option<Value> {
    node::remove(object?.as_object_mut()?, name)
}

/// The field counts as one. False if there is no room for it.
fn recount(node: &mut Node) -> bool {
    let count = |node: &Node, keyword: &str| node::get(node, keyword).and_then(Value::as_u64);
    match count(node, "minProperties") {
        Some(0 | 1) => _ = node::remove(node, "minProperties"),
        Some(least) => node["minProperties"] = (least - 1).into(),
        None => {}
    }
    match count(node, "maxProperties") {
        Some(0) => return false,
        Some(most) => node["maxProperties"] = (most - 1).into(),
        None => {}
    }
    true
}

/// What depends on the field now always holds, and what needs the field has it.
fn resolve_dependencies(node: &mut Node, name: &str) {
    if let Some(schema) = remove_field(node.get_mut("dependentSchemas"), name) {
        node::also(node, schema);
    }
    if let Some(names) = remove_field(node.get_mut("dependentRequired"), name) {
        require(node, node::into_list(names));
    }
    if let Some(Value::Object(dependencies)) = node.get_mut("dependentRequired") {
        for names in dependencies.values_mut().filter_map(Value::as_array_mut) {
            names.retain(|other| other != name);
        }
        dependencies.retain(|_, names| *names != json!([]));
    }
    for keyword in ["dependentSchemas", "dependentRequired"] {
        if node::get(node, keyword).is_some_and(node::is_blank) {
            node::remove(node, keyword);
        }
    }
}

/// Takes the field out of defaults and examples. An extension that names it, such as
/// `discriminator`, goes as a whole, since its form is unknown.
fn remove_from_samples(node: &mut Node, name: &str) {
    node.retain(|keyword, value| match keyword.as_str() {
        "default" | "example" => {
            remove_field(Some(value), name);
            true
        }
        "examples" => {
            for example in value.as_array_mut().into_iter().flatten() {
                remove_field(Some(example), name);
            }
            true
        }
        "type" | "const" | "$ref" | "dependentRequired" => true,
        _ => keywords::lookup(keyword).holds != Holds::Data || !mentions(value, name),
    });
}

fn mentions(data: &Value, name: &str) -> bool {
    match data {
        Value::Object(fields) => {
            fields.contains_key(name) || fields.values().any(|field| mentions(field, name))
        }
        Value::Array(items) => items.iter().any(|item| mentions(item, name)),
        _ => data == name,
    }
}
