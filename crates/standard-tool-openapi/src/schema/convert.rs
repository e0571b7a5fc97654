//! Converts one schema of the document.

use std::{collections::HashSet, ptr};

use serde_json::{Value, json};
use standard_tool_schema::{
    Node, Types,
    document::{mend::is_empty_schema, openapi},
    keywords::{self, Holds, Role},
    node,
    ops::nullable::allow_null,
};

use super::{
    converter::Converter,
    family::branches,
    files::{file_schema, is_file},
    fragment::{Fragment, FragmentId, Mode, Scope, too_large, weight},
    subtypes::extends,
};
use crate::{
    document::{entries, items, reference, text},
    error::Reason,
    limits,
};

type Hidden<'a> = HashSet<&'a str>;

pub(super) struct Conversion<'a, 'c> {
    converter: &'c mut Converter<'a>,
    id: FragmentId,
    root: &'a Value,
    fragment: Fragment,
}

/// Where a subschema stands in its fragment.
#[derive(Clone, Copy)]
struct Place<'a, 'h> {
    mode: Mode,
    depth: usize,
    /// It applies to the same value as the fragment does.
    in_place: bool,
    /// The properties that other schemas of the same value mark as `readOnly` (for output, `writeOnly`).
    hidden: Option<&'h Hidden<'a>>,
    /// It is the parent of the fragment, copied in without the list of its children.
    as_parent: bool,
    /// A reference here is to a type that is being extended, and not to a choice among its subtypes.
    inherits: bool,
}

impl Place<'_, '_> {
    /// The place of the subschemas under a keyword.
    fn under(self, keyword: &str) -> Self {
        // Taking a name out of a condition would change what it tests.
        if keyword == "not" || keyword == "if" {
            return Self {
                hidden: None,
                ..self
            };
        }
        if keywords::lookup(keyword).role == Role::InPlace {
            return self;
        }
        let mode = match (self.mode, keyword) {
            (Mode::Output, _) => Mode::Output,
            (Mode::Multipart, "properties") | (Mode::Part, "items") => Mode::Part,
            _ => Mode::Input,
        };
        Self {
            mode,
            in_place: false,
            inherits: false,
            hidden: None,
            ..self
        }
    }

    fn hides(self, name: &str) -> bool {
        self.hidden.is_some_and(|hidden| hidden.contains(name))
    }
}

impl<'a, 'c> Conversion<'a, 'c> {
    pub(super) fn run(
        converter: &'c mut Converter<'a>,
        id: FragmentId,
        root: &'a Value,
        mode: Mode,
        scope: Scope,
    ) -> Result<Fragment, Reason> {
        let inherits = converter.document.is_in_hierarchy(root);
        let mut this = Self {
            converter,
            id,
            root,
            fragment: Fragment::default(),
        };
        let place = Place {
            mode,
            depth: 0,
            in_place: true,
            hidden: None,
            as_parent: false,
            inherits,
        };
        this.fragment.schema = match scope {
            Scope::Itself => this.schema(root, place)?,
            Scope::WithSubtypes => this.choice_of_subtypes(place)?,
        };
        this.fragment.references.sort_unstable();
        this.fragment.references.dedup();
        Ok(this.fragment)
    }

    /// Each subtype under its tag, and the parent itself under any other.
    fn choice_of_subtypes(&mut self, place: Place<'a, '_>) -> Result<Value, Reason> {
        let subtypes = self.converter.document.subtypes(self.root);
        let (mut options, mut taken) = (Vec::new(), Vec::new());
        for subtype in subtypes {
            self.grow(64 + subtype.pointer.len())?;
            let id = self.converter.fragment(subtype.schema, place.mode)?;
            let mut option = self.link(id, &subtype.pointer, place);
            if !subtype.tags.is_empty() {
                option["properties"] = json!({subtype.property: {"enum": subtype.tags}});
                option["required"] = json!([subtype.property]);
            }
            taken.extend(&subtype.tags);
            options.push(option);
        }
        let id = self.converter.fragment(self.root, place.mode)?;
        let mut parent = self.link(id, "", place);
        if let (Some(subtype), false) = (subtypes.first(), taken.is_empty()) {
            parent["properties"] = json!({subtype.property: {"not": {"enum": taken}}});
        }
        options.push(parent);
        Ok(json!({"anyOf": options}))
    }

