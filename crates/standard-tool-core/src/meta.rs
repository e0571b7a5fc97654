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
pub struct Meta {
    facts: Map<String, Value>,
    is_imported: bool,
}

impl Meta {
    /// The tool changes nothing.
    pub const READ_ONLY: &str = "readOnly";
    /// The tool may delete or overwrite something.
    pub const DESTRUCTIVE: &str = "destructive";
    /// Repeating a call has no further effect.
    pub const IDEMPOTENT: &str = "idempotent";
    /// The tool deals with an open set of outside things, as a web search does.
    pub const OPEN_WORLD: &str = "openWorld";

    /// A call runs only once someone has [approved](crate::Context::on_approval) it. Unlike a hint,
    /// this is enforced by the `standard-tool` crate's `Tool`.
    pub const NEEDS_APPROVAL: &str = "needsApproval";

    /// No facts.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets one key.
    #[must_use]
    pub fn with(mut self, key: impl Into<String>, value: impl Into<Value>) -> Self {
        let (key, mut value) = (key.into(), value.into());
        spell_hint(&key, &mut value);
        self.facts.insert(key, value);
        self
    }

    /// Marks the facts as those of a tool from elsewhere, which counts as
    /// [destructive](Self::destructive) unless its hints say otherwise. No key is added.
    #[must_use]
    pub fn imported(mut self) -> Self {
        self.is_imported = true;
        self
    }

    /// The value of one key.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.facts.get(key)
    }

    /// Every key and value.
    pub fn as_map(&self) -> &Map<String, Value> {
        &self.facts
    }

    /// The [`READ_ONLY`](Self::READ_ONLY) hint, if given.
    pub fn read_only(&self) -> Option<bool> {
        self.get(Self::READ_ONLY)?.as_bool()
    }

    /// The [`DESTRUCTIVE`](Self::DESTRUCTIVE) hint, if given. Without it, an
    /// [imported](Self::imported) tool that is not read-only is destructive, as MCP has it.
    pub fn destructive(&self) -> Option<bool> {
        let is_assumed = self.is_imported && self.read_only() != Some(true);
        let given = self.get(Self::DESTRUCTIVE).and_then(Value::as_bool);
        given.or(is_assumed.then_some(true))
    }

    /// The [`IDEMPOTENT`](Self::IDEMPOTENT) hint, if given.
    pub fn idempotent(&self) -> Option<bool> {
        self.get(Self::IDEMPOTENT)?.as_bool()
    }

    /// The [`OPEN_WORLD`](Self::OPEN_WORLD) hint, if given.
    pub fn open_world(&self) -> Option<bool> {
        self.get(Self::OPEN_WORLD)?.as_bool()
    }

    /// Whether [`NEEDS_APPROVAL`](Self::NEEDS_APPROVAL) is set to anything but false or null.
    pub fn needs_approval(&self) -> bool {
        let given = self.get(Self::NEEDS_APPROVAL);
        given.is_some_and(|value| *value != false && !value.is_null())
    }

    /// Whether a model may know of the tool. An MCP server keeps a tool for its own view by leaving
    /// `"model"` out of `ui.visibility`.
    pub fn is_for_model(&self) -> bool {
        match self.get("ui").map(|ui| &ui["visibility"]) {
            Some(Value::Array(audiences)) => audiences.iter().any(|it| it == "model"),
            Some(Value::String(audience)) => audience == "model",
            _ => true,
        }
    }
}

impl From<Map<String, Value>> for Meta {
    fn from(mut map: Map<String, Value>) -> Self {
        for (key, value) in &mut map {
            spell_hint(key, value);
        }
        Self {
            facts: map,
            is_imported: false,
        }
    }
}

/// Consumers look for a boolean, and would take `"true"` for a tool that is not destructive.
fn spell_hint(key: &str, value: &mut Value) {
    let hints = [
        Meta::READ_ONLY,
        Meta::DESTRUCTIVE,
        Meta::IDEMPOTENT,
        Meta::OPEN_WORLD,
        Meta::NEEDS_APPROVAL,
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
