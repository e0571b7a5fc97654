//! The limits of strict mode: on each schema for OpenAI, and also on the whole request for Claude.

use std::{
    collections::{HashMap, HashSet},
    ptr,
};

use serde_json::Value;
use standard_tool_schema::{Document, Types, node, walk};

use crate::rewrite::{Recipe, Rewritten, rewrite, rules::Rules};

const TOOLS: usize = 20;
const OPTIONALS: usize = 24;
const UNIONS: usize = 16;
/// Optional and union parameters together, in one tool. Recorded requests were refused as too
/// complex with 24 of the one or 16 of the other. Where the limit lies is not published.
const PARAMETERS_OF_ONE_TOOL: usize = 12;
const LEVELS: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Quota {
    Unlimited,
    PerSchema,
    PerRequest(Room),
}

/// What is left of a request's limits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Room {
    tools: usize,
    optionals: usize,
    unions: usize,
}

impl Quota {
    pub(super) const CLAUDE: Self = Self::PerRequest(Room {
        tools: TOOLS,
        optionals: OPTIONALS,
        unions: UNIONS,
    });

    /// Rewrites a schema within the limits, or says which one it is past.
    pub(crate) fn fit(
        &mut self,
        written: &Document,
        rules: &'static Rules,
    ) -> Result<Rewritten, String> {
        match self {
            Self::Unlimited => rewrite_with(written, rules, 0),
            Self::PerRequest(room) => room.take(written, rules),
            Self::PerSchema => {
                let rewritten = rewrite_with(written, rules, 0)?;
                check_size(&rewritten.declared)?;
                Ok(rewritten)
            }
        }
    }
}

/// For schemas that are sent as they were written.
impl Quota {
    /// Says which limit one schema is past.
    pub(crate) fn check_one(self, written: &Document) -> Result<(), String> {
        let used = Parameters::of(written);
        match self {
            Self::PerSchema => check_size(written),
            Self::PerRequest(_) if used.optionals + used.unions > PARAMETERS_OF_ONE_TOOL => {
                Err(too_complex(&used.in_words()))
            }
            _ => Ok(()),
        }
    }

    /// Says which limit the schemas of one request are past together.
    pub(crate) fn check_all(self, written: &[Document]) -> Result<(), String> {
        let Self::PerRequest(room) = self else {
            return Ok(());
        };
        let used: Vec<Parameters> = written.iter().map(Parameters::of).collect();
        let optionals = used.iter().map(|one| one.optionals).sum();
        let unions = used.iter().map(|one| one.unions).sum();
        let limits = [
            (written.len(), room.tools, "tools"),
            (optionals, room.optionals, "optional parameters"),
            (unions, room.unions, "union parameters"),
        ];
        match limits.into_iter().find(|(count, limit, _)| count > limit) {
            Some((count, limit, what)) => Err(format!(
                "strict mode takes {limit} {what} in a request, and there are {count}"
            )),
            None => Ok(()),
        }
    }
}

fn rewrite_with(
    written: &Document,
    rules: &'static Rules,
    as_null: usize,
) -> Result<Rewritten, String> {
    rewrite(
        written,
        Recipe {
            as_null,
            ..Recipe::new(rules)
        },
    )
    .map_err(|too_large| too_large.to_string())
}

impl Room {
    fn take(&mut self, written: &Document, rules: &'static Rules) -> Result<Rewritten, String> {
        if self.tools == 0 {
            return Err(format!(
                "a request may have {TOOLS} strict tools, and earlier ones have taken them"
            ));
        }
        let least = surely_optional(written);
        if least > PARAMETERS_OF_ONE_TOOL {
            return Err(too_complex(&format!(
                "it has {least} or more optional parameters"
            )));
        }
        if least > self.optionals + self.unions {
            return Err(format!(
                "it has {least} or more optional parameters, and {}",
                self.in_words()
            ));
        }
        let mut rewritten = rewrite_with(written, rules, 0)?;
        let needed = Parameters::of(&rewritten.declared);
        let mut used = needed;
        // An optional parameter past the limit can be spent as a union instead.
        let excess = needed.optionals.saturating_sub(self.optionals);
        if (1..=self.unions).contains(&excess) {
            rewritten = rewrite_with(written, rules, excess)?;
            used = Parameters::of(&rewritten.declared);
        }
        if used.optionals + used.unions > PARAMETERS_OF_ONE_TOOL {
            return Err(too_complex(&needed.in_words()));
        }
        if used.optionals > self.optionals || used.unions > self.unions {
            return Err(format!("{}, and {}", needed.in_words(), self.in_words()));
        }
        self.tools -= 1;
        self.optionals -= used.optionals;
        self.unions -= used.unions;
        Ok(rewritten)
    }