    fn grow(&mut self, bytes: usize) -> Result<(), Reason> {
        self.fragment.bytes += bytes;
        self.converter.document.spend(bytes)?;
        if self.fragment.bytes > limits::SCHEMA_BYTES {
            Err(too_large())
        } else {
            Ok(())
        }
    }

    fn schema(&mut self, written: &'a Value, place: Place<'a, '_>) -> Result<Value, Reason> {
        self.grow(4)?;
        if place.depth > limits::NESTING {
            return Err(format!(
                "a schema is nested more than {} levels deep",
                limits::NESTING
            ));
        }
        let mut node = match written {
            Value::Object(_) if place.mode == Mode::Part && is_file(written) => {
                self.file(written)?
            }
            Value::Object(own) => self.node(written, own, place)?,
            Value::Bool(_) => return Ok(written.clone()),
            _ if is_empty_schema(written) => Node::new(),
            _ => return Err("a schema must be an object".to_owned()),
        };
        if openapi::is_nullable(written) {
            allow_null(&mut node);
        }
        Ok(node.into())
    }

    fn file(&mut self, written: &'a Value) -> Result<Node, Reason> {
        let mut file = file_schema();
        if let Some(description) = text(&written["description"]) {
            file["description"] = description.into();
        }
        if openapi::named_types(written).is_some_and(Types::names_null) {
            file["type"] = json!(["object", "null"]);
        }
        if self.converter.document.may_be_secret(written)? {
            file["writeOnly"] = true.into();
        }
        self.grow(weight(&file))?;
        Ok(node::into_node(file))
    }

    /// Converts the keywords of `written`, which are `own`.
    fn node(
        &mut self,
        written: &'a Value,
        own: &'a Node,
        place: Place<'a, '_>,
    ) -> Result<Node, Reason> {
        let document = self.converter.document;
        let only_describing = document.ignores_siblings && reference(written).is_some();
        let mut hidden = place.hidden.cloned().unwrap_or_default();
        document.spend(hidden.len() + own.len())?;
        if !only_describing && node::has_any(own, &["properties", "required", "allOf"]) {
            hidden.extend(document.flagged(&document.family(written)?, flag(place.mode))?);
        }
        let here = Place {
            depth: place.depth + 1,
            hidden: Some(&hidden),
            as_parent: false,
            inherits: place.inherits || extends(written),
            ..place
        };

        let (mut node, mut all_of) = (Node::new(), Vec::new());
        for (keyword, value) in entries(written) {
            match keyword {
                "$ref" => {
                    let pointer = value.as_str().ok_or("a `$ref` must be a string")?;
                    all_of.insert(0, self.reference(pointer, here)?);
                }
                // The one use that documents make of these is a schema that contains itself.
                "$recursiveRef" | "$dynamicRef" if !only_describing => {
                    if keyword == "$recursiveRef" || self.root.get("$dynamicAnchor").is_some() {
                        all_of.push(self.link(self.id, "", here));
                    }
                }
                _ if !openapi::counts(keyword, written, only_describing) => {}
                // Swashbuckle and NSwag close each type of a hierarchy, which would refuse the fields of the others.
                "additionalProperties" if place.inherits && *value == false => {}
                "allOf" => all_of.extend(self.list(value, here)?),
                "anyOf" | "oneOf" if place.as_parent || items(value).is_empty() => {}
                // The branches of a `oneOf` often overlap, and the API takes what a validator would
                // then refuse.
                "anyOf" | "oneOf" => {
                    let union = self.union(value, here)?;
                    if node.contains_key("anyOf") {
                        all_of.push(json!({"anyOf": union}));
                    } else {
                        node.insert("anyOf".to_owned(), union);
                    }
                }
                _ => {
                    self.grow(keyword.len() + 4)?;
                    node.insert(keyword.to_owned(), self.held(keyword, value, here)?);
                }
            }
        }

        let ignored = Node::new();
        let counted = if only_describing { &ignored } else { own };
        self.converter.speller.respell(&mut node, counted);
        if move_enum_to_items(&mut node)
            && let Some(Value::Object(item)) = node.get_mut("items")
        {
            self.converter.speller.respell(item, &ignored);
            retype_enum(item);
        }
        retype_enum(&mut node);
        hide_required(&mut node, &hidden);
        add_all_of(&mut node, all_of);
        Ok(node)
    }

