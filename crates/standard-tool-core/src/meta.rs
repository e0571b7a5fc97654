use serde_json::{Map, Value};

/// Static facts about a tool, for its consumers. A running tool never sees them.
///
/// Any key is allowed. Consumers understand four boolean hints, which have constants and getters here. A hint is a
/// claim by the tool's author, and nothing enforces it. A hint that is given as `"true"`, `"no"`, `1`
/// or the like is kept as the boolean that it means.
///
/// ```
/// use standard_tool_core::Meta;
///
/// let meta = Meta::new().with(Meta::READ_ONLY, true).with("team", "billing");
/// assert_eq!(meta.read_only(), Some(true));
/// assert_eq!(meta.destructive(), None);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Meta(Map<String, Value>);

impl Meta {
    /// The tool changes nothing.
    pub const READ_ONLY: &str = "readOnly";
    /// The tool may delete or overwrite something.
    pub const DESTRUCTIVE: &str = "destructive";
    /// Repeating a call has no further effect.
    pub const IDEMPOTENT: &str = "idempotent";
    /// The tool deals with an open set of outside things, as a web search does.
    pub const OPEN_WORLD: &str = "openWorld";

    /// No facts.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets one key.
    #[must_use]
    pub fn with(mut self, key: impl Into<String>, value: impl Into<Value>) -> Self {
        let (key, mut value) = (key.into(), value.into());
        spell_hint(&key, &mut value);
        self.0.insert(key, value);
        self
    }

    /// The value of one key.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.0.get(key)
    }

    /// Every key and value.
    pub fn as_map(&self) -> &Map<String, Value> {
        &self.0
    }

    /// The [`READ_ONLY`](Self::READ_ONLY) hint, if given.
    pub fn read_only(&self) -> Option<bool> {
        self.get(Self::READ_ONLY)?.as_bool()
    }

    /// The [`DESTRUCTIVE`](Self::DESTRUCTIVE) hint, if given.
    pub fn destructive(&self) -> Option<bool> {
        self.get(Self::DESTRUCTIVE)?.as_bool()
    }

    /// The [`IDEMPOTENT`](Self::IDEMPOTENT) hint, if given.
    pub fn idempotent(&self) -> Option<bool> {
        self.get(Self::IDEMPOTENT)?.as_bool()
    }

    /// The [`OPEN_WORLD`](Self::OPEN_WORLD) hint, if given.
    pub fn open_world(&self) -> Option<bool> {
        self.get(Self::OPEN_WORLD)?.as_bool()
    }
}

impl From<Map<String, Value>> for Meta {
    fn from(mut map: Map<String, Value>) -> Self {
        for (key, value) in &mut map {
            spell_hint(key, value);
        }
        Self(map)
    }
}

/// Consumers look for a boolean, and would take `"true"` for a tool that is not destructive.
fn spell_hint(key: &str, value: &mut Value) {
    let hints = [
        Meta::READ_ONLY,
        Meta::DESTRUCTIVE,
        Meta::IDEMPOTENT,
        Meta::OPEN_WORLD,
    ];
    if !hints.contains(&key) {
        return;
    }
    let word = match &*value {
        Value::String(text) => text.trim().to_ascii_lowercase(),
        Value::Number(number) => number.to_string(),
        _ => return,
    };
    match word.as_str() {
        "true" | "yes" | "on" | "1" => *value = true.into(),
        "false" | "no" | "off" | "0" => *value = false.into(),
        _ => {}
    }
}
