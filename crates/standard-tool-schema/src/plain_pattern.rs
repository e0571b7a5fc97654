//! Respells a pattern so that it can be copied into a grammar for JSON text.
//!
//! ```text
//! before   ^\d+(?:\.\d+)?$|^n\/a$
//! after    ^([0-9]+(\.[0-9]+)?|n/a)$
//! ```
//!
//! Such a grammar matches the text between a string's quotes, and knows nothing of escapes. So a
//! pattern that can match a quote, a backslash or a control character has no plain spelling:
//! `.`, `\s` and `[^/]` would each let a model write what is not JSON.

use regex_syntax::ast::{
    AssertionKind, Ast, ClassPerl, ClassPerlKind, ClassSet, ClassSetItem, GroupKind, Repetition,
    RepetitionKind, RepetitionRange, parse::Parser,
};

/// The pattern with anchors at its ends only, and nothing but characters, lists of them, groups,
/// alternatives and greedy repeats. Spelling the result again changes nothing.
///
/// `None` if there is no such spelling, or if a grammar would need over `most_rules` for it.
pub fn plain_pattern(pattern: &str, most_rules: u32) -> Option<String> {
    let tree = Parser::new().parse(pattern).ok()?;
    let mut speller = Speller {
        text: "^".to_owned(),
        rules_left: most_rules,
    };
    match &tree {
        Ast::Alternation(either) => speller.group(&either.asts, Speller::anchored)?,
        only => speller.anchored(only)?,
    }
    Some(speller.text + "$")
}

struct Speller {
    text: String,
    rules_left: u32,
}

impl Speller {
    fn spend(&mut self, rules: u32) -> Option<()> {
        self.rules_left = self.rules_left.checked_sub(rules)?;
        Some(())
    }

    /// What stands between `^` and `$`.
    fn anchored(&mut self, tree: &Ast) -> Option<()> {
        let Ast::Concat(sequence) = tree else {
            return None;
        };
        let [Ast::Assertion(start), parts @ .., Ast::Assertion(end)] = sequence.asts.as_slice()
        else {
            return None;
        };
        if start.kind != AssertionKind::StartLine || end.kind != AssertionKind::EndLine {
            return None;
        }
        parts.iter().try_for_each(|part| self.part(part))
    }

    fn part(&mut self, tree: &Ast) -> Option<()> {
        match tree {
            Ast::Empty(_) => Some(()),
            Ast::Literal(literal) => self.literal(literal.c),
            Ast::ClassPerl(class) => self.class(shorthand(class)?),
            Ast::ClassBracketed(class) => match &class.kind {
                ClassSet::Item(item) if !class.negated => self.class(&ranges(item)?),
                _ => None,
            },
            Ast::Concat(sequence) => sequence.asts.iter().try_for_each(|part| self.part(part)),
            Ast::Group(group) => match (&group.kind, &*group.ast) {
                (GroupKind::NonCapturing(flags), _) if !flags.items.is_empty() => None,
                (_, Ast::Alternation(either)) => self.group(&either.asts, Self::part),
                (_, only) => self.group(std::slice::from_ref(only), Self::part),
            },
            Ast::Repetition(repetition) => self.repetition(repetition),
            _ => None,
        }
    }

    fn group(&mut self, branches: &[Ast], write: fn(&mut Self, &Ast) -> Option<()>) -> Option<()> {
        self.spend(1)?;
        for (index, branch) in branches.iter().enumerate() {
            self.text.push(if index == 0 { '(' } else { '|' });
            write(self, branch)?;
        }
        self.text.push(')');
        Some(())
    }

    fn literal(&mut self, c: char) -> Option<()> {
        if needs_json_escape(c, c) {
            return None;
        }
        if is_syntax(c) {
            self.text.push('\\');
        }
        self.text.push(c);
        Some(())
    }

    fn class(&mut self, ranges: &[(char, char)]) -> Option<()> {
        let dash = ('-', '-');
        self.text.push('[');
        for &(first, last) in ranges.iter().filter(|range| **range != dash) {
            if needs_json_escape(first, last) {
                return None;
            }
            self.member(first);
            if first != last {
                self.text.push('-');
                self.member(last);
            }
        }
        // Only in the last place does a dash need no escape.
        if ranges.contains(&dash) {
            self.text.push('-');
        }
        self.text.push(']');
        Some(())
    }

