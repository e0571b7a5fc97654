//! Converts one schema of the document.

use std::{collections::HashSet, ptr};

use serde_json::{Map, Value, json};

use super::{
    Converter, Fragment, FragmentId, Mode,
    files::{file_schema, is_file},
    fragments::too_large,
    keywords::{self, ANNOTATIONS},
};
use crate::{
    document::{branches, entries, has_type, is_null_branch, items, reference, text},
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
}

impl Place<'_, '_> {
    /// The place of a property or an item.
    fn inside(self, keyword: &str) -> Self {
        let mode = match (self.mode, keyword) {
            (Mode::Output, _) => Mode::Output,
            (Mode::Multipart, "properties") | (Mode::Part, "items") => Mode::Part,
            _ => Mode::Input,
        };
        Self {
            mode,
            in_place: false,
            hidden: None,
            ..self
        }
    }
}

impl<'a, 'c> Conversion<'a, 'c> {
    pub(super) fn run(
        converter: &'c mut Converter<'a>,
        id: FragmentId,
        root: &'a Value,
        mode: Mode,
    ) -> Result<Fragment, Reason> {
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
        };
        this.fragment.schema = this.schema(root, place)?;
        this.fragment.references.sort_unstable();
        this.fragment.references.dedup();
        Ok(this.fragment)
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

    fn schema(&mut self, node: &'a Value, place: Place<'a, '_>) -> Result<Value, Reason> {
        self.grow(4)?;
        if place.depth > limits::NESTING {
            return Err(format!(
                "a schema is nested more than {} levels deep",
                limits::NESTING
            ));
        }
        match node {
            Value::Object(_) => {}
            Value::Bool(_) => return Ok(node.clone()),
            Value::Null => return Ok(json!({})),
            _ => return Err("a schema must be an object".to_owned()),
        }
        let mut out = if place.mode == Mode::Part && is_file(node) {
            self.file(node)?
        } else {
            self.object(node, place)?
        };
        if node["nullable"] == true {
            out = keywords::allow_null(out);
        }
        Ok(out.into())
    }

    fn file(&mut self, node: &Value) -> Result<Map<String, Value>, Reason> {
        let mut file = file_schema();
        if let Some(description) = text(&node["description"]) {
            file["description"] = description.into();
        }
        if has_type(node, "null") {
            file["type"] = json!(["object", "null"]);
        }
        self.grow(keywords::text_len(&file))?;
        Ok(file.as_object_mut().map(std::mem::take).unwrap_or_default())
    }

    fn object(
        &mut self,
        node: &'a Value,
        place: Place<'a, '_>,
    ) -> Result<Map<String, Value>, Reason> {
        let document = self.converter.document;
        let annotations_only = document.ignores_siblings && reference(node).is_some();
        let mut hidden = place.hidden.cloned().unwrap_or_default();
        document.spend(hidden.len() + entries(node).count())?;
        if !annotations_only
            && ["properties", "required", "allOf"]
                .iter()
                .any(|key| node.get(key).is_some())
        {
            hidden.extend(document.flagged(&document.family(node)?, flag(place.mode))?);
        }
        let here = Place {
            depth: place.depth + 1,
            hidden: Some(&hidden),
            as_parent: false,
            ..place
        };

        let (mut out, mut all_of) = (Map::new(), Vec::new());
        for (keyword, value) in entries(node) {
            let converted = match keyword {
                "$ref" => {
                    let pointer = value.as_str().ok_or("a `$ref` must be a string")?;
                    all_of.insert(0, self.reference(pointer, here)?);
                    None
                }
                _ if annotations_only && !ANNOTATIONS.contains(&keyword) => None,
                // The one use that documents make of these is a schema that contains itself.
                "$recursiveRef" | "$dynamicRef" => {
                    if keyword == "$recursiveRef" || self.root.get("$dynamicAnchor").is_some() {
                        all_of.push(self.link(self.id, "", here));
                    }
                    None
                }
                "allOf" => {
                    all_of.extend(self.list(value, here)?);
                    None
                }
                "anyOf" | "oneOf" if place.as_parent || items(value).is_empty() => None,
                // The branches of a `oneOf` often overlap, and the API takes what a validator would then refuse.
                "anyOf" | "oneOf" if out.contains_key("anyOf") => {
                    all_of.push(json!({"anyOf": self.union(value, here)?}));
                    None
                }
                "anyOf" | "oneOf" => Some(("anyOf", self.union(value, here)?)),
                _ => self.keyword(node, keyword, value, here)?,
            };
            if let Some((keyword, value)) = converted {
                self.grow(keyword.len() + 4)?;
                out.insert(keyword.to_owned(), value);
            }
        }

        all_of.retain(|member| *member != true && *member != json!({}));
        match all_of.as_slice() {
            [] => {}
            [Value::Object(only)] if only.len() == 1 && only.contains_key("$ref") => {
                out.extend(only.clone())
            }
            _ => drop(out.insert("allOf".to_owned(), all_of.into())),
        }
        Ok(out)
    }

