//! An operation's path, with its `{placeholders}`.

use std::collections::HashMap;

use crate::error::Reason;

pub(crate) enum Piece {
    Literal(String),
    Name(String),
}

pub(crate) fn pieces(mut text: &str) -> Vec<Piece> {
    let mut pieces = Vec::new();
    while let Some((before, after)) = text.split_once('{')
        && let Some((name, rest)) = after.split_once('}')
    {
        pieces.extend([
            Piece::Literal(before.to_owned()),
            Piece::Name(name.to_owned()),
        ]);
        text = rest;
    }
    pieces.push(Piece::Literal(text.to_owned()));
    pieces
}

/// Documents tell two operations on one path apart with a fixed query, which is sent, or a fragment, which is not.
pub(crate) struct Template {
    segments: Vec<Vec<Piece>>,
    query: Vec<Piece>,
}

impl Template {
    pub(crate) fn parse(path: &str) -> Result<Self, Reason> {
        let path = path.split('#').next().unwrap_or_default();
        let (path, query) = path.split_once('?').unwrap_or((path, ""));
        let segments = path
            .strip_prefix('/')
            .unwrap_or(path)
            .split('/')
            .map(pieces)
            .collect();
        let template = Self {
            segments,
            query: pieces(query),
        };
        let broken = |piece: &Piece| match piece {
            Piece::Literal(text) => text.contains(['{', '}']),
            Piece::Name(name) => name.is_empty() || name.contains('{'),
        };
        if template.pieces().any(broken) {
            return Err("the path has a brace that is not part of a `{name}`".to_owned());
        }
        Ok(template)
    }

    fn pieces(&self) -> impl Iterator<Item = &Piece> {
        self.segments.iter().flatten().chain(&self.query)
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.pieces().filter_map(Piece::name)
    }

    pub(crate) fn query_placeholders(&self) -> impl Iterator<Item = &str> {
        self.query.iter().filter_map(Piece::name)
    }

    pub(crate) fn fixed_query_names(&self) -> impl Iterator<Item = &str> {
        let literals = self.query.iter().filter_map(|piece| match piece {
            Piece::Literal(text) => Some(text),
            Piece::Name(_) => None,
        });
        literals
            .flat_map(|text| text.split('&'))
            .filter_map(|pair| Some(pair.split_once('=')?.0))
    }

    /// The path and the query, from values that are already escaped. The error is the name of a value that is missing,
    /// or that a URL parser would take for a step through the path.
    pub(crate) fn fill(&self, values: &HashMap<&str, String>) -> Result<(String, String), &str> {
        let mut path = String::new();
        for segment in &self.segments {
            let filled = fill(segment, values)?;
            if let Some(name) = segment.iter().find_map(Piece::name)
                // With `allowReserved`, a value may hold several steps.
                && filled.to_ascii_lowercase().replace("%2e", ".").split('/').any(|step| matches!(step, "." | ".."))
            {
                return Err(name);
            }
            path.extend(["/", &filled]);
        }
        Ok((path, fill(&self.query, values)?))
    }
}

impl Piece {
    fn name(&self) -> Option<&str> {
        match self {
            Self::Name(name) => Some(name),
            Self::Literal(_) => None,
        }
    }
}

fn fill<'t>(pieces: &'t [Piece], values: &HashMap<&str, String>) -> Result<String, &'t str> {
    let part = |piece: &'t Piece| match piece {
        Piece::Literal(text) => Ok(text.clone()),
        Piece::Name(name) => values
            .get(name.as_str())
            .filter(|value| !value.is_empty())
            .cloned()
            .ok_or(name.as_str()),
    };
    pieces.iter().map(part).collect()
}
