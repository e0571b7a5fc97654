//! What changed in each tool.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};
use standard_tool::{
    __private::Prepared, ConversionError, Issue, Meta, PathSegment, StandardTool, Tool,
};
use standard_tool_mcp::list::SavedList;
use standard_tool_schema::compare::{Change, Flow, NO_LONGER_DECLARED, Verdict, compare, reworded};

use crate::Source;

pub(super) struct Finding {
    pub(super) tool: String,
    pub(super) change: Change,
}

/// The worst findings come first, and equals keep the order of the tools.
pub(super) fn compare_sets(old: &SavedList, new: &Source) -> Vec<Finding> {
    let (old_names, old) = entries(old.tools().iter(), old.skipped());
    let (new_names, new) = entries(new.list.tools.iter(), &new.list.skipped);

    let mut findings = Vec::new();
    let mut seen = HashSet::new();
    for name in old_names.into_iter().chain(new_names) {
        if !seen.insert(name) {
            continue;
        }
        for change in compare_entries(old.get(name), new.get(name)) {
            let tool = name.to_owned();
            findings.push(Finding { tool, change });
        }
    }
    findings.sort_by_key(|finding| finding.change.verdict);
    findings
}

/// A tool, or why it could not be loaded.
type Entry<'a> = Result<&'a Tool, &'a str>;

/// The names in their order, and what each stands for. Of two with one name, the loaded one counts.
fn entries<'a>(
    tools: impl Iterator<Item = &'a Tool>,
    skipped: &'a [standard_tool::Skipped],
) -> (Vec<&'a str>, HashMap<&'a str, Entry<'a>>) {
    let loaded = tools.map(|tool| (tool.name(), Ok(tool)));
    let mut names = Vec::new();
    let mut entries = HashMap::new();
    for (name, entry) in loaded.chain(skipped.iter().map(|it| (it.name(), Err(it.reason())))) {
        names.push(name);
        entries.entry(name).or_insert(entry);
    }
    (names, entries)
}

fn compare_entries(old: Option<&Entry<'_>>, new: Option<&Entry<'_>>) -> Vec<Change> {
    let (verdict, message) = match (old, new) {
        (Some(Ok(old)), Some(Ok(new))) => return compare_tools(old, new),
        (Some(_), None) => (Verdict::Breaking, "the tool was removed".to_owned()),
        (Some(Ok(_)), Some(Err(reason))) => (
            Verdict::Breaking,
            format!("the tool can no longer be loaded: {reason}"),
        ),
        (Some(Err(reason)), Some(_)) => (
            Verdict::Unproven,
            format!("the old tool can't be loaded, so it was not compared: {reason}"),
        ),
        (None, _) => (Verdict::Compatible, "the tool is new".to_owned()),
    };
    vec![change("", verdict, message)]
}

fn change(path: &str, verdict: Verdict, message: impl Into<String>) -> Change {
    Change {
        path: path.to_owned(),
        verdict,
        message: message.into(),
        example: None,
    }
}

fn compare_tools(old: &Tool, new: &Tool) -> Vec<Change> {
    let (before, after) = (old.definition(), new.definition());
    let mut changes = compare_hints(before.meta(), after.meta());
    changes.extend(compare_text("the title", before.title(), after.title()));
    changes.extend(compare_text(
        "the description",
        Some(before.description()),
        Some(after.description()),
    ));
    for (path, outcome) in [
        ("input", compare_inputs(old, new)),
        ("output", compare_outputs(old, new)),
    ] {
        match outcome {
            Ok(found) => changes.extend(found),
            Err(error) => changes.push(change(path, Verdict::Unproven, error.to_string())),
        }
    }
    changes
}

fn compare_text(what: &str, old: Option<&str>, new: Option<&str>) -> Option<Change> {
    let [old, new] = [old, new].map(|text| {
        let text = text.filter(|text| !text.is_empty())?;
        Some(Value::from(text).to_string())
    });
    let message = || reworded(what, old.as_deref(), new.as_deref());
    (old != new).then(|| change("", Verdict::Compatible, message()))
}

