use std::{
    fmt,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use http::{HeaderName, HeaderValue};
use serde_json::Value;
use standard_tool::{__private::StandingPin, Context, Error};
use standard_tool_schema::words::fold;

use crate::{
    Import, ImportError,
    files::{self, Budget},
    import, limits, parse, server,
    settings::Settings,
};

/// An OpenAPI document, and the settings with which its operations become tools.
///
/// A setting that is not valid is reported by [`import`](Self::import).
///
/// ```
/// use standard_tool_openapi::OpenApi;
///
/// let document = r#"{"openapi": "3.1.0", "paths": {"/books": {"get": {"operationId": "list_books"}}}}"#;
/// let import = OpenApi::from_text(document)?.base_url("http://127.0.0.1:8000").import()?;
/// assert!(import.tools().get("list_books").is_some());
/// # Ok::<(), standard_tool_openapi::ImportError>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct OpenApi {
    document: Arc<Value>,
    /// The real path of the document's file, if it has one.
    path: Option<PathBuf>,
    reference_root: Option<PathBuf>,
    /// What the document has left for the files that it refers to.
    budget: Budget,
    settings: Settings,
    pins: Vec<StandingPin>,
    /// The first setting that was not valid.
    mistake: Option<ImportError>,
}

impl OpenApi {
    /// Reads a document from JSON or YAML. Its references read no file.
    pub fn from_text(text: &str) -> Result<Self, ImportError> {
        let mut budget = Budget::FULL;
        let api = Self::from_value(parse::parse(text, &mut budget.aliases)?)?;
        Ok(Self { budget, ..api })
    }

    /// Reads a document from a file of JSON or YAML, in UTF-8, or in UTF-16 with a byte-order mark.
    ///
    /// [`import`](Self::import) then reads the files that it refers to, within its own folder.
    ///
    /// ```no_run
    /// # use standard_tool_openapi::OpenApi;
    /// let import = OpenApi::from_file("api/v2/openapi.yaml")?.reference_root("api").import()?;
    /// # Ok::<(), standard_tool_openapi::ImportError>(())
    /// ```
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, ImportError> {
        let path = path.as_ref();
        let text = files::read_text(path)
            .map_err(|why| ImportError::new(format!("cannot read {}: {why}", path.display())))?;
        Ok(Self::from_text(&text)?.read_from(path, text.len()))
    }

    /// Takes a document that is already a tree, such as one that utoipa or dropshot made.
    pub fn from_value(document: Value) -> Result<Self, ImportError> {
        parse::check(&document)?;
        Ok(Self {
            document: Arc::new(document),
            path: None,
            reference_root: None,
            budget: Budget::FULL,
            settings: Settings::default(),
            pins: Vec::new(),
            mistake: None,
        })
    }

    /// Says which file the document was read from, and its size, for the binary, which has read it already. Not public API.
    #[doc(hidden)]
    pub fn read_from(mut self, path: &Path, bytes: usize) -> Self {
        self.budget.bytes = limits::TEXT_BYTES.saturating_sub(bytes);
        // A pipe has no folder.
        self.path = path.canonicalize().ok().filter(|path| path.is_file());
        self
    }

    /// Sets the folder within which the references of a [file](Self::from_file) may read, in place of its own.
    pub fn reference_root(mut self, folder: impl AsRef<Path>) -> Self {
        let folder = folder.as_ref();
        self.reference_root = folder.canonicalize().ok().filter(|real| real.is_dir());
        if self.path.is_none() {
            self.refuse("a reference root is for a document that was read from a file");
        } else if self.reference_root.is_none() {
            self.refuse(format!(
                "the reference root {} is not a folder",
                folder.display()
            ));
        }
        self
    }

    /// Says where the document was fetched from. A relative server is resolved against this URL.
    ///
    /// Requests then go only to this origin, or to the [base URL](Self::base_url), so that the document can't send
    /// your headers elsewhere.
    pub fn document_url(mut self, url: impl AsRef<str>) -> Self {
        self.settings.document_url = server::http_url(url.as_ref());
        match &mut self.settings.document_url {
            // A key in it was for fetching the document.
            Some(url) => url.set_query(None),
            None => self.refuse(
                "the document's URL must be a whole URL that starts with http:// or https://",
            ),
        }
        self
    }

    /// Sends every request to this URL, in place of the document's `servers`.
    ///
    /// An operation's path is added to the URL's path. The URL's query goes with every request and is treated as a
    /// credential, which suits an API that takes its key there.
    pub fn base_url(mut self, url: impl AsRef<str>) -> Self {
        self.settings.base_url = server::http_url(url.as_ref());
        if self.settings.base_url.is_none() {
            // It is not quoted, since it may hold a key.
            self.refuse("the base URL must be a whole URL that starts with http:// or https://");
        }
        self
    }

