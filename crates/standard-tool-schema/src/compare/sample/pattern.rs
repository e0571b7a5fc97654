//! Text that is likely to match a regular expression.

use regex_syntax::hir::{Class, Hir, HirKind};

/// The characters to take from a class. Each variant starts at another.
const PREFERRED: [char; 8] = ['x', '1', 'A', '-', ' ', '_', '.', 'é'];
/// The name given to a group that only looks around, and so stands for no text.
const LOOK: &str = "look_around_";
const MAX_PATTERN: usize = 8192;
/// Pieces that one text may take beyond its length, as repeats within repeats have no end.
const SPARE_PIECES: usize = 4096;

/// A pattern that texts can be made from.
pub(super) struct Pattern(Hir);

/// A short text for a pattern.
pub(in crate::compare) fn matching(pattern: &str) -> Option<String> {
    Some(Pattern::read(pattern)?.text(1, 0))
}

impl Pattern {
    pub(super) fn read(pattern: &str) -> Option<Self> {
        if pattern.len() > MAX_PATTERN {
            return None;
        }
        let mut pattern = pattern.to_owned();
        let mut count = 0;
        for opening in ["(?=", "(?!", "(?<=", "(?<!"] {
            while pattern.contains(opening) {
                count += 1;
                pattern = pattern.replacen(opening, &format!("(?<{LOOK}{count}>"), 1);
            }
        }
        regex_syntax::parse(&pattern).ok().map(Self)
    }

    /// A text of about this length. Each `variant` takes other branches and characters.
    pub(super) fn text(&self, length: usize, variant: usize) -> String {
        let write = |spare: usize| {
            let mut writer = Writer {
                text: String::new(),
                variant,
                spare,
                pieces: 4 * length + SPARE_PIECES,
            };
            writer.write(&self.0);
            writer.text
        };
        let shortest = write(0).chars().count();
        write(length.saturating_sub(shortest))
    }
}

struct Writer {
    text: String,
    variant: usize,
    /// The characters that repeats are still to add.
    spare: usize,
    pieces: usize,
}

impl Writer {
    fn write(&mut self, piece: &Hir) {
        self.pieces = self.pieces.saturating_sub(1);
        match piece.kind() {
            HirKind::Empty | HirKind::Look(_) => {}
            HirKind::Literal(bytes) => {
                self.pieces = self.pieces.saturating_sub(bytes.0.len());
                self.text.push_str(&String::from_utf8_lossy(&bytes.0));
            }
            HirKind::Class(class) => self.text.extend(self.member_of(class)),
            HirKind::Capture(group) => {
                if !group.name.as_ref().is_some_and(|it| it.starts_with(LOOK)) {
                    self.write(&group.sub);
                }
            }
            HirKind::Concat(pieces) => pieces.iter().for_each(|piece| self.write(piece)),
            HirKind::Alternation(pieces) => self.write(&pieces[self.variant % pieces.len()]),
            HirKind::Repetition(repeat) => self.repeat(&repeat.sub, repeat.min, repeat.max),
        }
    }

    fn repeat(&mut self, piece: &Hir, least: u32, most: Option<u32>) {
        for turn in 0..most.unwrap_or(u32::MAX) {
            let is_spare = turn >= least;
            if self.pieces == 0 || (is_spare && self.spare == 0) {
                break;
            }
            let (start, spare) = (self.text.len(), self.spare);
            self.write(piece);
            if is_spare {
                let added = self.text[start..].chars().count();
                self.spare = spare.saturating_sub(added.max(1));
            }
        }
    }

    fn member_of(&self, class: &Class) -> Option<char> {
        let Class::Unicode(class) = class else {
            return None;
        };
        let ranges = class.ranges();
        let has = |wanted: &char| {
            let index = ranges.partition_point(|range| range.end() < *wanted);
            ranges.get(index).is_some_and(|it| it.start() <= *wanted)
        };
        let turn = PREFERRED.into_iter().cycle().skip(self.variant);
        let preferred = turn.take(PREFERRED.len()).find(has);
        let range = ranges.get(self.variant / 2 % ranges.len().max(1))?;
        let edge = [range.start(), range.end()][self.variant % 2];
        // The later variants try the ends of the ranges, which is where two classes differ.
        if self.variant >= PREFERRED.len() && edge.is_ascii_graphic() {
            return Some(edge);
        }
        preferred.or(Some(edge))
    }
}
