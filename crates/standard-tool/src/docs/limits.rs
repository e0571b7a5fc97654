use serde_json::Value;

use crate::schema::{explain::phrases::count, validator::width};

/// A constraint in words, such as `at most 100`. `None` for a keyword that is structure, or that asks nothing.
pub fn limit(keyword: &str, value: &Value) -> Option<String> {
    let counted =
        |bound: &str, one: &str, many: &str| format!("{bound} {}", count(value, one, many));
    Some(match keyword {
        "minLength" | "minItems" | "minProperties" if *value == 0 => return None,
        "minimum" => format!("at least {value}"),
        "maximum" => format!("at most {value}"),
        "exclusiveMinimum" => format!("greater than {value}"),
        "exclusiveMaximum" => format!("less than {value}"),
        "multipleOf" => format!("a multiple of {value}"),
        "minLength" => counted("at least", "character", "characters"),
        "maxLength" => counted("at most", "character", "characters"),
        "minItems" => counted("at least", "item", "items"),
        "maxItems" => counted("at most", "item", "items"),
        "minProperties" => counted("at least", "field", "fields"),
        "maxProperties" => counted("at most", "field", "fields"),
        "uniqueItems" if *value == true => "no repeated items".to_owned(),
        "pattern" => format!("matches {}", value.as_str()?),
        "format" => {
            let is_storage =
                |format: &&str| width(format).is_some() || ["float", "double"].contains(format);
            format!(
                "format {}",
                value.as_str().filter(|format| !is_storage(format))?
            )
        }
        "contentEncoding" => format!("encoded as {}", value.as_str()?),
        "contentMediaType" => format!("holds {}", value.as_str()?),
        "dependentRequired" => {
            let needs = |(name, others): (&String, &Value)| format!("\"{name}\" needs {others}");
            value
                .as_object()?
                .iter()
                .map(needs)
                .collect::<Vec<_>>()
                .join(", ")
        }
        _ => return None,
    })
}
