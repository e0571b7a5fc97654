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
                if let RepetitionKind::Range(range) = &repetition.op.kind {
                    let (RepetitionRange::Exactly(count)
                    | RepetitionRange::AtLeast(count)
                    | RepetitionRange::Bounded(_, count)) = range;
                    self.0.largest_repeat = self.0.largest_repeat.max(*count);
                }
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
