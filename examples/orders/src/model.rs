use rusqlite::{
    Row,
    types::{FromSql, FromSqlError, FromSqlResult, ValueRef},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Where an order is in its life.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[allow(
    missing_docs,
    reason = "a doc comment on a variant goes to the model, and these names say enough"
)]
pub enum Status {
    Pending,
    Shipped,
    Delivered,
    Cancelled,
}

/// One order.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Order {
    /// The order's number.
    pub id: u32,
    /// Who placed it.
    pub customer: String,
    /// Where it is in its life.
    pub status: Status,
    /// The amount, in euros.
    pub total: f64,
    /// The day it was placed.
    #[schemars(extend("format" = "date"))]
    pub placed_on: String,
    /// Why it was cancelled.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

/// Which orders to find. Every field is optional.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Search {
    /// Only orders in this state.
    pub status: Option<Status>,
    /// Only customers whose name contains this, in any case.
    #[schemars(length(min = 1, max = 100))]
    pub customer: Option<String>,
    /// Only orders whose total is in this range.
    pub total: Option<Range>,
    /// How many orders to give at most. Without it, 20.
    #[schemars(range(min = 1, max = 100))]
    pub limit: Option<u32>,
}

/// A range of amounts, in euros.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Range {
    /// The least amount.
    #[schemars(range(min = 0))]
    pub min: Option<f64>,
    /// The greatest amount.
    #[schemars(range(min = 0))]
    pub max: Option<f64>,
}

impl Order {
    pub(crate) fn from_row(row: &Row<'_>) -> rusqlite::Result<Self> {
        Ok(Self {
            id: row.get("id")?,
            customer: row.get("customer")?,
            status: row.get("status")?,
            total: row.get("total")?,
            placed_on: row.get("placed_on")?,
            note: row.get("note")?,
        })
    }
}

impl Status {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Shipped => "shipped",
            Self::Delivered => "delivered",
            Self::Cancelled => "cancelled",
        }
    }
}

impl FromSql for Status {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        let text = value.as_str()?;
        let all = [
            Self::Pending,
            Self::Shipped,
            Self::Delivered,
            Self::Cancelled,
        ];
        all.into_iter()
            .find(|status| status.as_str() == text)
            .ok_or(FromSqlError::InvalidType)
    }
}
