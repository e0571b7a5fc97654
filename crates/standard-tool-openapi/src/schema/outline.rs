//! The top level of a tool's schema, and how the whole is put together.

use std::collections::{BTreeMap, HashSet};

use serde_json::{Map, Value, json};

use super::fragment::{Fragment, FragmentId, weight};

pub(crate) enum Outline {
    Arguments {
        fields: Vec<Field>,
        rest: Option<Rest>,
    },
    AnyOf(Vec<FragmentId>),
}

/// The arguments that no field names.
pub(crate) struct Rest {
    pub(crate) schema: FragmentId,
    /// As for a [field](Field::secret).
    pub(crate) secret: bool,
}

impl Rest {
    fn schema(&self, fragments: &[Fragment]) -> Value {
        let mut schema = fragments[self.schema].schema.clone();
        if self.secret
            && let Value::Object(keywords) = &mut schema
        {
            keywords.insert("writeOnly".to_owned(), true.into());
        }
        schema
    }
}

/// One argument.
pub(crate) struct Field {
    pub(crate) name: String,
    /// All of them apply. There are several when the parts of an `allOf` each declare the field.
    pub(crate) schemas: Vec<FragmentId>,
    /// The schemas describe its items.
    pub(crate) is_list: bool,
    pub(crate) required: bool,
    /// In place of the schema's own.
    pub(crate) description: Option<String>,
    /// After the description.
    pub(crate) note: Option<&'static str>,
    pub(crate) example: Option<Value>,
    pub(crate) deprecated: bool,
    /// It is marked as secret by something that its schemas don't include, such as the body that
    /// it was a field of.
    pub(crate) secret: bool,
}

impl Field {
    pub(crate) fn new(name: &str, schemas: Vec<FragmentId>) -> Self {
        let name = name.to_owned();
        Self {
            name,
            schemas,
            is_list: false,
            required: false,
            description: None,
            note: None,
            example: None,
            deprecated: false,
            secret: false,
        }
    }

    pub(crate) fn weight(&self) -> usize {
        self.name.len()
            + self.description.as_ref().map_or(0, String::len)
            + self.example.as_ref().map_or(0, weight)
    }

    fn schema(&self, fragments: &[Fragment]) -> Value {
        let mut schema = combined("allOf", &self.schemas, fragments);
        if self.is_list {
            schema = json!({"type": "array", "items": schema});
        } else if schema == true {
            schema = json!({});
        }
        let Value::Object(keywords) = &mut schema else {
            return schema;
        };
        if let Some(description) = self.full_description(fragments) {
            keywords.insert("description".to_owned(), description.into());
        }
        if let Some(example) = &self.example {
            keywords.insert("examples".to_owned(), json!([example]));
        }
        if self.secret {
            keywords.insert("writeOnly".to_owned(), true.into());
        }
        if self.deprecated {
            keywords.insert("deprecated".to_owned(), true.into());
        }
        schema
    }

    /// The description, unless the schema's own will do as it stands.
    fn full_description(&self, fragments: &[Fragment]) -> Option<String> {
        if self.description.is_some() {
            return self.description.clone();
        }
        // The most derived declaration comes last, and knows best.
        let mut latest_first = self.schemas.iter().rev();
        let own = latest_first.find_map(|&id| description(&fragments[id], fragments));
        match (own, self.note) {
            (Some(own), Some(note)) => Some(format!("{}\n\n{note}", own.trim_end())),
            (None, Some(note)) => Some(note.to_owned()),
            (Some(own), None) if self.schemas.len() > 1 => Some(own.to_owned()),
            _ => None,
        }
    }
}

/// A fragment's description, or that of the one definition that it stands for.
fn description<'f>(fragment: &'f Fragment, fragments: &'f [Fragment]) -> Option<&'f str> {
    fragment.schema["description"]
        .as_str()
        .or_else(|| match fragment.in_place.as_slice() {
            [only] => fragments[*only].schema["description"].as_str(),
            _ => None,
        })
}

fn combined(keyword: &str, ids: &[FragmentId], fragments: &[Fragment]) -> Value {
    let mut schemas: Vec<&Value> = ids.iter().map(|&id| &fragments[id].schema).collect();
    schemas.dedup();
    match schemas.as_slice() {
        [] => json!({}),
        [only] => (*only).clone(),
        _ => json!({keyword: schemas}),
    }
}

impl Outline {
    pub(super) fn roots(&self) -> impl Iterator<Item = FragmentId> {
        let mut roots = Vec::new();
        match self {
            Self::Arguments { fields, rest } => {
                roots.extend(fields.iter().flat_map(|field| &field.schemas));
                roots.extend(rest.as_ref().map(|rest| rest.schema));
            }
            Self::AnyOf(options) => roots.extend(options),
        }
        roots.into_iter()
    }

    pub(super) fn weight(&self) -> usize {
        match self {
            Self::Arguments { fields, .. } => fields.iter().map(Field::weight).sum(),
            Self::AnyOf(_) => 0,
        }
    }

    /// The whole schema, with the definitions that it reaches and no others.
    pub(super) fn assemble(&self, fragments: &[Fragment]) -> Value {
        let mut schema = match self {
            Self::AnyOf(options) => combined("anyOf", options, fragments),
            Self::Arguments { fields, rest } => {
                let properties = fields
                    .iter()
                    .map(|field| (field.name.clone(), field.schema(fragments)));
                let mut schema = json!({"type": "object"});
                schema["properties"] = properties.collect::<Map<_, _>>().into();
                if fields.iter().any(|field| field.required) {
                    schema["required"] = fields
                        .iter()
                        .filter(|field| field.required)
                        .map(|it| &*it.name)
                        .collect();
                }
                schema["additionalProperties"] = rest
                    .as_ref()
                    .map_or(false.into(), |rest| rest.schema(fragments));
                schema
            }
        };

        let mut stack: Vec<_> = self
            .roots()
            .flat_map(|id| &fragments[id].references)
            .collect();
        let (mut seen, mut definitions) = (HashSet::new(), BTreeMap::new());
        while let Some(&id) = stack.pop() {
            if seen.insert(id) {
                definitions.insert(&fragments[id].name, &fragments[id].schema);
                stack.extend(&fragments[id].references);
            }
        }
        if !definitions.is_empty() {
            schema["$defs"] = definitions
                .into_iter()
                .map(|(name, schema)| (name.clone(), schema.clone()))
                .collect();
        }
        schema
    }
}