    /// Copies the value of one keyword, with its subschemas converted.
    fn held(
        &mut self,
        keyword: &str,
        value: &'a Value,
        here: Place<'a, '_>,
    ) -> Result<Value, Reason> {
        match (keywords::lookup(keyword).holds, value) {
            (Holds::NamedSchemas, Value::Object(_)) => self.map(keyword, value, here),
            (Holds::Schema, Value::Object(_)) => self.schema(value, here.under(keyword)),
            (_, Value::Array(_)) if keyword == "items" || keyword == "prefixItems" => {
                Ok(self.list(value, here.under(keyword))?.into())
            }
            _ => {
                self.grow(weight(value))?;
                Ok(value.clone())
            }
        }
    }

    fn list(&mut self, list: &'a Value, place: Place<'a, '_>) -> Result<Vec<Value>, Reason> {
        items(list)
            .iter()
            .map(|member| self.schema(member, place))
            .collect()
    }

    fn union(&mut self, list: &'a Value, place: Place<'a, '_>) -> Result<Value, Reason> {
        let convert = |branch: &'a Value| match openapi::bare_null(branch) {
            Some(null) => Ok(null),
            None => self.schema(branch, place),
        };
        items(list).iter().map(convert).collect()
    }

    fn map(&mut self, keyword: &str, map: &'a Value, here: Place<'a, '_>) -> Result<Value, Reason> {
        let mut named = Node::new();
        for (name, member) in entries(map) {
            if keyword == "properties" && here.hides(name) {
                continue;
            }
            // Without its entry, `additionalProperties` would refuse the names that it allowed.
            if keyword == "patternProperties" && !self.converter.speller.can_run(name) {
                named.insert(String::new(), json!({}));
                continue;
            }
            self.grow(name.len() + 4)?;
            // Anything else, such as a `description` that slipped one level in, is left out.
            if keyword == "dependencies" && member.is_array() {
                self.grow(weight(member))?;
                named.insert(name.to_owned(), member.clone());
            } else if node::is_schema(member) || is_empty_schema(member) {
                named.insert(name.to_owned(), self.schema(member, here.under(keyword))?);
            }
        }
        Ok(named.into())
    }

    /// A reference stays one, unless its target has to differ here from how it is elsewhere.
    fn reference(&mut self, pointer: &str, here: Place<'a, '_>) -> Result<Value, Reason> {
        let target = self.converter.document.target(pointer)?;
        let document = self.converter.document;
        let resolved = document.resolve(target).unwrap_or(target);
        if here.mode != Mode::Output && !document.subtypes(resolved).is_empty() {
            self.grow(pointer.len())?;
            let own = self.converter.fragment(resolved, here.mode)?;
            if here.inherits {
                return if self.hides_more(resolved, here)? {
                    self.schema(resolved, here)
                } else {
                    Ok(self.link(own, pointer, here))
                };
            }
            // It is named here, since the choice has no pointer to it.
            self.converter.reference_to(own, pointer, here.mode);
            let choice = self
                .converter
                .fragment_of(resolved, here.mode, Scope::WithSubtypes);
            return Ok(self.link(choice, &format!("{pointer}OrSubtype"), here));
        }
        if here.in_place && self.is_parent(target)? {
            let as_parent = Place {
                as_parent: true,
                ..here
            };
            return self.schema(target, as_parent);
        }
        if self.hides_more(target, here)? {
            return self.schema(target, here);
        }
        let id = self.converter.fragment(target, here.mode)?;
        self.grow(pointer.len())?;
        Ok(self.link(id, pointer, here))
    }

    /// Whether a schema lists this fragment among its children. `Cat: allOf: [Pet]` with
    /// `Pet: oneOf: [Cat, Dog]` is how OpenAPI spells inheritance, and a loop to a validator.
    fn is_parent(&self, target: &'a Value) -> Result<bool, Reason> {
        if self.root.get("allOf").is_none() || ptr::eq(target, self.root) {
            return Ok(false);
        }
        let document = self.converter.document;
        document.spend(16 * branches(target).count())?;
        let is_root = |pointer| {
            document
                .target(pointer)
                .is_ok_and(|child| ptr::eq(child, self.root))
        };
        Ok(branches(target).filter_map(reference).any(is_root))
    }

    /// Whether a schema names a property that is hidden here, and that it would not hide itself.
    fn hides_more(&self, target: &'a Value, here: Place<'a, '_>) -> Result<bool, Reason> {
        if here.hidden.is_none_or(Hidden::is_empty) {
            return Ok(false);
        }
        let document = self.converter.document;
        let family = document.family(target)?;
        let own = document.flagged(&family, flag(here.mode))?;
        let mut names = document.required(&family)?;
        for (name, _) in document.properties(&family)? {
            names.push(name);
        }
        Ok(names
            .iter()
            .any(|name| here.hides(name) && !own.contains(name)))
    }

    fn link(&mut self, id: FragmentId, pointer: &str, here: Place<'a, '_>) -> Value {
        self.fragment.references.push(id);
        if here.in_place {
            self.fragment.in_place.push(id);
        }
        json!({"$ref": self.converter.reference_to(id, pointer, here.mode)})
    }
}

