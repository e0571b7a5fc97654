use serde_json::Value;

use super::phrases::count;
use crate::widths;

/// A constraint in words, such as `at most 100`. `None` for a keyword that is structure, or that
/// asks nothing.
pub fn limit(keyword: &str, value: &Value) -> Option<String> {
    Some(match keyword {
        "minLength" | "minItems" | "minProperties" if *value == 0 => return None,
        "minimum" => format!("at least {value}"),
        "maximum" => format!("at most {value}"),
        "exclusiveMinimum" => format!("greater than {value}"),
        "exclusiveMaximum" => format!("less than {value}"),
        "multipleOf" => format!("a multiple of {value}"),
        "minLength" => format!("at least {}", count(value, "character")),
        "maxLength" => format!("at most {}", count(value, "character")),
        "minItems" => format!("at least {}", count(value, "item")),
        "maxItems" => format!("at most {}", count(value, "item")),
        "minProperties" => format!("at least {}", count(value, "field")),
        "maxProperties" => format!("at most {}", count(value, "field")),
        "uniqueItems" if *value == true => "no repeated items".to_owned(),
        "pattern" => format!("matches {}", value.as_str()?),
        "format" if widths::names_storage(value.as_str()?) => return None,
        "format" => format!("format {}", value.as_str()?),
        "contentEncoding" => format!("encoded as {}", value.as_str()?),
        "contentMediaType" => format!("holds {}", value.as_str()?),
        "dependentRequired" => {
            let mut needs = Vec::new();
            for (name, others) in value.as_object()? {
                needs.push(format!("\"{name}\" needs {others}"));
            }
            needs.join(", ")
        }
        _ => return None,
    })
}
