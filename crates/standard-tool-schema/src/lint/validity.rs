//! What is not JSON Schema: the slips that reading mends, and the faults that it can't.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::{
    fault::{Fault, Rule, rules},
    fix,
    places::{held, local_pointer},
    written::Written,
};
use crate::{
    Checker, Types,
    document::{
        Draft,
        mend::{is_empty_schema, is_slip, mend},
        upgrade::upgrade,
    },
    keywords::{self, Holds},
    node::{self, Node, is_schema},
    validate::pattern_compiles,
    walk,
    words::{
        nearest,
        phrases::{cut, given},
    },
};

/// What programming languages call JSON's types.
const TYPE_NAMES: [(&str, &[&str]); 7] = [
    ("string", &["string", "str", "text"]),
    ("integer", &["integer", "int", "long", "int32", "int64"]),
    ("number", &["number", "float", "double", "decimal"]),
    ("boolean", &["boolean", "bool"]),
    ("array", &["array", "list", "tuple"]),
    ("object", &["object", "dict", "map"]),
    ("null", &["null", "none", "nil"]),
];

/// Each keyword that breaks the schema's own draft, and each reference that leads nowhere.
pub fn invalid_keywords(written: &Written<'_>) -> Vec<Fault> {
    let mut faults = Vec::new();
    for (index, node) in written.nodes() {
        for (keyword, value) in node {
            let mut check = Check {
                written,
                index,
                keyword,
                value,
                faults: &mut faults,
            };
            check.run();
        }
    }
    faults.extend(broken_references(written));
    // Loading has the last word, should it refuse something that no one keyword shows.
    if !faults.iter().any(|fault| fault.rule.is_error)
        && let Err(reason) = Checker::new(written.root.clone())
    {
        let fix = format!("correct `{}` where the message says", written.pointer(0));
        faults.push(written.fault(0, rules::INVALID_SCHEMA, reason, fix));
    }
    faults
}

/// Each keyword that is right in the schema's own draft, and wrong in 2020-12.
pub fn old_spellings(written: &Written<'_>) -> Vec<Fault> {
    let draft = Draft::of(written.root);
    let mut faults = Vec::new();
    for (index, node) in written.nodes() {
        for (keyword, value) in node {
            if last_draft_of(keyword, value).is_some_and(|last| draft <= last) {
                faults.push(old_spelling(written, index, keyword, rules::OLD_DRAFT));
            }
        }
    }
    faults
}

/// The last draft that has this spelling, unless 2020-12 has it.
fn last_draft_of(keyword: &str, value: &Value) -> Option<Draft> {
    match (keyword, value) {
        ("items", Value::Array(_)) => Some(Draft::Of2019),
        ("exclusiveMinimum" | "exclusiveMaximum", Value::Bool(_)) => Some(Draft::Four),
        ("$id", Value::String(id)) if id.trim_end_matches('#').contains('#') => Some(Draft::Seven),
        _ => None,
    }
}

fn old_spelling(written: &Written<'_>, index: usize, keyword: &str, rule: Rule) -> Fault {
    let at = |keyword| written.pointer_to(index, keyword);
    let node = written.places[index].node().cloned().unwrap_or_default();
    let (message, fix) = match keyword {
        "$id" => (
            "in draft 2020-12, `$id` has no fragment".to_owned(),
            fix::remove(&at("$id")),
        ),
        "items" if node::list(&node, "items").is_empty() => (
            "in draft 2020-12, `items` is one schema and never a list".to_owned(),
            fix::set(&at("items"), json!({})),
        ),
        "items" => {
            let rest = match node.get("additionalItems") {
                Some(_) => fix::rename(&at("additionalItems"), "items"),
                None => fix::set(&at("items"), json!({})),
            };
            let steps = [fix::rename(&at("items"), "prefixItems"), rest];
            let message = "in draft 2020-12, a tuple is `prefixItems` and not a list under `items`";
            (message.to_owned(), in_2020_12(written, steps))
        }
        _ => {
            let inclusive = keyword.replace("exclusiveM", "m");
            let before = node::take_each(&mut node.clone(), &[keyword, &inclusive]);
            let mut after = before.clone();
            upgrade(&mut after);
            let steps = [fix::between(&written.pointer(index), &before, &after)];
            let message = format!("in draft 2020-12, `{keyword}` is the bound itself");
            (message, in_2020_12(written, steps))
        }
    };
    written.fault(index, rule, message, fix)
}