/// Springfox and swaggo put the items' `enum` on the list.
fn move_enum_to_items(node: &mut Node) -> bool {
    let is_misplaced = node.get("type").is_some_and(|types| {
        *types == "array"
            || items(types).first().is_some_and(|it| it == "array") && items(types)[1..] == ["null"]
    }) && node
        .get("enum")
        .is_some_and(|values| !items(values).iter().any(Value::is_array));
    if is_misplaced
        && let Some(values) = node::remove(node, "enum")
        && let Value::Object(item) = node.entry("items").or_insert_with(|| json!({}))
        && !node::has_any(item, &["enum", "$ref"])
    {
        item.insert("enum".to_owned(), values);
    }
    is_misplaced
}

/// Generators write `"1"` in the `enum` of an integer, and YAML reads `1` in that of a string.
fn retype_enum(node: &mut Node) {
    let types = node.get("type").map(|types| json!({"type": types}));
    let (Some(types), Some(Value::Array(values))) = (
        types.as_ref().and_then(openapi::named_types),
        node.get_mut("enum"),
    ) else {
        return;
    };
    for value in values.iter_mut().filter(|value| !types.allows(value)) {
        let other = match &*value {
            Value::String(text) => serde_json::from_str(text).ok(),
            Value::Number(_) | Value::Bool(_) => Some(value.to_string().into()),
            _ => None,
        };
        if let Some(other) = other.filter(|other| types.allows(other)) {
            *value = other;
        }
    }
}

fn hide_required(node: &mut Node, hidden: &Hidden<'_>) {
    let Some(Value::Array(names)) = node.get_mut("required") else {
        return;
    };
    names.retain(|name| !name.as_str().is_some_and(|name| hidden.contains(name)));
    if names.is_empty() {
        node::remove(node, "required");
    }
}

/// Makes these schemas hold too. A lone reference needs no `allOf` around it.
fn add_all_of(node: &mut Node, mut members: Vec<Value>) {
    members.retain(|member| !node::is_blank(member));
    match members.as_mut_slice() {
        [] => {}
        [Value::Object(only)] if only.len() == 1 && only.contains_key("$ref") => node.append(only),
        _ => _ = node.insert("allOf".to_owned(), members.into()),
    }
}

/// The flag of the properties that never travel in this direction.
fn flag(mode: Mode) -> &'static str {
    if mode == Mode::Output {
        "writeOnly"
    } else {
        "readOnly"
    }
}