fn compare_inputs(old: &Tool, new: &Tool) -> Result<Vec<Change>, ConversionError> {
    // This is how a tool without a schema is saved.
    let or_any = |schema: Option<Value>| schema.unwrap_or_else(|| json!({"type": "object"}));
    let [before, after] = [old.input_json_schema()?, new.input_json_schema()?].map(or_any);
    let mut changes = compare(&before, &after, Flow::Input);
    for change in &mut changes {
        // Whether a caller breaks depends on what serves the tool, which a schema does not say.
        let argument = change.path.strip_prefix("input.");
        if change.message == NO_LONGER_DECLARED && argument.is_some_and(|it| is_unknown(new, it)) {
            change.verdict = Verdict::Unproven;
            change.message = "was removed; the schema still allows it, but standard-tool refuses it as an unknown field".into();
        }
    }
    Ok(changes)
}

fn is_unknown(tool: &Tool, argument: &str) -> bool {
    let call = Prepared::of(tool, json!({argument: null}).into());
    let is_about_it = |issue: &Issue| issue.path() == [PathSegment::from(argument)];
    !argument.contains('.')
        && call
            .arguments()
            .is_err_and(|it| it.issues().iter().any(is_about_it))
}

fn compare_outputs(old: &Tool, new: &Tool) -> Result<Vec<Change>, ConversionError> {
    Ok(
        match (old.output_json_schema()?, new.output_json_schema()?) {
            (Some(old), Some(new)) => compare(&old, &new, Flow::Output),
            (Some(old), None) => {
                // Nothing is promised now, so any result that the old schema refuses shows it.
                let mut changes = compare(&old, &json!({}), Flow::Output).into_iter();
                let message = "the tool no longer has an output schema that can be used";
                vec![Change {
                    example: changes.find_map(|change| change.example),
                    ..change("output", Verdict::Breaking, message)
                }]
            }
            (None, Some(_)) => {
                let message = "the tool now has an output schema";
                vec![change("output", Verdict::Compatible, message)]
            }
            (None, None) => Vec::new(),
        },
    )
}

/// One hint of one tool.
struct Hint {
    name: &'static str,
    written: Option<bool>,
    is_safe: bool,
}

/// A hint that is left out has MCP's default, which is the unsafe one. But a tool that only reads
/// destroys nothing, and can be repeated.
fn hints(meta: &Meta) -> [Hint; 4] {
    let only_reads = meta.read_only() == Some(true);
    let hint = |name, written: Option<bool>, safe: bool, is_safe_unsaid: bool| Hint {
        name,
        written,
        is_safe: written.map_or(is_safe_unsaid, |value| value == safe),
    };
    [
        hint("readOnlyHint", meta.read_only(), true, false),
        hint(
            "destructiveHint",
            meta.get(Meta::DESTRUCTIVE).and_then(|it| it.as_bool()),
            false,
            only_reads,
        ),
        hint("idempotentHint", meta.idempotent(), true, only_reads),
        hint("openWorldHint", meta.open_world(), false, false),
    ]
}

fn compare_hints(old: &Meta, new: &Meta) -> Vec<Change> {
    let spell = |hint: &Hint| {
        hint.written
            .map_or("left out".to_owned(), |it| it.to_string())
    };
    let mut changes = Vec::new();
    for (old, new) in hints(old).iter().zip(&hints(new)) {
        if old.written == new.written || old.is_safe == new.is_safe {
            continue;
        }
        let (verdict, effect) = match new.is_safe {
            true => (Verdict::Compatible, "safer"),
            false => (Verdict::Breaking, "less safe"),
        };
        let (name, before, after) = (new.name, spell(old), spell(new));
        let message = format!("`{name}` was {before}, and is now {after}, which is {effect}");
        changes.push(change("", verdict, message));
    }
    changes
}
