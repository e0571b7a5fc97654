//! The tool that every candidate runs, and its arguments. zod/tool.mjs is the same tool in JavaScript.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use standard_tool::{BoxError, Tool, ToolSet, tool_set};

pub(crate) const NAME: &str = "search_orders";
pub(crate) const DESCRIPTION: &str = "Finds orders.";

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Query {
    /// Words to look for.
    #[schemars(length(min = 1, max = 200))]
    text: String,
    status: Option<Status>,
    #[schemars(range(min = 1, max = 100))]
    limit: Option<u32>,
    #[schemars(pattern(r"^cus_[a-z0-9]{8}$"))]
    customer: Option<String>,
    total: Option<Range>,
    #[serde(default)]
    #[schemars(length(max = 20))]
    tags: Vec<String>,
    #[serde(default)]
    items: Vec<Item>,
    archived: Option<bool>,
}

#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Status {
    Pending,
    Paid,
    Shipped,
    Cancelled,
}

#[derive(Deserialize, JsonSchema)]
struct Range {
    #[schemars(range(min = 0))]
    min: f64,
    #[schemars(range(min = 0))]
    max: f64,
}

#[derive(Deserialize, JsonSchema)]
struct Item {
    #[schemars(pattern(r"^[A-Z]{3}-[0-9]{4}$"))]
    sku: String,
    #[schemars(range(min = 1, max = 1000))]
    quantity: u32,
    #[schemars(length(max = 100))]
    note: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Found {
    orders: Vec<Order>,
}

#[derive(Serialize, JsonSchema)]
struct Order {
    id: u32,
    customer: String,
    status: Status,
    total: f64,
    matches: u32,
}

/// Does little, but its result depends on every field, so that comparing results shows that each was read.
pub(crate) fn search(query: Query) -> Found {
    let per_item = |item: &Item| {
        item.quantity as usize + item.sku.len() + item.note.as_ref().map_or(0, String::len)
    };
    let matches =
        query.text.len() + query.tags.len() + query.items.iter().map(per_item).sum::<usize>();
    let order = |index| Order {
        id: query.limit.unwrap_or(10) + index,
        customer: query
            .customer
            .clone()
            .unwrap_or_else(|| "cus_00000000".to_owned()),
        status: query.status.unwrap_or(Status::Pending),
        total: query
            .total
            .as_ref()
            .map_or(0.0, |range| range.max - range.min)
            + 19.25,
        matches: matches as u32 + u32::from(query.archived == Some(true)),
    };
    Found {
        orders: (0..5).map(order).collect(),
    }
}

pub(crate) fn tools() -> Result<ToolSet, BoxError> {
    Ok(tool_set![
        Tool::builder(NAME, DESCRIPTION).handler(|query: Query, _| async { Ok(search(query)) })
    ]?)
}

/// The arguments of each size, as JSON text.
pub(crate) fn arguments() -> [(&'static str, String); 3] {
    let full = |items: u32| {
        let item = |n| json!({"sku": format!("KEY-{n:04}"), "quantity": n % 9 + 1, "note": "Leave it with the neighbour on the left"});
        json!({
            "text": "mechanical keyboard",
            "status": "shipped",
            "limit": 25,
            "customer": "cus_4f9a21bc",
            "total": {"min": 10.5, "max": 250},
            "tags": ["gift", "express"],
            "items": (0..items).map(item).collect::<Vec<_>>(),
            "archived": true,
        })
    };
    [
        ("small", json!({"text": "keyboard", "limit": 25})),
        ("medium", full(3)),
        ("large", full(1250)),
    ]
    .map(|(size, arguments)| (size, arguments.to_string()))
}

/// This many tools like the one above, each with a name and schemas of its own.
pub(crate) fn many_tools(count: usize) -> Result<ToolSet, BoxError> {
    let tool = |n| {
        Tool::builder(format!("tool_{n}"), DESCRIPTION)
            .handler(|query: Query, _| async { Ok(search(query)) })
    };
    Ok(ToolSet::from_tools((0..count).map(tool))?)
}
