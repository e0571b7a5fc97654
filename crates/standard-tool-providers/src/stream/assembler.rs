//! What each wire format fills in.

use serde_json::Value;

use super::{delta::Progress, fault::Fault};

pub(super) trait Assembler: Send + Sync {
    /// Takes the next event, which is an object. One of an unknown type is passed over, since
    /// providers add new ones. The time that it takes must not grow with what came before.
    fn event(&mut self, event: &Value, progress: &mut Progress) -> Result<(), Fault>;

    /// Takes `[DONE]`, which only Chat gives a meaning.
    fn done(&mut self) {}

    /// The reply in its unstreamed shape, if the stream has reached its end.
    fn finish(self: Box<Self>) -> Result<Value, Fault>;
}
