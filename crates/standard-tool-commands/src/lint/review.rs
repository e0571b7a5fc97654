//! Takes each entry through every rule.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};
use standard_tool_providers::{
    Provider,
    lint::{self as refusals, Renaming},
};
use standard_tool_schema::{
    Document,
    lint::{self, Declared, Fault, Written, fix, invisible, rules::INVALID_SCHEMA},
    node::is_schema,
    value::MAX_DEPTH,
};

use super::{
    entries::Entry,
    fields::{self, fault, field},
    findings::{Finding, Findings},
    rules::{DUPLICATE_NAME, FORBIDDEN_NAME, INVALID_TOOL},
};

/// The findings of each entry in turn, and then those of the whole list.
pub(super) fn review(entries: &[Entry], providers: &[Provider]) -> Vec<Finding> {
    let named = entries.iter().filter(|entry| own_name(entry).is_some());
    let names: Vec<&str> = named.map(|entry| entry.name.as_str()).collect();
    let renamings = providers.iter().map(|to| refusals::of_names(to, &names));
    let mut review = Review {
        providers,
        all: providers.iter().map(Provider::name).collect(),
        renamings: renamings.collect(),
        names: names.iter().copied().collect(),
        times_seen: HashMap::new(),
        inputs: Vec::new(),
    };
    let mut found: Vec<Finding> = Vec::new();
    let mut explained = HashSet::new();
    for entry in entries {
        let findings = review.entry(entry);
        if findings.iter().any(explains_skipping) {
            explained.insert(entry.name.as_str());
        }
        found.extend(findings.finish());
    }
    for entry in entries {
        if let Some(reason) = &entry.skipped
            && explained.insert(&entry.name)
        {
            let message = format!("the tool can't be loaded: {reason}");
            let fix = "correct what the message names, or leave the tool out";
            found.push(Finding {
                tool: entry.name.clone(),
                fault: fault(INVALID_TOOL, message, fix),
                providers: review.all.clone(),
            });
        }
    }
    found.extend(review.request().finish());
    found
}

fn own_name(entry: &Entry) -> Option<&str> {
    let name = entry.json.as_ref()?["name"].as_str();
    name.filter(|name| !name.is_empty())
}

fn explains_skipping(found: &Finding) -> bool {
    let rules = [INVALID_TOOL, INVALID_SCHEMA, DUPLICATE_NAME];
    rules.contains(&found.fault.rule) && !found.providers.is_empty()
}

struct Review<'a> {
    providers: &'a [Provider],
    /// Their names.
    all: Vec<&'static str>,
    /// For each provider, the tool names that it refuses.
    renamings: Vec<HashMap<String, Renaming>>,
    names: HashSet<&'a str>,
    times_seen: HashMap<&'a str, usize>,
    /// The input schemas so far.
    inputs: Vec<Document>,
}

impl<'a> Review<'a> {
    fn entry(&mut self, entry: &'a Entry) -> Findings<'a> {
        let mut findings = Findings::of(&entry.name);
        let Some(json) = &entry.json else {
            return findings;
        };
        findings.add(fields::missing(json), &self.all);
        if !json.is_object() {
            return findings;
        }
        findings.add(fields::malformed(json), &[]);
        if let Some(own) = own_name(entry) {
            self.name(&entry.name, own, &mut findings);
        }
        findings.add(fields::warnings(json), &[]);
        match read_schema(json, "/inputSchema") {
            Ok(Some(input)) => self.input(input, &mut findings),
            Ok(None) => {}
            Err(fault) => findings.add([fault], &self.all),
        }
        let output = match read_schema(json, "/outputSchema") {
            Ok(output) => output.iter().flat_map(of_any_schema).collect(),
            Err(fault) => vec![fault],
        };
        findings.add(output.into_iter().map(in_output), &[]);
        findings
    }

    /// `name` is `own` after any prefix.
    fn name(&mut self, name: &'a str, own: &str, findings: &mut Findings<'_>) {
        let times = self.times_seen.entry(name).or_default();
        *times += 1;
        if *times > 1 {
            let is_free = |number: &usize| !self.names.contains(&*format!("{name}_{number}"));
            let number = (*times..).find(is_free).unwrap_or(*times);
            let fix = fix::set("/name", format!("{own}_{number}"));
            let message = "an earlier tool has the same name";
            findings.add([fault(DUPLICATE_NAME, message, fix)], &self.all);
        }
        let prefix = name.strip_suffix(own).unwrap_or_default();
        for (provider, renamings) in self.providers.iter().zip(&self.renamings) {
            let Some(renaming) = renamings.get(name) else {
                continue;
            };
            let fix = match renaming.name.strip_prefix(prefix) {
                Some(new) => fix::set("/name", new),
                None => format!("choose another prefix than {}", Value::from(prefix)),
            };
            let fault = fault(FORBIDDEN_NAME, renaming.reason, fix);
            findings.add([fault], &[provider.name()]);
        }
    }

    fn input(&mut self, input: Written<'_>, findings: &mut Findings<'_>) {
        for fault in of_any_schema(&input) {
            let concerns_all = fault.rule == INVALID_SCHEMA;
            findings.add([fault], if concerns_all { &self.all } else { &[] });
        }
        for provider in self.providers {
            findings.add(refusals::of_schema(provider, &input), &[provider.name()]);
        }
        findings.add(lint::unclear_parameters(&input), &[]);
        // Otherwise the fix would be an error.
        if self.providers.iter().all(refusals::takes_json_schema) {
            findings.add(lint::open_objects(&input), &[]);
        }
        self.inputs.push(input.document);
    }

    fn request(&self) -> Findings<'static> {
        let mut findings = Findings::of("");
        for provider in self.providers {
            let faults = refusals::of_request(provider, &self.inputs);
            findings.add(faults, &[provider.name()]);
        }
        findings
    }
}

fn read_schema<'a>(entry: &'a Value, pointer: &'a str) -> Result<Option<Written<'a>>, Fault> {
    let Some(schema) = field(entry, pointer) else {
        return Ok(None);
    };
    if !is_schema(schema) {
        let unquoted = schema.as_str().and_then(|text| text.parse().ok());
        let meant = unquoted.filter(Value::is_object);
        let meant = meant.unwrap_or_else(|| json!({"type": "object", "properties": {}}));
        let message = "the schema is not an object";
        return Err(fault(INVALID_SCHEMA, message, fix::set(pointer, meant)));
    }
    let too_deep = || {
        let message = format!("the schema is nested more than {MAX_DEPTH} levels deep");
        let fix = format!("move the inner parts of `{pointer}` into `$defs`");
        fault(INVALID_SCHEMA, message, fix)
    };
    Written::new(schema, pointer).map(Some).ok_or_else(too_deep)
}

/// What is wrong with an input or an output schema, whoever reads it.
fn of_any_schema(written: &Written<'_>) -> Vec<Fault> {
    let mut faults = lint::invalid_keywords(written);
    for (fault, declared) in lint::undeclared_required(written) {
        if declared == Declared::Nowhere {
            faults.push(fault);
        }
    }
    faults.extend(lint::invalid_samples(written));
    faults.extend(invisible::in_schema(written));
    faults
}

fn in_output(fault: Fault) -> Fault {
    let path = match fault.path.as_str() {
        "" => "output".to_owned(),
        path => format!("output.{path}"),
    };
    let message = format!("in the output schema, {}", fault.message);
    Fault {
        path,
        message,
        ..fault
    }
}