    fn in_words(self) -> String {
        format!(
            "the request has room left for {} of {OPTIONALS} optional and {} of {UNIONS} union parameters",
            self.optionals, self.unions,
        )
    }
}

fn too_complex(parameters: &str) -> String {
    format!(
        "{parameters}, and a strict tool may have {PARAMETERS_OF_ONE_TOOL} that are optional or unions"
    )
}

/// The optional parameters that are plain to see, which spares rewriting a schema that can't fit.
fn surely_optional(document: &Document) -> usize {
    let shapes = document.shapes(&document.root);
    let [shape] = &shapes[..] else {
        return 0;
    };
    if shape.parts().len() != 1 || shape.types() != Types::OBJECT || shape.has_literals() {
        return 0;
    }
    let required: HashSet<&str> = shape.required().collect();
    let counts = |name: &&str| !required.contains(name) && !document.field(shape, name).is_empty();
    shape.property_names().into_iter().filter(counts).count()
}

/// How many parameters are optional, and how many are unions.
#[derive(Clone, Copy, Default)]
struct Parameters {
    optionals: usize,
    unions: usize,
}

impl Parameters {
    fn of(document: &Document) -> Self {
        let mut counted = Self::default();
        for node in document.nodes() {
            let mut properties: usize = 0;
            for (_, field) in node::entries(node, "properties") {
                properties += 1;
                if field["anyOf"].is_array() || field["type"].is_array() {
                    counted.unions += 1;
                }
            }
            counted.optionals += properties.saturating_sub(node::list(node, "required").len());
        }
        counted
    }

    fn in_words(self) -> String {
        format!(
            "it has {} optional and {} union parameters",
            self.optionals, self.unions
        )
    }
}

/// What OpenAI counts in one schema.
#[derive(Default)]
struct Size {
    properties: usize,
    /// Of names and listed values.
    characters: usize,
    enum_values: usize,
    /// The most characters in an enum of over 250 values.
    longest_enum: usize,
}

impl Size {
    fn of(document: &Document) -> Self {
        let mut size = Self::default();
        for name in document.definitions.keys() {
            size.characters += name.chars().count();
        }
        for node in document.nodes() {
            for (name, _) in node::entries(node, "properties") {
                size.properties += 1;
                size.characters += name.chars().count();
            }
            let listed = node::list(node, "enum");
            let characters: usize = listed.iter().map(length).sum();
            size.characters += characters + node::get(node, "const").map_or(0, length);
            size.enum_values += listed.len();
            if listed.len() > 250 {
                size.longest_enum = size.longest_enum.max(characters);
            }
        }
        size
    }
}

fn length(literal: &Value) -> usize {
    match literal {
        Value::String(text) => text.chars().count(),
        other => other.to_string().len(),
    }
}

fn check_size(document: &Document) -> Result<(), String> {
    let size = Size::of(document);
    let levels = levels(document, &document.root, &mut HashMap::new(), 0);
    let limits = [
        (size.properties, 5000, "properties"),
        (levels, LEVELS, "levels of objects"),
        (
            size.characters,
            120_000,
            "characters of names and listed values",
        ),
        (size.enum_values, 1000, "enum values"),
        (size.longest_enum, 15_000, "characters in one long enum"),
    ];
    for (size, limit, what) in limits {
        if size > limit {
            return Err(format!(
                "strict mode takes {limit} {what}, and the schema has {size}"
            ));
        }
    }
    Ok(())
}

/// How deep objects nest, with each cycle counted once round.
fn levels(
    document: &Document,
    schema: &Value,
    known: &mut HashMap<*const Value, usize>,
    depth: usize,
) -> usize {
    // A chain of references this long is past the limit for any purpose.
    if depth > 50 * LEVELS {
        return LEVELS + 1;
    }
    if let Some(levels) = known.get(&ptr::from_ref(schema)) {
        return *levels;
    }
    known.insert(schema, 0);
    let mut deepest = 0;
    for child in walk::subschemas(schema).chain(document.target(schema)) {
        deepest = deepest.max(levels(document, child, known, depth + 1));
    }
    let levels = deepest + usize::from(schema.get("properties").is_some());
    known.insert(schema, levels);
    levels
}
