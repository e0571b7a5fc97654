//! Reads an operation's successful responses. Failures are errors, and have no place in an output schema.

use serde_json::Value;

use crate::{
    document::{Document, entries},
    error::Reason,
    media_type::{Format, concrete},
    schema::{Converter, Mode, Outline, Stock},
};

/// Whether the response under this key may describe a success.
pub(crate) fn may_succeed(status: &str) -> bool {
    status.starts_with('2') || status == "default"
}

pub(crate) fn successes<'a>(
    document: &Document<'a>,
    operation: &'a Value,
) -> Vec<Result<&'a Value, Reason>> {
    let responses = &operation["responses"];
    let mut found: Vec<_> = entries(responses)
        .filter(|(status, _)| status.starts_with('2'))
        .collect();
    found.sort_by_key(|(status, _)| *status);
    let fallback = responses.get("default").filter(|_| found.is_empty());
    let all = found
        .into_iter()
        .map(|(_, response)| response)
        .chain(fallback);
    all.map(|response| {
        let response = document.resolve(response)?;
        document.spend(
            entries(&response["content"])
                .map(|(name, _)| 64 + name.len())
                .sum(),
        )?;
        Ok(response)
    })
    .collect()
}

/// An `Accept` header that asks for JSON where there is a choice, and refuses nothing.
pub(crate) fn accept(successes: &[Result<&Value, Reason>]) -> String {
    let offered = successes
        .iter()
        .flatten()
        .flat_map(|response| entries(&response["content"]));
    let best = offered
        .filter_map(|(name, _)| concrete(name))
        .min_by_key(|name| (Format::of(name), *name));
    best.map_or_else(|| "*/*".to_owned(), |best| format!("{best}, */*;q=0.5"))
}

/// Every value that a success can give, if the document describes them all.
pub(crate) fn output<'a>(
    document: &Document<'a>,
    successes: &[Result<&'a Value, Reason>],
    converter: &mut Converter<'a>,
) -> Result<Option<Outline>, Reason> {
    let (mut options, mut text) = (Vec::new(), false);
    for response in successes {
        for (name, media) in entries(&response.clone()?["content"]) {
            match (Format::of(name), document.media(media).get("schema")) {
                (Format::Json | Format::JsonDialect | Format::Any, Some(schema)) => {
                    options.push(converter.fragment(schema, Mode::Output)?);
                }
                (Format::Json | Format::JsonDialect | Format::Any, None) => return Ok(None),
                (Format::Text | Format::Form, _) => text = true,
                (Format::Multipart | Format::Bytes, _) => {}
            }
        }
    }
    if options.is_empty() {
        return Ok(None);
    }
    options.extend(text.then(|| converter.stock(Stock::String)));
    // Servers answer with no body whatever their documents say, and media has null for a value.
    options.push(converter.stock(Stock::Null));
    let outline = Outline::AnyOf(options);
    converter.check(&outline)?;
    Ok(Some(outline))
}
