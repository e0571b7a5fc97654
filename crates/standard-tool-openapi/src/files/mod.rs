//! Gathers the files that a document refers to.
//!
//! It starts from the operations and follows what [is structure](structure), so a file that only an
//! example or an unused component names is never opened. Each reference on the way is
//! [linked](crate::reference).

mod folder;
mod structure;
mod text;

use std::{collections::HashSet, mem, path::PathBuf};

use serde_json::Value;

pub(crate) use self::text::{Budget, read_text};
use self::{
    folder::Folder,
    structure::{Kind, each_reference},
};
use crate::{
    ImportError, limits,
    reference::{self, File, ROOT},
};

/// A place that a reference leads to.
struct Place {
    file: usize,
    pointer: String,
    kind: Kind,
    /// How many references its pointer has led through.
    hops: usize,
}

struct Gathering {
    folder: Folder,
    pending: Vec<Place>,
    seen: HashSet<(usize, String, Kind)>,
}

/// The document with its references linked, and the files that they lead to.
pub(crate) fn gather(
    root: Value,
    path: PathBuf,
    reference_root: Option<PathBuf>,
    budget: Budget,
) -> Result<(Value, Vec<File>), ImportError> {
    let mut gathering = Gathering {
        folder: Folder::new(root, path, reference_root, budget),
        pending: Vec::new(),
        seen: HashSet::new(),
    };
    for paths in ["/paths", "/x-ms-paths"] {
        gathering.add(ROOT, paths.to_owned(), Kind::Paths, 0)?;
    }
    for list in reference::SECURITY_SCHEMES {
        let pointer = list.trim_start_matches('#').to_owned();
        gathering.add(ROOT, pointer, Kind::SecuritySchemes, 0)?;
    }
    while let Some(place) = gathering.pending.pop() {
        // The tree is taken out while it is changed, since that may add to the files.
        let Ok(tree) = &mut gathering.folder.files[place.file].tree else {
            continue;
        };
        let mut tree = mem::take(tree);
        gathering.visit(&mut tree, &place)?;
        gathering.folder.files[place.file].tree = Ok(tree);
    }
    let mut files = gathering.folder.files;
    let root = files[ROOT].tree.as_mut().map(mem::take).unwrap_or_default();
    Ok((root, files))
}

impl Gathering {
    fn add(
        &mut self,
        file: usize,
        pointer: String,
        kind: Kind,
        hops: usize,
    ) -> Result<(), ImportError> {
        // A pointer that leads through a reference is joined to that one's, which makes new text.
        if hops > 0 {
            self.folder.budget.spend(pointer.len())?;
        }
        if hops <= limits::REFERENCE_CHAIN && self.seen.insert((file, pointer.clone(), kind)) {
            self.pending.push(Place {
                file,
                pointer,
                kind,
                hops,
            });
        }
        Ok(())
    }

    fn visit(&mut self, tree: &mut Value, place: &Place) -> Result<(), ImportError> {
        let (mut node, mut rest) = (tree, place.pointer.as_str());
        for step in reference::steps(&place.pointer) {
            if node.pointer(step).is_none() {
                break;
            }
            let Some(next) = node.pointer_mut(step) else {
                return Ok(());
            };
            (node, rest) = (next, &rest[step.len()..]);
        }
        if rest.is_empty() {
            return each_reference(node, place.kind, &mut |written, kind| {
                let (file, pointer) = self.link(written, place.file)?;
                self.add(file, pointer, kind, 0)
            });
        }
        // The pointer goes on behind a reference, as when `components` is a file.
        if let Some(Value::String(written)) = node.get_mut("$ref") {
            let (file, pointer) = self.link(written, place.file)?;
            self.add(file, pointer + rest, place.kind, place.hops + 1)?;
        }
        Ok(())
    }

    /// Links a reference that stands in the file `from`, and gives the file and the pointer.
    fn link(&mut self, written: &mut String, from: usize) -> Result<(usize, String), ImportError> {
        if let Some((file, fragment)) = reference::read_linked(written)
            && file < self.folder.files.len()
        {
            return Ok((file, reference::pointer(fragment).into_owned()));
        }
        let (address, fragment) = written.split_once('#').unwrap_or((written, ""));
        let pointer = reference::pointer(fragment).into_owned();
        if address.is_empty() && from == ROOT {
            return Ok((ROOT, pointer));
        }
        let file = self.folder.open(address, from)?;
        *written = reference::linked(file, fragment);
        Ok((file, pointer))
    }
}
