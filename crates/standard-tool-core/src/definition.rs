use std::{fmt, sync::Arc};

use crate::{Meta, Schema};

/// Everything that a tool says about itself.
///
/// ```
/// use standard_tool_core::Definition;
///
/// let definition = Definition::new("get_order", "Finds an order by its id.").with_title("Get an order");
/// assert_eq!((definition.name(), definition.title()), ("get_order", Some("Get an order")));
/// ```
#[derive(Clone)]
pub struct Definition {
    name: String,
    title: Option<String>,
    description: String,
    input_schema: Option<Arc<dyn Schema>>,
    output_schema: Option<Arc<dyn Schema>>,
    meta: Meta,
    input_limit: Option<usize>,
}

impl Definition {
    /// A definition with no title, schemas or metadata.
    pub fn new(name: impl Into<String>, description: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            title: None,
            description: description.into(),
            input_schema: None,
            output_schema: None,
            meta: Meta::new(),
            input_limit: None,
        }
    }

    /// Replaces the name.
    #[must_use]
    pub fn with_name(mut self, name: impl Into<String>) -> Self {
        self.name = name.into();
        self
    }

    /// Sets the title.
    #[must_use]
    pub fn with_title(mut self, title: impl Into<String>) -> Self {
        self.title = Some(title.into());
        self
    }

    /// Replaces the description.
    #[must_use]
    pub fn with_description(mut self, description: impl Into<String>) -> Self {
        self.description = description.into();
        self
    }

    /// Sets the input schema.
    #[must_use]
    pub fn with_input_schema(mut self, schema: impl Schema + 'static) -> Self {
        self.input_schema = Some(Arc::new(schema));
        self
    }

    /// Sets the output schema.
    #[must_use]
    pub fn with_output_schema(mut self, schema: impl Schema + 'static) -> Self {
        self.output_schema = Some(Arc::new(schema));
        self
    }

    /// Removes the output schema.
    #[must_use]
    pub fn without_output_schema(mut self) -> Self {
        self.output_schema = None;
        self
    }

    /// Replaces the metadata.
    #[must_use]
    pub fn with_meta(mut self, meta: Meta) -> Self {
        self.meta = meta;
        self
    }

    /// Says how many bytes of arguments the tool takes. As with a schema, to enforce that is the
    /// tool's own job.
    #[must_use]
    pub fn with_input_limit(mut self, bytes: usize) -> Self {
        self.input_limit = Some(bytes);
        self
    }

    /// The name that calls use.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// A name for people.
    pub fn title(&self) -> Option<&str> {
        self.title.as_deref()
    }

    /// What the tool does and when to use it.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// What the tool accepts. Without one, any input passes.
    pub fn input_schema(&self) -> Option<&Arc<dyn Schema>> {
        self.input_schema.as_ref()
    }

    /// What the tool gives. Without one, any output passes.
    pub fn output_schema(&self) -> Option<&Arc<dyn Schema>> {
        self.output_schema.as_ref()
    }

    /// Static facts for consumers.
    pub fn meta(&self) -> &Meta {
        &self.meta
    }

    /// The tool's own limit on the bytes of its arguments, if it has one. Whatever wraps or serves
    /// the tool should let that much through.
    pub fn input_limit(&self) -> Option<usize> {
        self.input_limit
    }
}

impl fmt::Debug for Definition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Definition")
            .field("name", &self.name)
            .field("title", &self.title)
            .field("description", &self.description)
            .field(
                "input_schema",
                &self.input_schema().map(|schema| schema.vendor()),
            )
            .field(
                "output_schema",
                &self.output_schema().map(|schema| schema.vendor()),
            )
            .field("meta", &self.meta)
            .finish()
    }
}
