use std::{borrow::Cow, collections::HashSet, ops::Deref, ptr, slice};

use serde_json::{Value, json};

use crate::{
    keywords::{self, Role},
    node::{self, ANYTHING, Node},
    ops::equality::{is_among, shared_values},
    types::Types,
};

/// One alternative that a schema allows: the nodes that all hold at once, outermost first.
#[derive(Clone, Debug)]
pub struct Shape<'a> {
    parts: Vec<&'a Node>,
    types: Types,
    /// Each `const` and `enum` of the parts.
    lists: Vec<&'a [Value]>,
}

impl<'a> Shape<'a> {
    /// The shape of every value.
    pub(super) fn anything() -> Self {
        Self {
            parts: Vec::new(),
            types: Types::ANY,
            lists: Vec::new(),
        }
    }

    /// The shape of these nodes' own keywords.
    pub(super) fn of(nodes: impl IntoIterator<Item = &'a Node>) -> Self {
        let mut shape = Self::anything();
        nodes.into_iter().for_each(|node| shape.add(node));
        shape.narrow();
        shape
    }

    /// Makes a node's own keywords hold too.
    pub(super) fn add(&mut self, node: &'a Node) {
        let only = node::get(node, "const").map(slice::from_ref);
        let listed = node::get(node, "enum").and_then(Value::as_array);
        self.lists
            .extend(only.into_iter().chain(listed.map(Vec::as_slice)));
        self.parts.push(node);
        self.types = self.types & Types::declared(node);
        // Zod writes this for `undefined`, as a branch of nearly every optional value.
        if node::get(node, "not").is_some_and(node::is_blank) {
            self.rule_out();
        }
    }

    pub(super) fn rule_out(&mut self) {
        self.types = Types::NONE;
    }

    /// Two lists may have a type in common, and no value of it.
    fn narrow(&mut self) {
        if self.lists.len() > 1
            && let Some(common) = self.literals()
        {
            self.types = common.into_iter().map(Types::of).collect();
        }
    }

    /// A copy to which nothing more is added, if any value fits it.
    pub(super) fn finished(&self) -> Option<Self> {
        let mut shape = self.clone();
        shape.narrow();
        (shape.types != Types::NONE).then_some(shape)
    }

    /// The steps of one look at each of its parts and listed values.
    pub fn weight(&self) -> usize {
        let listed: usize = self.lists.iter().map(|list| list.len()).sum();
        (self.parts.len() + listed) / 4
    }

    /// The nodes that all hold at once, outermost first.
    pub fn parts(&self) -> &[&'a Node] {
        &self.parts
    }

    /// Equal for two shapes that are made of the very same nodes.
    pub fn identity(&self) -> Vec<*const Node> {
        self.parts.iter().map(|part| ptr::from_ref(*part)).collect()
    }