/// The steps, and then one that stops the schema naming an older draft, which would misread them.
fn in_2020_12(written: &Written<'_>, steps: impl IntoIterator<Item = String>) -> String {
    let is_older = Draft::of(written.root) < Draft::Of2020;
    let last = is_older.then(|| fix::remove(&written.pointer_to(0, "$schema")));
    fix::steps(steps.into_iter().chain(last))
}

/// One keyword of one place.
struct Check<'c> {
    written: &'c Written<'c>,
    index: usize,
    keyword: &'c str,
    value: &'c Value,
    faults: &'c mut Vec<Fault>,
}

impl Check<'_> {
    fn run(&mut self) {
        let (keyword, value) = (self.keyword, self.value);
        let holds = keywords::lookup(keyword).holds;
        if let Some(last) = last_draft_of(keyword, value) {
            if Draft::of(self.written.root) > last {
                let rule = rules::INVALID_SCHEMA;
                self.faults
                    .push(old_spelling(self.written, self.index, keyword, rule));
            }
            return;
        }
        match (keyword, holds, value) {
            ("pattern", _, Value::String(pattern)) => self.pattern(pattern, None),
            (_, Holds::NamedSchemas, Value::Object(_)) => self.members(),
            (_, Holds::Schemas, Value::Array(list)) if !list.is_empty() => self.members(),
            (_, Holds::Schema, _) if is_schema(value) => {}
            _ if is_slip(keyword, value) => self.slip(),
            _ if fits_the_standard(keyword, value) => {}
            ("type", ..) => self.unknown_type(),
            _ => self.malformed(holds),
        }
    }

    fn pointer(&self) -> String {
        self.written.pointer_to(self.index, self.keyword)
    }

    fn report(&mut self, rule: Rule, message: String, fix: String) {
        let fault = self.written.fault(self.index, rule, message, fix);
        self.faults.push(fault);
    }

    /// A pattern is the keyword's value, or one of its keys.
    fn pattern(&mut self, pattern: &str, key: Option<&str>) {
        let pointer = key.map_or(self.pointer(), |key| fix::within(&self.pointer(), key));
        let meant = mended("pattern", &pattern.into()).unwrap_or_default();
        let meant = meant.as_str().unwrap_or(pattern);
        let shown = Value::from(cut(pattern));
        if !pattern_compiles(meant) {
            let message = format!("the pattern {shown} is not a regular expression of ECMAScript");
            let advice = "or else correct it".to_owned();
            let fix = fix::steps([fix::remove(&pointer), advice]);
            self.report(rules::INVALID_SCHEMA, message, fix);
        } else if meant != pattern {
            let message =
                format!("validators that match in Unicode mode can't read the pattern {shown}");
            let fix = match key {
                Some(_) => fix::rename(&pointer, meant),
                None => fix::set(&pointer, meant),
            };
            self.report(rules::LOOSE_PATTERN, message, fix);
        }
    }

    fn members(&mut self) {
        for (key, member) in held(self.keyword, self.value) {
            let key = key.unwrap_or_default();
            if self.keyword == "patternProperties" {
                self.pattern(&key, Some(&key));
            }
            if is_schema(member) || (self.keyword == "dependencies" && member.is_array()) {
                continue;
            }
            let pointer = fix::within(&self.pointer(), &key);
            let fix = match schema_meant_by(member) {
                Some(schema) => fix::set(&pointer, schema),
                None => fix::remove(&pointer),
            };
            let message = format!(
                "`{}` under `{}` is {}, and must be a schema",
                cut(&key),
                self.keyword,
                given(member)
            );
            self.report(rules::INVALID_SCHEMA, message, fix);
        }
    }

    fn slip(&mut self) {
        let mut steps = vec![match mended(self.keyword, self.value) {
            Some(meant) => fix::set(&self.pointer(), meant),
            None => fix::remove(&self.pointer()),
        }];
        let place = &self.written.places[self.index];
        if let ("required", Value::Bool(true)) = (self.keyword, self.value)
            && let ("properties", Some(name), Some(object)) =
                (place.keyword, &place.key, place.outer)
            && let Some(node) = self.written.places[object].node()
            && !node::required(node).any(|required| required == name)
        {
            let list = self.written.pointer_to(object, "required");
            steps.push(fix::add(&list, name.as_str()));
        }
        let shown = cut(&self.value.to_string());
        let message = format!("`{}` can't be {shown}", self.keyword);
        self.report(rules::INVALID_SCHEMA, message, fix::steps(steps));
    }

    fn unknown_type(&mut self) {
        let meant = match self.value {
            Value::Array(names) if names.is_empty() => None,
            Value::Array(names) => names.iter().map(type_meant_by).collect(),
            name => type_meant_by(name).map(Value::from),
        };
        let fix = match meant {
            Some(meant) => fix::set(&self.pointer(), meant),
            None => format!("make `{}` one of {}", self.pointer(), Types::ANY.spell()),
        };
        let message = format!("{} is not a type", cut(&self.value.to_string()));
        self.report(rules::INVALID_SCHEMA, message, fix);
    }

    fn malformed(&mut self, holds: Holds) {
        let expected = match (self.keyword, holds) {
            ("required", _) => "a list of names",
            ("multipleOf", _) => "a number above zero",
            ("dependentRequired", _) => "an object of lists of names",
            (_, Holds::NamedSchemas) => "an object of schemas",
            (_, Holds::Schemas) => "a list of one or more schemas",
            (_, Holds::Schema) => "a schema",
            (_, Holds::Count) => "a whole number that is not negative",
            (_, Holds::Number) => "a number",
            (_, Holds::Flag) => "true or false",
            (_, Holds::Text) => "a string",
            (_, Holds::List) => "a list",
            (_, Holds::Data) => "what the standard says of it",
        };
        let meant = match (holds, self.value) {
            (Holds::Schema, value) => schema_meant_by(value),
            (Holds::List, Value::String(only)) => Some(json!([only])),
            _ => None,
        };
        let fix = match meant {
            Some(meant) => fix::set(&self.pointer(), meant),
            None => format!("make `{}` {expected}", self.pointer()),
        };
        let shown = cut(&self.value.to_string());
        let message = format!("`{}` is {shown}, and must be {expected}", self.keyword);
        self.report(rules::INVALID_SCHEMA, message, fix);
    }
}

