//! Objects to try.

use serde_json::Value;

use super::sampler::{Fill, Sampler, Take, VALUES_OF_A_MEMBER, Wish, edges};
use crate::{
    compare::{cases::Case, unions::tags},
    node::{self, Node},
};

impl<'a> Sampler<'a> {
    /// Objects with few fields and with all, and then with one field at a time that varies.
    pub(super) fn objects(&self, case: &Case<'a>, wish: Wish<'_>, take: Take<'_>) -> bool {
        let Some(plainest) = self.object(case, None, Fill::Tagged) else {
            return false;
        };
        let fills = [Fill::Required, Fill::All].into_iter();
        let others = fills.filter_map(|fill| self.object(case, None, fill));
        if take(plainest.clone()) || others.into_iter().any(&mut *take) {
            return true;
        }
        let mut names = case.names();
        names.extend(wish.near.iter().flat_map(|node| conditional_names(node)));
        let other = self.other_key(case, &|key| names.contains(&key));
        let count = wish.count.max(VALUES_OF_A_MEMBER);
        for name in names.into_iter().chain([other.as_str()]) {
            let Ok(place) = self.version.field(case, name) else {
                return true;
            };
            for value in self.several(&place, wish.near, count) {
                let object = self.object(case, Some((name, value)), Fill::Tagged);
                if object.is_some_and(&mut *take) {
                    return true;
                }
            }
        }
        let mut sizes = edges(wish.near, ["minProperties", "maxProperties"]).into_iter();
        sizes.any(|size| {
            let mut fields = node::into_node(plainest.clone());
            self.grow(case, &mut fields, size).is_some() && take(fields.into())
        })
    }

    pub(super) fn object(
        &self,
        case: &Case<'a>,
        given: Option<(&str, Value)>,
        fill: Fill,
    ) -> Option<Value> {
        let mut fields = Node::new();
        let (given_name, given_value) = given.unzip();
        for name in case.required() {
            // The given field keeps its place among the required ones.
            match given_name {
                Some(given) if given == name => _ = fields.insert(name.to_owned(), Value::Null),
                _ => self.add(case, &mut fields, name)?,
            }
        }
        fields.extend(given_name.map(str::to_owned).zip(given_value));
        let optional = match fill {
            Fill::All => case.names(),
            Fill::Tagged if case.is_branch => tags(&self.version, case).ok()?.into_keys().collect(),
            _ => Vec::new(),
        };
        for name in optional {
            self.add(case, &mut fields, name);
        }
        self.add_dependents(case, &mut fields);
        self.grow(case, &mut fields, case.count("minProperties"))?;
        Some(self.meet_conditions(case, fields.into()))
    }

    /// Gives a field its plainest value, unless it has one.
    fn add(&self, case: &Case<'a>, fields: &mut Node, name: &str) -> Option<()> {
        if !fields.contains_key(name) {
            let value = self.plainest(&self.version.field(case, name).ok()?)?;
            fields.insert(name.to_owned(), value);
        }
        Some(())
    }

    fn add_dependents(&self, case: &Case<'a>, fields: &mut Node) {
        if !case.has("dependentRequired") {
            return;
        }
        let mut pending: Vec<String> = fields.keys().cloned().collect();
        while let Some(name) = pending.pop() {
            let lists = case.all("dependentRequired");
            let needed = lists.filter_map(|all| all.get(&name)?.as_array()).flatten();
            for other in needed.filter_map(Value::as_str) {
                if !fields.contains_key(other) && self.add(case, fields, other).is_some() {
                    pending.push(other.to_owned());
                }
            }
        }
    }

    /// Adds fields, the declared ones first, until there are this many.
    fn grow(&self, case: &Case<'a>, fields: &mut Node, size: usize) -> Option<()> {
        if fields.len() >= size {
            return Some(());
        }
        for name in case.names() {
            if fields.len() < size {
                self.add(case, fields, name);
            }
        }
        while fields.len() < size {
            self.version.budget.spend(fields.len() / 8).ok()?;
            let is_taken = |key: &str| fields.contains_key(key) || case.declares(key);
            let key = self.other_key(case, &is_taken);
            self.add(case, fields, &key)?;
        }
        Some(())
    }

    /// An object that breaks an `if` or the like often lacks only one more field.
    fn meet_conditions(&self, case: &Case<'a>, object: Value) -> Value {
        if self.fits(case, &object) {
            return object;
        }
        for name in case.names() {
            let mut fields = node::into_node(object.clone());
            self.add(case, &mut fields, name);
            let larger = fields.into();
            if self.version.budget.spend_on(&larger, 1).is_err() {
                break;
            }
            if self.fits(case, &larger) {
                return larger;
            }
        }
        object
    }

    /// A key that an object allows, and that is none of those taken.
    pub(in crate::compare) fn other_key(
        &self,
        case: &Case<'a>,
        is_taken: &dyn Fn(&str) -> bool,
    ) -> String {
        let names: Vec<&Value> = case.all("propertyNames").collect();
        let mut found = None;
        if !names.is_empty() {
            self.offer(&names, Wish::ANY, &mut |value| {
                found = value.as_str().filter(|it| !is_taken(it)).map(str::to_owned);
                found.is_some()
            });
        }
        let mut key = found.unwrap_or_else(|| "other".to_owned());
        let mut number = 1;
        while is_taken(&key) {
            number += 1;
            key = format!("other{number}");
        }
        key
    }
}

/// The names whose presence a node looks at.
fn conditional_names(node: &Node) -> impl Iterator<Item = &str> {
    node::field_names(node).skip(node::entries(node, "properties").count())
}