    fn keyword(
        &mut self,
        node: &'a Value,
        keyword: &'a str,
        value: &'a Value,
        here: Place<'a, '_>,
    ) -> Result<Option<(&'a str, Value)>, Reason> {
        let is_schema = value.is_object() || value.is_boolean();
        let converted = match keyword {
            "items" | "prefixItems" if !items(value).is_empty() => Some((
                "prefixItems",
                self.list(value, here.inside(keyword))?.into(),
            )),
            "additionalItems" if is_schema && node["items"].is_array() => {
                Some(("items", self.schema(value, here.inside(keyword))?))
            }
            "items"
            | "contains"
            | "unevaluatedItems"
            | "additionalProperties"
            | "unevaluatedProperties"
            | "propertyNames"
                if is_schema =>
            {
                Some((keyword, self.schema(value, here.inside(keyword))?))
            }
            "then" | "else" if is_schema => Some((keyword, self.schema(value, here)?)),
            // Taking a name out of a condition would change what it tests.
            "not" | "if" if is_schema => Some((
                keyword,
                self.schema(
                    value,
                    Place {
                        hidden: None,
                        ..here
                    },
                )?,
            )),
            "properties" | "patternProperties" | "dependentSchemas" if value.is_object() => {
                Some((keyword, self.map(keyword, value, here)?))
            }
            _ => {
                let plain = match (keyword, value, here.hidden) {
                    ("required", _, Some(hidden)) => {
                        Some((keyword, keywords::names(value, hidden)))
                            .filter(|(_, names)| !items(names).is_empty())
                    }
                    ("pattern", Value::String(pattern), _) if self.converter.compiles(pattern) => {
                        Some((keyword, value.clone()))
                    }
                    _ => keywords::plain(node, keyword, value),
                };
                self.grow(
                    plain
                        .as_ref()
                        .map_or(0, |(_, value)| keywords::text_len(value)),
                )?;
                plain
            }
        };
        Ok(converted)
    }

    fn list(&mut self, list: &'a Value, place: Place<'a, '_>) -> Result<Vec<Value>, Reason> {
        items(list)
            .iter()
            .map(|member| self.schema(member, place))
            .collect()
    }

    fn union(&mut self, list: &'a Value, place: Place<'a, '_>) -> Result<Value, Reason> {
        let convert =
            |branch: &'a Value| match is_null_branch(branch) && branch.get("type").is_none() {
                true => Ok(json!({"type": "null"})),
                false => self.schema(branch, place),
            };
        items(list).iter().map(convert).collect()
    }

    fn map(&mut self, keyword: &str, map: &'a Value, here: Place<'a, '_>) -> Result<Value, Reason> {
        let mut out = Map::new();
        for (name, member) in entries(map) {
            let (name, place) = match keyword {
                "dependentSchemas" => (name, here),
                "properties" if here.hidden.is_some_and(|hidden| hidden.contains(name)) => continue,
                // Without its entry, `additionalProperties` would refuse the names that the pattern allowed.
                "patternProperties" if !self.converter.compiles(name) => {
                    out.insert(String::new(), json!({}));
                    continue;
                }
                _ => (name, here.inside(keyword)),
            };
            self.grow(name.len() + 4)?;
            // A stray `required: true` or `description` that slipped one level in is not a property.
            if matches!(member, Value::Object(_) | Value::Bool(_) | Value::Null) {
                out.insert(name.to_owned(), self.schema(member, place)?);
            }
        }
        Ok(out.into())
    }

    /// A reference stays one, unless its target has to differ here from how it is elsewhere.
    fn reference(&mut self, pointer: &str, here: Place<'a, '_>) -> Result<Value, Reason> {
        let document = self.converter.document;
        let target = document.target(pointer)?;

        // `Cat: allOf: [Pet]` with `Pet: oneOf: [Cat, Dog]` is how OpenAPI spells inheritance, and a loop to a validator.
        if here.in_place && self.root.get("allOf").is_some() && !ptr::eq(target, self.root) {
            document.spend(16 * branches(target).count())?;
            let is_root = |pointer| {
                document
                    .target(pointer)
                    .is_ok_and(|child| ptr::eq(child, self.root))
            };
            if branches(target).filter_map(reference).any(is_root) {
                return self.schema(
                    target,
                    Place {
                        as_parent: true,
                        ..here
                    },
                );
            }
        }
        if let Some(hidden) = here.hidden.filter(|hidden| !hidden.is_empty()) {
            let family = document.family(target)?;
            let own = document.flagged(&family, flag(here.mode))?;
            let declared = document
                .properties(&family)?
                .into_iter()
                .map(|(name, _)| name);
            if declared
                .chain(document.required(&family)?)
                .any(|name| hidden.contains(name) && !own.contains(name))
            {
                return self.schema(target, here);
            }
        }
        let id = self.converter.fragment(target, here.mode)?;
        self.grow(pointer.len())?;
        Ok(self.link(id, pointer, here))
    }

    fn link(&mut self, id: FragmentId, pointer: &str, here: Place<'a, '_>) -> Value {
        self.fragment.references.push(id);
        self.fragment.in_place.extend(here.in_place.then_some(id));
        json!({"$ref": self.converter.reference_to(id, pointer, here.mode)})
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
