//! One thing that is wrong, and the rules that need no provider.

/// A kind of fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rule {
    /// What users call it. It never changes.
    pub name: &'static str,
    /// Whether it is an error, and not only a warning.
    pub is_error: bool,
}

impl Rule {
    /// A rule whose faults are errors.
    pub const fn error(name: &'static str) -> Self {
        Self {
            name,
            is_error: true,
        }
    }

    /// A rule whose faults are warnings.
    pub const fn warning(name: &'static str) -> Self {
        Self {
            name,
            is_error: false,
        }
    }
}

/// One thing that is wrong.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fault {
    /// Its kind.
    pub rule: Rule,
    /// The value that it concerns, such as `items.*.qty`.
    pub path: String,
    /// What is wrong.
    pub message: String,
    /// What to do, in the words of [`fix`](super::fix).
    pub fix: String,
}

/// The rules of this module.
#[allow(missing_docs, reason = "the manual describes each")]
pub mod rules {
    use super::Rule;

    pub const INVALID_SCHEMA: Rule = Rule::error("invalid-schema");
    pub const OLD_DRAFT: Rule = Rule::error("old-draft");
    pub const UNDECLARED_REQUIRED: Rule = Rule::error("undeclared-required");
    pub const INVALID_DEFAULT: Rule = Rule::error("invalid-default");
    pub const INVALID_EXAMPLE: Rule = Rule::error("invalid-example");
    pub const LOOSE_PATTERN: Rule = Rule::warning("loose-pattern");
    pub const UNCLEAR_PARAMETER: Rule = Rule::warning("unclear-parameter");
    pub const OPEN_OBJECT: Rule = Rule::warning("open-object");
    pub const INVISIBLE_CHARACTERS: Rule = Rule::warning("invisible-characters");

    pub const ALL: [Rule; 9] = [
        INVALID_SCHEMA,
        OLD_DRAFT,
        UNDECLARED_REQUIRED,
        INVALID_DEFAULT,
        INVALID_EXAMPLE,
        LOOSE_PATTERN,
        UNCLEAR_PARAMETER,
        OPEN_OBJECT,
        INVISIBLE_CHARACTERS,
    ];
}
