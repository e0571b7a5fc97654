//! The parts of a reply, which events address by an index.

use std::collections::HashMap;

use serde_json::Value;

/// Blocks in the order in which they began. An index is only a label: it may be huge, absent, or
/// used again for a later block.
pub(super) struct Blocks<T> {
    blocks: Vec<T>,
    positions: HashMap<u64, usize>,
}

impl<T> Default for Blocks<T> {
    fn default() -> Self {
        Self {
            blocks: Vec::new(),
            positions: HashMap::new(),
        }
    }
}

impl<T> Blocks<T> {
    pub(super) fn open(&mut self, index: &Value, block: T) -> &mut T {
        if let Some(index) = index.as_u64() {
            self.positions.insert(index, self.blocks.len());
        }
        self.blocks.push_mut(block)
    }

    /// Gives the latest block another index too.
    pub(super) fn label_last(&mut self, index: &Value) {
        if let Some((index, last)) = index.as_u64().zip(self.blocks.len().checked_sub(1)) {
            self.positions.insert(index, last);
        }
    }

    /// The latest block of this index or, without an index, the latest of all.
    pub(super) fn get(&mut self, index: &Value) -> Option<&mut T> {
        let position = self.position(index)?;
        self.blocks.get_mut(position)
    }

    /// For a block that needs no event to start it.
    pub(super) fn get_or_open(&mut self, index: &Value, new: impl FnOnce() -> T) -> &mut T {
        match self.position(index) {
            Some(position) => &mut self.blocks[position],
            None => self.open(index, new()),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.blocks.is_empty()
    }

    pub(super) fn into_vec(self) -> Vec<T> {
        self.blocks
    }

    fn position(&self, index: &Value) -> Option<usize> {
        match index.as_u64() {
            Some(index) => self.positions.get(&index).copied(),
            None => self.blocks.len().checked_sub(1),
        }
    }
}