    /// Sends a header with every request. A parameter of that name is no longer an argument.
    pub fn header(mut self, name: impl AsRef<str>, value: impl AsRef<str>) -> Self {
        let Some(name) = self.header_name(name.as_ref()) else {
            return self;
        };
        match HeaderValue::from_str(value.as_ref()) {
            Ok(value) => drop(self.settings.headers.append(name, value)),
            Err(_) => self.refuse(format!(
                "the value of the header `{name}` {}",
                standard_tool_http::NOT_A_HEADER_VALUE
            )),
        }
        self
    }

    /// Sends a header that is computed from each call's context, such as the caller's own credential.
    ///
    /// It replaces a fixed [header](Self::header) or a parameter of that name. If the function fails, so does the call,
    /// and nothing is sent.
    ///
    /// ```
    /// # use standard_tool_openapi::OpenApi;
    /// struct Token(String);
    ///
    /// let api = OpenApi::from_text("openapi: 3.1.0")?
    ///     .header_with("Authorization", |context| Ok(format!("Bearer {}", context.require::<Token>()?.0)));
    /// # Ok::<(), standard_tool_openapi::ImportError>(())
    /// ```
    pub fn header_with(
        mut self,
        name: impl AsRef<str>,
        value: impl Fn(&Context) -> Result<String, Error> + Send + Sync + 'static,
    ) -> Self {
        if let Some(name) = self.header_name(name.as_ref()) {
            self.settings.computed_headers.push((name, Arc::new(value)));
        }
        self
    }

    /// [Pins](standard_tool::ToolSet::pin) every parameter and top-level body field of this name, a credential too.
    ///
    /// A name that no operation has is an error, so that a misspelling can't leave the real one open.
    pub fn pin(self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        let value = value.into();
        self.with_pin(StandingPin::new(name.into(), move |_, _| value.clone()))
    }

    /// Like [`pin`](Self::pin), for a [secret](standard_tool::ToolSet::pin_secret).
    pub fn pin_secret(self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        let value = value.into();
        self.with_pin(StandingPin::new(name.into(), move |_, _| value.clone()).secret())
    }

    /// Like [`pin`](Self::pin), with a value that is worked out for each call, such as the caller's account.
    pub fn pin_with(
        self,
        name: impl Into<String>,
        value: impl Fn(&Context) -> Result<Value, Error> + Send + Sync + 'static,
    ) -> Self {
        self.with_pin(StandingPin::computed(name.into(), value))
    }

    fn with_pin(self, pin: StandingPin) -> Self {
        let mut api = self.expect_pin(pin.name());
        api.pins.push(pin);
        api
    }

    /// Says that whoever takes the tools will pin this name, which a credential, or a field of two
    /// places, needs to be known for. Not public API.
    #[doc(hidden)]
    pub fn expect_pin(mut self, name: &str) -> Self {
        self.settings.pinned.push(fold(name));
        self
    }

    /// Sets how long a request may take, from connecting to the last byte. The default is 60 seconds.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.settings.timeout = timeout;
        self
    }

    /// Sets the largest response body, in bytes once it is decompressed. The default is 16 MiB.
    pub fn response_limit(mut self, bytes: usize) -> Self {
        self.settings.response_limit = bytes;
        self
    }

    /// Gives the tools output schemas, and holds responses to them.
    ///
    /// It is off by default: APIs drift from their documents, and a request that took effect would read as failed.
    pub fn check_output(mut self, check: bool) -> Self {
        self.settings.check_output = check;
        self
    }

    /// Makes a tool of each operation that can be one.
    pub fn import(self) -> Result<Import, ImportError> {
        if let Some(mistake) = self.mistake {
            return Err(mistake);
        }
        let import = match self.path {
            None => import::import(&self.document, &[], self.settings),
            Some(path) => {
                let root = Arc::unwrap_or_clone(self.document);
                let (root, files) = files::gather(root, path, self.reference_root, self.budget)?;
                import::import(&root, &files, self.settings)
            }
        };
        self.pins.into_iter().try_fold(import?, Import::pinned)
    }

    fn header_name(&mut self, name: &str) -> Option<HeaderName> {
        let name = name.parse().ok();
        if name.is_none() {
            // It is not quoted, since the usual mistake is to pass the whole line, value included.
            self.refuse("a header's name may hold only letters, digits and marks such as `-`");
        }
        name
    }

    fn refuse(&mut self, message: impl Into<String>) {
        self.mistake
            .get_or_insert_with(|| ImportError::new(message));
    }
}

/// Leaves out the base URL and the values of headers and pins, which may be secrets.
impl fmt::Debug for OpenApi {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OpenApi")
            .field("title", &self.document["info"]["title"].as_str())
            .field("timeout", &self.settings.timeout)
            .field("response_limit", &self.settings.response_limit)
            .field("check_output", &self.settings.check_output)
            .finish_non_exhaustive()
    }
}
