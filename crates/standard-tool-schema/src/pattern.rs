//! What a regular expression asks of the engine that runs it.

use regex_syntax::ast::{
    self, AssertionKind, Ast, ClassSetItem, GroupKind, LiteralKind, RepetitionKind,
    RepetitionRange, parse::Parser,
};

/// The features of a pattern that some engines lack.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Features {
    /// `\p{L}`.
    pub unicode_class: bool,
    /// `\u{1F600}`.
    pub braced_code: bool,
    /// `(?<year>..)`.
    pub named_group: bool,
    /// `\b` or `\B`.
    pub word_boundary: bool,
    /// The greatest number in a repeat such as `{2,8}`.
    pub largest_repeat: u32,
}

impl Features {
    /// `None` for a pattern that no finite automaton can run, as with lookaround or a
    /// backreference, or whose syntax is JavaScript's alone.
    pub fn of(pattern: &str) -> Option<Self> {
        let tree = Parser::new().parse(pattern).ok()?;
        ast::visit(&tree, Finder(Self::default())).ok()
    }
}

/// About what compiling a pattern costs, since a counted repeat is written out.
pub(crate) fn compile_steps(pattern: &str) -> usize {
    let plain = ["(?=", "(?!", "(?<=", "(?<!"]
        .iter()
        .fold(pattern.to_owned(), |text, it| text.replace(it, "(?:"));
    let states = Parser::new()
        .parse(&plain)
        .map_or(pattern.len(), |tree| states(&tree));
    // The engine has its own limit on one pattern, which is about this.
    200 + 2 * states.min(300_000)
}

/// A class is a state for each range of UTF-8 bytes, of which Unicode's have about a thousand.
fn states(tree: &Ast) -> usize {
    let sum = |trees: &[Ast]| trees.iter().map(states).fold(1, usize::saturating_add);
    match tree {
        Ast::ClassUnicode(_) => 1000,
        Ast::ClassBracketed(_) if tree.to_string().contains("\\p") => 1000,
        Ast::ClassBracketed(class) if class.negated => 24,
        Ast::Dot(_) => 24,
        Ast::ClassBracketed(_) | Ast::ClassPerl(_) => 3,
        // jsonschema counts the characters instead.
        Ast::Concat(all) if is_one_repeated_class(&all.asts) => 1,
        Ast::Group(group) => states(&group.ast),
        Ast::Concat(all) => sum(&all.asts),
        Ast::Alternation(all) => sum(&all.asts),
        Ast::Repetition(it) => states(&it.ast).saturating_mul(count(&it.op.kind).max(1) as usize),
        _ => 1,
    }
}

fn is_one_repeated_class(parts: &[Ast]) -> bool {
    matches!(parts, [Ast::Assertion(_), Ast::Repetition(it), Ast::Assertion(_)]
        if matches!(*it.ast, Ast::ClassUnicode(_) | Ast::ClassBracketed(_) | Ast::ClassPerl(_) | Ast::Dot(_)))
}

/// The greatest number of a repeat such as `{2,8}`.
fn count(kind: &RepetitionKind) -> u32 {
    match kind {
        RepetitionKind::Range(
            RepetitionRange::Exactly(count)
            | RepetitionRange::AtLeast(count)
            | RepetitionRange::Bounded(_, count),
        ) => *count,
        _ => 0,
    }
}

struct Finder(Features);

impl Finder {
    fn note_literal(&mut self, literal: &ast::Literal) {
        self.0.braced_code |= matches!(literal.kind, LiteralKind::HexBrace(_));
    }
}

impl ast::Visitor for Finder {
    type Output = Features;
    type Err = std::convert::Infallible;

    fn finish(self) -> Result<Features, Self::Err> {
        Ok(self.0)
    }

    fn visit_pre(&mut self, tree: &Ast) -> Result<(), Self::Err> {
        match tree {
            Ast::ClassUnicode(_) => self.0.unicode_class = true,
            Ast::Literal(literal) => self.note_literal(literal),
            Ast::Group(group) => {
                self.0.named_group |= matches!(group.kind, GroupKind::CaptureName { .. });
            }
            Ast::Assertion(assertion) => {
                self.0.word_boundary |= matches!(
                    assertion.kind,
                    AssertionKind::WordBoundary | AssertionKind::NotWordBoundary
                );
            }
            Ast::Repetition(repetition) => {
                self.0.largest_repeat = self.0.largest_repeat.max(count(&repetition.op.kind));
            }
            _ => {}
        }
        Ok(())
    }

    fn visit_class_set_item_pre(&mut self, item: &ClassSetItem) -> Result<(), Self::Err> {
        match item {
            ClassSetItem::Unicode(_) => self.0.unicode_class = true,
            ClassSetItem::Literal(literal) => self.note_literal(literal),
            ClassSetItem::Range(range) => {
                self.note_literal(&range.start);
                self.note_literal(&range.end);
            }
            _ => {}
        }
        Ok(())
    }
}