fn fits_the_standard(keyword: &str, value: &Value) -> bool {
    jsonschema::draft202012::meta::is_valid(&json!({keyword: value}))
}

/// A keyword's value as reading takes it. `None` if reading leaves the keyword out.
fn mended(keyword: &str, value: &Value) -> Option<Value> {
    let mut node = Node::from_iter([(keyword.to_owned(), value.clone())]);
    mend(&mut node, &Node::new());
    node.remove(keyword)
}

fn type_meant_by(name: &Value) -> Option<&'static str> {
    let name = name.as_str()?.to_ascii_lowercase();
    let known = TYPE_NAMES
        .iter()
        .find(|(_, others)| others.contains(&name.as_str()));
    match known {
        Some((meant, _)) => Some(meant),
        None => nearest(&name, TYPE_NAMES.map(|(name, _)| name)),
    }
}

/// People write a type's name where its schema belongs.
fn schema_meant_by(value: &Value) -> Option<Value> {
    if is_empty_schema(value) {
        return Some(json!({}));
    }
    Some(json!({"type": type_meant_by(value)?}))
}

fn broken_references(written: &Written<'_>) -> Vec<Fault> {
    let mut is_followed = HashMap::new();
    for node in written.document.nodes() {
        is_followed.insert(written.place_of(node), node.contains_key("$ref"));
    }
    let mut faults = Vec::new();
    for (index, place) in written.places.iter().enumerate() {
        let Some(reference) = walk::reference(place.schema) else {
            continue;
        };
        // The document has no definition that is never used.
        let is_broken = match is_followed.get(&Some(index)) {
            Some(is_followed) => !is_followed,
            None => local_pointer(reference).is_some_and(|to| written.root.pointer(&to).is_none()),
        };
        if is_broken {
            let shown = Value::from(cut(reference));
            let message = format!("the reference {shown} leads to nothing within the schema");
            let fix = mend_reference(written, index, reference);
            faults.push(written.fault(index, rules::INVALID_SCHEMA, message, fix));
        }
    }
    faults
}

fn mend_reference(written: &Written<'_>, index: usize, reference: &str) -> String {
    let pointer = written.pointer_to(index, "$ref");
    let wanted = reference.rsplit('/').next().unwrap_or_default();
    for keyword in ["$defs", "definitions"] {
        if written.root[keyword].get(wanted).is_some() {
            return fix::set(&pointer, format!("#/{keyword}/{wanted}"));
        }
    }
    format!("replace `{pointer}` with the keywords of the schema that it stands for")
}
