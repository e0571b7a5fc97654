//! From one operation to a tool's definition and the recipe for its requests.

use std::sync::Arc;

use http::Method;
use serde_json::Value;
use standard_tool::{Definition, Meta};

use crate::{
    arguments::Arguments,
    body,
    call::{Endpoint, is_read, template::Template},
    document::{Document, text},
    error::{Reason, quoted},
    location::Location,
    parameter,
    reserved::Reserved,
    responses,
    schema::{Converter, Fragment, Outline},
    server,
    settings::Settings,
    source::Source,
};

/// A summary longer than this is a description, and makes no title.
const LONGEST_TITLE: usize = 100;

pub(crate) struct Plan {
    pub(crate) definition: Definition,
    pub(crate) input: Outline,
    pub(crate) output: Option<Outline>,
    pub(crate) endpoint: Endpoint,
}

pub(crate) struct Planner<'a> {
    document: &'a Document<'a>,
    settings: &'a Settings,
    converter: Converter<'a>,
    reserved: Arc<Reserved>,
}

impl<'a> Planner<'a> {
    pub(crate) fn new(document: &'a Document<'a>, settings: &'a Settings) -> Self {
        let schemes = document.security_schemes();
        let keys = schemes
            .filter(|scheme| scheme["type"] == "apiKey")
            .filter_map(|scheme| {
                Some((
                    Location::of_parameter(scheme["in"].as_str()?)?,
                    scheme["name"].as_str()?,
                ))
            });
        let reserved = Arc::new(Reserved::new(keys, settings));
        Self {
            document,
            settings,
            converter: Converter::new(document),
            reserved,
        }
    }

    pub(crate) fn plan(&mut self, source: &Source<'a>, name: String) -> Result<Plan, Reason> {
        let Source {
            method,
            path,
            item,
            operation,
        } = *source;
        if !operation.is_object() {
            return Err("an operation must be an object".to_owned());
        }
        if let Some(reference) = operation["$ref"].as_str() {
            let operation = self
                .document
                .resolve(operation)
                .map_err(|reason| format!("the operation: {reason}"))?;
            self.document.spend(reference.len())?;
            return self.plan(
                &Source {
                    operation,
                    ..*source
                },
                name,
            );
        }
        let method = Method::from_bytes(method.to_ascii_uppercase().as_bytes())
            .map_err(|_| format!("{} is not an HTTP method", quoted(method)))?;
        if method == Method::CONNECT {
            return Err("CONNECT opens a tunnel, which a tool can't use".to_owned());
        }
        let template = Template::parse(path)?;

        let mut arguments = Arguments::new(self.document, self.settings);
        let (parameters, query_string) = parameter::plan(
            source,
            &template,
            &self.reserved,
            &mut self.converter,
            &mut arguments,
        )?;
        let body = body::plan(
            &operation["requestBody"],
            &mut self.converter,
            &mut arguments,
        )
        .map_err(|reason| format!("the request body: {reason}"))?;
        let (input, slots) = arguments.finish();
        self.converter.check(&input)?;

        let successes = responses::successes(self.document, operation);
        let mut output = None;
        if self.settings.check_output {
            output = responses::output(self.document, &successes, &mut self.converter)
                .map_err(|why| format!("a response: {why}"))?;
        }
        let server = match &self.settings.base_url {
            Some(url) => Ok(url.clone()),
            None => {
                let scopes = [operation, item, self.document.root];
                server::declared(self.document, scopes, self.settings.document_url.as_ref())?
            }
        };

        let definition = definition(name, &method, source);
        let accept = responses::accept(&successes);
        self.document
            .spend(definition.description().len() + accept.len())?;
        let (name, reserved) = (definition.name().to_owned(), Arc::clone(&self.reserved));
        let endpoint = Endpoint {
            name,
            method,
            server,
            template,
            slots,
            parameters,
            query_string,
            body,
            accept,
            reserved,
        };
        Ok(Plan {
            definition,
            input,
            output,
            endpoint,
        })
    }

    pub(crate) fn into_fragments(self) -> Arc<[Fragment]> {
        self.converter.into_fragments()
    }
}

fn definition(name: String, method: &Method, source: &Source<'_>) -> Definition {
    let words = |scope| -> (Option<&str>, Option<&str>) {
        let scope: &Value = scope;
        (text(&scope["summary"]), text(&scope["description"]))
    };
    let (summary, details) = match words(source.operation) {
        (None, None) => words(source.item),
        own => own,
    };
    let mut description = match (summary, details) {
        (Some(summary), Some(details)) if !details.starts_with(summary.trim_end_matches('.')) => {
            format!("{summary}\n\n{details}")
        }
        (_, Some(only)) | (Some(only), None) => only.to_owned(),
        (None, None) => format!("{method} {}", source.path),
    };
    if source.operation["deprecated"] == true {
        description.insert_str(0, "Deprecated. ");
    }
    let definition = Definition::new(name, description).with_meta(meta(method));
    match summary
        .filter(|summary| summary.chars().count() <= LONGEST_TITLE && !summary.contains('\n'))
    {
        Some(title) => definition.with_title(title),
        None => definition,
    }
}

/// What HTTP itself promises of a method. It promises nothing about what a POST destroys.
fn meta(method: &Method) -> Meta {
    let read_only = is_read(method);
    let meta = Meta::new()
        .imported()
        .with(Meta::READ_ONLY, read_only)
        .with(Meta::IDEMPOTENT, read_only || method.is_idempotent());
    match *method {
        Method::PUT | Method::PATCH | Method::DELETE => meta.with(Meta::DESTRUCTIVE, true),
        _ if read_only => meta.with(Meta::DESTRUCTIVE, false),
        _ => meta,
    }
}
