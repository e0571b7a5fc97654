use std::{borrow::Cow, fmt, sync::OnceLock};

use jsonschema::{
    Validator,
    json::{Json as Representation, JsonText, JsonTextNode},
};
use serde_json::Value;
use standard_tool_core::{ConversionError, Error, ErrorKind, Issue, Json, Target};

use super::{
    compile::{Origin, compile},
    cost,
    deferral::will_compile,
    duplicate_keys::has_distinct_keys,
    explain::Explainer,
    flaws::{flaw, may_hold_private_key},
    fuse::{fuse, sealed},
    serde_rules,
};
use crate::{
    Document, dialect,
    digits::{self, Rounded},
    document::plain::is_plain,
    ops::close::{self, Plan, Refuse},
    value::{MAX_DEPTH, size},
    words::phrases::cut_at,
};

const LONGEST_REASON: usize = 300;

/// A schema of any draft, ready to judge values.
pub struct Checker {
    written: Value,
    /// The schema as draft 2020-12, unless it was written so. If it can't be converted, the
    /// written one is enforced.
    upgraded: Option<Result<Value, String>>,
    origin: Origin,
    /// The schema with what is enforced for a Rust type and not declared, if there is any of that.
    with_serde_rules: OnceLock<Option<Value>>,
    // A validator reads one representation, and each is compiled when it is first needed.
    for_trees: OnceLock<Result<Validator, String>>,
    for_text: OnceLock<Result<Validator<JsonText>, String>>,
    sealed_for_text: OnceLock<Option<Box<Validator<JsonText>>>>,
    explainer: OnceLock<Explainer>,
    document: OnceLock<Box<Document>>,
    plan: OnceLock<Plan>,
}

impl Checker {
    /// Reads a schema, or says where it is broken.
    pub fn new(schema: Value) -> Result<Self, String> {
        let checker = Self::generated(schema)?;
        if !will_compile(checker.enforced()) {
            checker.for_trees().map_err(String::clone)?;
        }
        Ok(checker)
    }

    /// As [`new`](Self::new), for what a schema library wrote: only its size can refuse it now.
    pub fn generated(schema: Value) -> Result<Self, String> {
        let Some(bytes) = size(&schema, MAX_DEPTH) else {
            return Err(format!("it is nested more than {MAX_DEPTH} levels deep"));
        };
        cost::check(&schema, bytes)?;
        Ok(Self::trusted(schema, Origin::Written))
    }

    /// Takes a schema on trust. If it is broken, each check gives an internal error.
    pub fn trusted(written: Value, origin: Origin) -> Self {
        Self {
            upgraded: dialect::upgraded(&written),
            written,
            origin,
            with_serde_rules: OnceLock::new(),
            for_trees: OnceLock::new(),
            for_text: OnceLock::new(),
            sealed_for_text: OnceLock::new(),
            explainer: OnceLock::new(),
            document: OnceLock::new(),
            plan: OnceLock::new(),
        }
    }

    /// Validates a tree. A refusal lists its issues.
    pub fn check(&self, value: &Value) -> Result<(), Error> {
        if let Some(flaw) = flaw(value) {
            return Err(Error::invalid_input([Issue::new(flaw)]));
        }
        let value = &*rounded(value);
        let validator = self.for_trees().map_err(|reason| broken(reason))?;
        if validator.is_valid(value) {
            return Ok(());
        }
        Err(Error::invalid_input(
            self.explainer().issues(value, validator),
        ))
    }

    /// The verdict alone, which is cheaper than a refusal with its issues.
    pub fn is_valid(&self, value: &Value) -> bool {
        flaw(value).is_none()
            && self
                .for_trees()
                .is_ok_and(|validator| validator.is_valid(&rounded(value)))
    }

    /// Validates a value as it is held. Only a refusal pays for making a tree of text.
    pub fn check_json(&self, json: &Json) -> Result<(), Error> {
        let is_accepted = |text: &str| {
            JsonText::parse(text.as_bytes()).is_ok_and(|it| self.accepts(text, it.root(), None))
        };
        match json.as_value() {
            Some(tree) => self.check(tree),
            None if json.as_text().is_some_and(is_accepted) => Ok(()),
            None => self.check(&digits::read_input(json.clone())?),
        }
    }

