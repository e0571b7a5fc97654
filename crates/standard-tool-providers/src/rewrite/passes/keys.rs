//! Stand-ins for the property names that a provider forbids.

use std::collections::VecDeque;

use serde_json::Value;
use standard_tool::{__private::rename as rename_key, Issue, PathSegment};

use crate::{
    FindingKind,
    rewrite::{
        plan::Inverse,
        step::{Step, describe},
    },
};

pub(super) fn rename(step: &mut Step<'_, '_>) {
    let keys = &step.rewriter.keys;
    let renamed: Vec<(String, String)> = step
        .properties()
        .filter_map(|(name, _)| Some((name.clone(), keys.get(name)?.clone())))
        .collect();
    if renamed.is_empty() {
        return;
    }
    for (name, key) in &renamed {
        let Some(properties) = step.properties_mut() else {
            continue;
        };
        if let Some(Value::Object(field)) = properties.get_mut(name) {
            describe(
                field,
                &format!("Stands for {}.", Value::from(name.as_str())),
            );
        }
        rename_key(properties, name, key);
        let required = step
            .node
            .get_mut("required")
            .and_then(Value::as_array_mut)
            .into_iter()
            .flatten();
        required
            .filter(|required| *required == name)
            .for_each(|required| *required = key.as_str().into());
        step.rewriter.report(
            &step.site.inside(name).path,
            FindingKind::Rewritten,
            format!("the key is sent as `{key}`"),
        );
    }
    step.plan.after.push(Box::new(Renamed(renamed)));
}

/// Each name, with its stand-in.
struct Renamed(Vec<(String, String)>);

impl Inverse for Renamed {
    fn name(&self) -> &'static str {
        "renamed"
    }

    fn decode(&self, mut value: Value) -> Result<Value, Issue> {
        let Value::Object(fields) = &mut value else {
            return Ok(value);
        };
        for (name, key) in &self.0 {
            if fields.contains_key(key) && fields.contains_key(name) {
                return Err(
                    Issue::new(format!("is given as `{key}` too")).with_path([name.as_str()])
                );
            }
            rename_key(fields, key, name);
        }
        Ok(value)
    }

    fn locate(&self, path: &mut VecDeque<PathSegment>, sent: &Value) {
        if let Some(PathSegment::Key(step)) = path.front_mut()
            && let Some((_, key)) = self
                .0
                .iter()
                .find(|(name, _)| name == step && sent.get(name).is_none())
        {
            step.clone_from(key);
        }
    }

    #[cfg(test)]
    fn encode(&self, mut value: Value) -> Option<Value> {
        for (name, key) in &self.0 {
            rename_key(value.as_object_mut()?, name, key);
        }
        Some(value)
    }
}
