//! The text of a document's files, and what they may cost together.

use std::{fs::File, path::Path};

use serde_json::Value;
use standard_tool_schema::text;

use crate::{
    ImportError,
    error::Reason,
    limits,
    parse::{self, Allowance},
};

/// What is left of the limits that count all files together.
#[derive(Clone, Copy)]
pub(crate) struct Budget {
    pub(crate) bytes: usize,
    pub(crate) aliases: Allowance,
}

impl Budget {
    pub(crate) const FULL: Self = Self {
        bytes: limits::TEXT_BYTES,
        aliases: Allowance::FULL,
    };

    /// Reads a file that the document refers to. The inner error is that file's alone.
    pub(super) fn read(&mut self, path: &Path) -> Result<Result<Value, Reason>, ImportError> {
        // Opening a pipe or a device may never end.
        let Some(file) = path.metadata().ok().filter(|file| file.is_file()) else {
            return Ok(Err("it is not a file".to_owned()));
        };
        self.spend(usize::try_from(file.len()).unwrap_or(usize::MAX))?;
        let tree = read_text(path).and_then(|text| {
            let tree = parse::parse(&text, &mut self.aliases);
            let checked = tree.and_then(|tree| parse::check_nesting(&tree).map(|()| tree));
            checked.map_err(|error| error.to_string())
        });
        if self.aliases.is_overdrawn {
            return Err(parse::too_many_aliases());
        }
        Ok(tree)
    }

    pub(super) fn spend(&mut self, bytes: usize) -> Result<(), ImportError> {
        self.bytes = self.bytes.checked_sub(bytes).ok_or_else(|| {
            let limit = limits::TEXT_BYTES / limits::MIB;
            ImportError::new(format!(
                "the document and the files that it refers to are larger than the limit of {limit} MiB"
            ))
        })?;
        Ok(())
    }
}

pub(crate) fn read_text(path: &Path) -> Result<String, Reason> {
    let file = File::open(path).map_err(|error| error.to_string())?;
    text::read(file, limits::TEXT_BYTES).map_err(|why| why.to_string())
}