    /// Whether JSON text can go to a handler as it is: it is valid, and has no duplicate key and no
    /// undeclared field that is refused. After false, the verdict is that of [`check`](Self::check).
    pub fn accepts_text(&self, text: &str, refuse: Option<Refuse>) -> bool {
        JsonText::parse(text.as_bytes()).is_ok_and(|tokens| {
            self.accepts(text, tokens.root(), refuse) && has_distinct_keys(text, tokens.root())
        })
    }

    fn accepts(&self, text: &str, root: JsonTextNode<'_>, refuse: Option<Refuse>) -> bool {
        let passes = |validator: &Validator<JsonText>| validator.is_valid(root);
        let is_accepted = (refuse.is_some() && self.sealed_for_text().is_some_and(passes))
            || (self.for_text().is_ok_and(passes)
                && refuse.is_none_or(|refuse| self.plan().accepts(root, refuse)));
        is_accepted && !may_hold_private_key(text)
    }

    /// Where the schema came from.
    pub fn origin(&self) -> Origin {
        self.origin
    }

    /// The schema, to ask questions of.
    pub fn document(&self) -> &Document {
        self.document
            .get_or_init(|| Box::new(Document::new(self.declared())))
    }

    /// The fields that the schema declares.
    pub fn plan(&self) -> &Plan {
        self.plan.get_or_init(|| close::plan(self.document()))
    }

    /// The schema, written for a target.
    pub fn write_for(&self, target: &Target) -> Result<Value, ConversionError> {
        let has_modern_form = !matches!(self.upgraded, Some(Err(_)));
        if *target == Target::DRAFT_2020_12 && has_modern_form {
            return Ok(self.declared().clone());
        }
        dialect::to(target, &self.written)
    }

    fn enforced(&self) -> &Value {
        let add = || (self.origin == Origin::Derived).then(|| serde_rules::add(self.declared()))?;
        self.with_serde_rules
            .get_or_init(add)
            .as_ref()
            .unwrap_or(self.declared())
    }

    fn declared(&self) -> &Value {
        match &self.upgraded {
            Some(Ok(upgraded)) => upgraded,
            _ => &self.written,
        }
    }

    fn explainer(&self) -> &Explainer {
        self.explainer
            .get_or_init(|| Explainer::new(self.enforced(), self.origin))
    }

    fn for_trees(&self) -> Result<&Validator, &String> {
        self.for_trees
            .get_or_init(|| self.compile(self.enforced()))
            .as_ref()
    }

    /// It gives only verdicts, so its schema may be spelt for speed.
    fn for_text(&self) -> Result<&Validator<JsonText>, &String> {
        let compile = || {
            let mut schema = self.enforced().clone();
            if is_plain(&schema) {
                fuse(&mut schema);
            }
            self.compile(&schema)
        };
        self.for_text.get_or_init(compile).as_ref()
    }

    fn sealed_for_text(&self) -> Option<&Validator<JsonText>> {
        let compile = || {
            let schema = Some(self.enforced())
                .filter(|it| is_plain(it))
                .and_then(sealed)?;
            self.compile(&schema).ok().map(Box::new)
        };
        self.sealed_for_text.get_or_init(compile).as_deref()
    }

    fn compile<F: Representation>(&self, schema: &Value) -> Result<Validator<F>, String> {
        compile(schema, self.origin).map_err(|error| {
            let reason = cut_at(&error.to_string(), LONGEST_REASON);
            match error.instance_path().as_str() {
                "" => reason,
                place => format!("at {place}: {reason}"),
            }
        })
    }
}

fn rounded(value: &Value) -> Cow<'_, Value> {
    if digits::is_in(value) {
        Cow::Owned(Rounded::new(value.clone()).value().clone())
    } else {
        Cow::Borrowed(value)
    }
}

fn broken(reason: &str) -> Error {
    Error::new(
        ErrorKind::Internal,
        format!("the tool has an invalid JSON Schema: {reason}"),
    )
}

/// The schema as it was written.
impl fmt::Debug for Checker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.written)
    }
}
