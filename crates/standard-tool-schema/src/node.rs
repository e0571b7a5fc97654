//! Reading and editing the keywords of one schema. Every edit keeps the order of the others.

use serde_json::{Map, Value};

/// The keywords of one schema.
pub type Node = Map<String, Value>;

/// The schema that every value fits.
pub static ANYTHING: Value = Value::Bool(true);

/// A keyword's value. A node has a handful, so a scan is several times quicker than hashing.
#[inline]
pub fn get<'a>(node: &'a Node, keyword: &str) -> Option<&'a Value> {
    let (_, value) = node.iter().find(|(name, _)| *name == keyword)?;
    Some(value)
}

/// Whether the node has one of these keywords.
pub fn has_any(node: &Node, keywords: &[&str]) -> bool {
    node.keys().any(|name| keywords.contains(&name.as_str()))
}

/// The members of a keyword's list. Anything but a list has none.
pub fn list<'a>(node: &'a Node, keyword: &str) -> &'a [Value] {
    match get(node, keyword) {
        Some(Value::Array(members)) => members,
        _ => &[],
    }
}

/// The entries of a keyword's object, such as those of `properties`. Anything else has none.
pub fn entries<'a>(
    node: &'a Node,
    keyword: &str,
) -> impl Iterator<Item = (&'a String, &'a Value)> + use<'a> {
    let object = get(node, keyword).and_then(Value::as_object);
    object.into_iter().flatten()
}

/// The schema of a property that the node itself declares.
pub fn property<'a>(node: &'a Node, name: &str) -> Option<&'a Value> {
    get(node, "properties")?.get(name)
}

/// The names that the node itself requires.
pub fn required(node: &Node) -> impl Iterator<Item = &str> {
    list(node, "required").iter().filter_map(Value::as_str)
}

/// The names of the fields that the node itself declares, requires, or makes others depend on.
pub fn field_names(node: &Node) -> impl Iterator<Item = &str> {
    let keyed = ["properties", "dependentRequired", "dependentSchemas"].into_iter();
    let keys = keyed.flat_map(|keyword| entries(node, keyword).map(|(name, _)| name.as_str()));
    let needed = entries(node, "dependentRequired").filter_map(|(_, names)| names.as_array());
    keys.chain(required(node))
        .chain(needed.flatten().filter_map(Value::as_str))
}

/// Removes a key. `Map::remove` would disturb the order under `preserve_order`.
pub fn remove(node: &mut Node, keyword: &str) -> Option<Value> {
    let (_, value) = node.iter_mut().find(|(name, _)| *name == keyword)?;
    let value = value.take();
    node.retain(|name, _| name != keyword);
    Some(value)
}

/// Takes out the keywords that are `wanted`.
pub fn take_where(node: &mut Node, wanted: impl Fn(&str) -> bool) -> Node {
    let all = std::mem::take(node);
    let (taken, kept) = all.into_iter().partition(|(keyword, _)| wanted(keyword));
    *node = kept;
    taken
}

/// Takes out these keywords, in the order given.
pub fn take_each(node: &mut Node, keywords: &[&str]) -> Node {
    let mut taken = Node::new();
    for keyword in keywords {
        if let Some(value) = remove(node, keyword) {
            taken.insert((*keyword).to_owned(), value);
        }
    }
    taken
}

/// Renames a key in its place.
pub fn rename(node: &mut Node, from: &str, to: &str) {
    if get(node, from).is_some() {
        rename_each(node, |key| (key == from).then_some(to));
    }
}

/// Renames, in its place, each key for which `new_name` gives another.
pub fn rename_each<'n>(object: &mut Node, new_name: impl Fn(&str) -> Option<&'n str>) {
    for (key, value) in std::mem::take(object) {
        let key = new_name(&key).map_or(key, str::to_owned);
        object.insert(key, value);
    }
}

/// Adds to the end of a keyword's list, which is begun if need be.
pub fn push(node: &mut Node, keyword: &str, member: Value) {
    let list = node.entry(keyword).or_insert(Value::Array(Vec::new()));
    if let Value::Array(members) = list {
        members.push(member);
    }
}

/// Adds a condition that must hold beside the node's own keywords.
pub fn also(node: &mut Node, condition: Value) {
    push(node, "allOf", condition);
}

/// Sets a keyword, or adds it as a [condition](also) if the node has one of that name already.
pub fn set_or_also(node: &mut Node, keyword: &str, value: Value) {
    if node.contains_key(keyword) {
        also(node, Value::from_iter([(keyword, value)]));
    } else {
        node.insert(keyword.to_owned(), value);
    }
}

/// Removes a keyword, and gives the members of its list.
pub fn take_list(node: &mut Node, keyword: &str) -> Vec<Value> {
    remove(node, keyword).map(into_list).unwrap_or_default()
}

/// The members of a list. Anything else has none.
pub fn into_list(value: Value) -> Vec<Value> {
    match value {
        Value::Array(members) => members,
        _ => Vec::new(),
    }
}

/// The keywords of a schema. `true` and `false` have none.
pub fn into_node(schema: Value) -> Node {
    match schema {
        Value::Object(node) => node,
        _ => Node::new(),
    }
}

/// Whether a value has the form of a schema.
pub fn is_schema(value: &Value) -> bool {
    value.is_object() || value.is_boolean()
}

/// Whether a schema is `true` or `{}`.
pub fn is_blank(schema: &Value) -> bool {
    *schema == true || schema.as_object().is_some_and(Node::is_empty)
}

/// Whether the schema under `propertyNames` lets every key through.
pub fn allows_any_key(names: &Value) -> bool {
    is_blank(names) || *names == serde_json::json!({"type": "string"})
}