    /// The value of a keyword: the tightest if it is a bound, and else the outermost.
    pub fn get(&self, keyword: &str) -> Option<&'a Value> {
        let mut values = self
            .parts
            .iter()
            .filter_map(|part| node::get(part, keyword));
        let mut chosen = values.next()?;
        if let role @ (Role::LowerBound | Role::UpperBound) = keywords::lookup(keyword).role {
            for other in values {
                if role.is_tighter(other, chosen) {
                    chosen = other;
                }
            }
        }
        Some(chosen)
    }

    /// Whether some part has this keyword.
    pub fn has(&self, keyword: &str) -> bool {
        self.get(keyword).is_some()
    }

    /// The types that it allows.
    pub fn types(&self) -> Types {
        self.types
    }

    /// The types that it is meant for: those that it allows, or else the [implied](Types::implied).
    pub fn intended_types(&self) -> Types {
        if self.types != Types::ANY {
            return self.types;
        }
        let implied = self.parts.iter().find_map(|part| Types::implied(part));
        implied.unwrap_or(Types::ANY)
    }

    /// The only values that it allows, if it lists them.
    pub fn literals(&self) -> Option<Vec<&'a Value>> {
        shared_values(self.lists.iter().copied(), self.types)
    }

    /// Whether it lists its values.
    pub fn has_literals(&self) -> bool {
        !self.lists.is_empty()
    }

    /// Whether a value has one of its types, and is one of its listed values if it has any.
    pub fn admits(&self, value: &Value) -> bool {
        self.types.allows(value) && self.lists.iter().all(|list| is_among(value, *list))
    }

    /// The names of the declared properties, each once.
    pub fn property_names(&self) -> Vec<&'a str> {
        let mut seen = HashSet::new();
        let mut names = Vec::new();
        for part in &self.parts {
            for (name, _) in node::entries(part, "properties") {
                if self.parts.len() == 1 || seen.insert(name) {
                    names.push(name.as_str());
                }
            }
        }
        names
    }

    /// Whether it declares any property.
    pub fn has_properties(&self) -> bool {
        let has_some = |part: &&Node| node::entries(part, "properties").next().is_some();
        self.parts.iter().any(has_some)
    }

    /// Whether it declares this property.
    pub fn declares(&self, name: &str) -> bool {
        self.parts
            .iter()
            .any(|part| node::property(part, name).is_some())
    }

    /// The schemas that all hold of a declared property. There are none for any other name.
    pub fn declarations(&self, name: &str) -> Vec<&'a Value> {
        let mut schemas = Vec::new();
        let mut is_declared = false;
        for part in &self.parts {
            match node::property(part, name) {
                Some(schema) => {
                    is_declared = true;
                    schemas.push(schema);
                }
                None => schemas.extend(of_every_other_key(part)),
            }
        }
        if is_declared { schemas } else { Vec::new() }
    }

    /// The [declarations](Self::declarations) of a property, as one schema.
    pub fn declaration(&self, name: &str) -> Cow<'a, Value> {
        all_of(self.declarations(name))
    }

    /// The names of the required properties.
    pub fn required(&self) -> impl Iterator<Item = &'a str> {
        self.parts.iter().flat_map(|part| node::required(part))
    }

    /// Whether it requires this property.
    pub fn requires(&self, name: &str) -> bool {
        self.required().any(|required| required == name)
    }

    /// Whether it says nothing of the keys that it doesn't declare.
    pub fn is_silent_on_other_keys(&self) -> bool {
        !self.has("additionalProperties") && !self.has("patternProperties")
    }

    /// What may be under a key that is not declared: for each part that has a say, the schemas of
    /// which one applies. Patterns are not matched, so each of them may.
    pub(super) fn other_keys(&self) -> Vec<Vec<&'a Value>> {
        let mut conditions = Vec::new();
        for part in &self.parts {
            let patterned = node::entries(part, "patternProperties");
            let mut choices: Vec<&Value> = patterned.map(|(_, schema)| schema).collect();
            match node::get(part, "additionalProperties") {
                Some(rest) => choices.push(rest),
                None if choices.is_empty() => continue,
                None => choices.push(&ANYTHING),
            }
            conditions.push(choices);
        }
        conditions
    }

    /// How many leading items have a schema of their own.
    pub fn slot_count(&self) -> usize {
        let counts = self
            .parts
            .iter()
            .map(|part| node::list(part, "prefixItems").len());
        counts.max().unwrap_or(0)
    }

    /// The schemas of an array's item. All of them hold.
    pub fn item_schemas(&self, index: usize) -> Vec<&'a Value> {
        let of_part = |part: &&'a Node| {
            let slot = node::list(part, "prefixItems").get(index);
            slot.or(node::get(part, "items"))
        };
        self.parts.iter().filter_map(of_part).collect()
    }

    /// The [schemas of an item](Self::item_schemas), as one.
    pub fn item_schema(&self, index: usize) -> Cow<'a, Value> {
        all_of(self.item_schemas(index))
    }
}

/// What a node asks of each key that it doesn't declare. If it forbids them, and another part
/// declares one, that is meant to extend the object.
fn of_every_other_key(node: &Node) -> Option<&Value> {
    let rest = node::get(node, "additionalProperties")?;
    (rest.is_object() && !node.contains_key("patternProperties")).then_some(rest)
}

fn all_of(mut schemas: Vec<&Value>) -> Cow<'_, Value> {
    schemas.dedup();
    match schemas.as_slice() {
        [] => Cow::Borrowed(&ANYTHING),
        [only] => Cow::Borrowed(only),
        all => Cow::Owned(json!({"allOf": all})),
    }
}

/// The alternatives that a schema allows. It reads as a slice of [`Shape`]s.
#[derive(Clone, Debug, Default)]
pub struct Shapes<'a>(Vec<Shape<'a>>);

impl<'a> Shapes<'a> {
    /// The types that any of them allows.
    pub fn types(&self) -> Types {
        self.iter().map(Shape::types).collect()
    }

    /// The types that any of them is [meant for](Shape::intended_types).
    pub fn intended_types(&self) -> Types {
        self.iter().map(Shape::intended_types).collect()
    }

    /// The only values that they allow, if each lists its own.
    pub fn literals(&self) -> Option<Vec<&'a Value>> {
        static NULL: Value = Value::Null;
        let mut all = Vec::new();
        for shape in self {
            match shape.literals() {
                Some(listed) => all.extend(listed),
                None if shape.types() == Types::NULL => all.push(&NULL),
                None => return None,
            }
        }
        Some(all)
    }

    /// Those that allow one of these types.
    pub fn of_type(&self, types: Types) -> Vec<&Shape<'a>> {
        self.iter()
            .filter(|shape| shape.types().overlaps(types))
            .collect()
    }

    /// Each once. One definition is reached along many branches of a recursive union.
    pub(super) fn distinct(mut self) -> Self {
        if self.len() > 1 {
            let mut seen = HashSet::new();
            self.0.retain(|shape| seen.insert(shape.identity()));
        }
        self
    }
}

impl<'a> Deref for Shapes<'a> {
    type Target = [Shape<'a>];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<'a> FromIterator<Shape<'a>> for Shapes<'a> {
    fn from_iter<I: IntoIterator<Item = Shape<'a>>>(shapes: I) -> Self {
        Self(shapes.into_iter().collect())
    }
}

impl<'a> IntoIterator for Shapes<'a> {
    type Item = Shape<'a>;
    type IntoIter = std::vec::IntoIter<Shape<'a>>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'s, 'a> IntoIterator for &'s Shapes<'a> {
    type Item = &'s Shape<'a>;
    type IntoIter = std::slice::Iter<'s, Shape<'a>>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}
