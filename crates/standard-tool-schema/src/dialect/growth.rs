const MAX_NODES: usize = 100_000;
const MAX_DEPTH: usize = 127;

/// Ends a conversion whose copies of subschemas multiply, or never end.
#[derive(Default)]
pub(super) struct Growth {
    nodes: usize,
}

impl Growth {
    /// Counts one more node, at this depth.
    pub(super) fn count(&mut self, depth: usize) -> Result<(), String> {
        self.nodes += 1;
        if self.nodes > MAX_NODES || depth > MAX_DEPTH {
            return Err(format!(
                "once expanded it exceeds {MAX_NODES} parts or {MAX_DEPTH} levels"
            ));
        }
        Ok(())
    }
}