    fn member(&mut self, c: char) {
        // Some engines read `&&` and `~~` as operators.
        let is_doubled = matches!(c, '&' | '~') && self.text.ends_with(c);
        if is_doubled || matches!(c, '[' | ']' | '^' | '-') {
            self.text += &format!("\\x{:02X}", u32::from(c));
        } else {
            self.text.push(c);
        }
    }

    fn repetition(&mut self, repetition: &Repetition) -> Option<()> {
        let (least, most) = counts(repetition);
        // A loop over what may be empty is left recursion, on which a grammar never gets further.
        if most == Some(0) || (most != Some(1) && may_be_empty(&repetition.ast)) {
            return None;
        }
        self.spend(most.unwrap_or(least).max(1))?;
        match &*repetition.ast {
            Ast::Repetition(_) => return None,
            // A converter that works on bytes repeats the wrong part of these, unless in a list.
            Ast::Literal(literal) if is_syntax(literal.c) || !literal.c.is_ascii() => {
                self.class(&[(literal.c, literal.c)])?;
            }
            part => self.part(part)?,
        }
        self.text += &match (least, most) {
            (0, Some(1)) => "?".to_owned(),
            (0, None) => "*".to_owned(),
            (1, None) => "+".to_owned(),
            (_, None) => format!("{{{least},}}"),
            (_, Some(most)) if most == least => format!("{{{least}}}"),
            (_, Some(most)) => format!("{{{least},{most}}}"),
        };
        Some(())
    }
}

fn is_syntax(c: char) -> bool {
    "^$.[](){}|*+?".contains(c)
}

/// Whether JSON must escape some character of a range.
fn needs_json_escape(first: char, last: char) -> bool {
    first < ' ' || (first..=last).contains(&'"') || (first..=last).contains(&'\\')
}

/// `\d` and `\w`, which are ASCII in JavaScript.
fn shorthand(class: &ClassPerl) -> Option<&'static [(char, char)]> {
    match class.kind {
        _ if class.negated => None,
        ClassPerlKind::Digit => Some(&[('0', '9')]),
        ClassPerlKind::Word => Some(&[('A', 'Z'), ('a', 'z'), ('0', '9'), ('_', '_')]),
        ClassPerlKind::Space => None,
    }
}

fn ranges(item: &ClassSetItem) -> Option<Vec<(char, char)>> {
    match item {
        // To JavaScript, a bare `]` ends the list even in the first place.
        ClassSetItem::Literal(literal)
            if literal.c == ']' && literal.span.end.offset - literal.span.start.offset == 1 =>
        {
            None
        }
        ClassSetItem::Literal(literal) => Some(vec![(literal.c, literal.c)]),
        ClassSetItem::Range(range) => Some(vec![(range.start.c, range.end.c)]),
        ClassSetItem::Perl(class) => Some(shorthand(class)?.to_vec()),
        ClassSetItem::Union(union) => {
            let each: Option<Vec<_>> = union.items.iter().map(ranges).collect();
            Some(each?.concat())
        }
        _ => None,
    }
}

/// The least and the most turns of a repeat.
fn counts(repetition: &Repetition) -> (u32, Option<u32>) {
    match repetition.op.kind {
        RepetitionKind::ZeroOrOne => (0, Some(1)),
        RepetitionKind::ZeroOrMore => (0, None),
        RepetitionKind::OneOrMore => (1, None),
        RepetitionKind::Range(RepetitionRange::Exactly(count)) => (count, Some(count)),
        RepetitionKind::Range(RepetitionRange::AtLeast(least)) => (least, None),
        RepetitionKind::Range(RepetitionRange::Bounded(least, most)) => (least, Some(most)),
    }
}

fn may_be_empty(tree: &Ast) -> bool {
    match tree {
        Ast::Empty(_) => true,
        Ast::Concat(sequence) => sequence.asts.iter().all(may_be_empty),
        Ast::Alternation(either) => either.asts.iter().any(may_be_empty),
        Ast::Group(group) => may_be_empty(&group.ast),
        Ast::Repetition(repetition) => counts(repetition).0 == 0 || may_be_empty(&repetition.ast),
        _ => false,
    }
}
