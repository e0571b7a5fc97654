//! A library that ships tools without picking a framework: a small shop's orders, in SQLite.
//!
//! ```
//! assert!(orders::tools()?.get("search_orders").is_some());
//! # Ok::<(), standard_tool::BoxError>(())
//! ```

mod model;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use model::{Order, Range, Search, Status};
use rusqlite::{Connection, OptionalExtension, params};
use standard_tool::{BoxError, Rejection, ToolSet, tools};

/// The tools of a newly seeded shop.
pub fn tools() -> Result<ToolSet, BoxError> {
    Ok(Arc::new(Orders::seeded()?).tools()?)
}

/// The shop. Its connection is state that no schema mentions.
#[derive(Debug)]
pub struct Orders {
    database: Mutex<Connection>,
}

#[tools]
impl Orders {
    /// Opens a database in memory, with a few orders.
    pub fn seeded() -> rusqlite::Result<Self> {
        let database = Connection::open_in_memory()?;
        database.execute_batch(include_str!("seed.sql"))?;
        Ok(Self {
            database: Mutex::new(database),
        })
    }

    /// Find orders, newest first.
    #[tool(title = "Search orders", meta(read_only))]
    pub fn search_orders(&self, #[input] search: Search) -> Result<Vec<Order>, BoxError> {
        let Range { min, max } = search.total.unwrap_or_default();
        if min.zip(max).is_some_and(|(min, max)| min > max) {
            return Err(Rejection::invalid_input("must not be below `min`")
                .with_path(["total", "max"])
                .into());
        }
        let database = self.database();
        let mut query = database.prepare(
            "SELECT * FROM orders
             WHERE (?1 IS NULL OR status = ?1) AND (?2 IS NULL OR instr(lower(customer), lower(?2)))
               AND (?3 IS NULL OR total >= ?3) AND (?4 IS NULL OR total <= ?4)
             ORDER BY placed_on DESC LIMIT ?5",
        )?;
        let values = params![
            search.status.map(Status::as_str),
            search.customer,
            min,
            max,
            search.limit.unwrap_or(20)
        ];
        Ok(query
            .query_map(values, Order::from_row)?
            .collect::<Result<_, _>>()?)
    }

    /// Get one order by its number.
    #[tool(title = "Get an order", meta(read_only))]
    pub fn get_order(
        &self,
        /// The order's number.
        #[schemars(example = 1003)]
        id: u32,
    ) -> Result<Order, BoxError> {
        let order = self
            .database()
            .query_row("SELECT * FROM orders WHERE id = ?1", [id], Order::from_row)
            .optional()?;
        Ok(order.ok_or_else(|| format!("there is no order {id}"))?)
    }

    /// Cancel an order that has not been shipped. This can't be undone.
    #[tool(title = "Cancel an order", meta(destructive, idempotent))]
    pub fn cancel_order(
        &self,
        /// The order's number.
        #[schemars(example = 1003)]
        id: u32,
        /// Why, for the record.
        #[schemars(length(max = 200))]
        reason: Option<&str>,
    ) -> Result<Order, BoxError> {
        let update = "UPDATE orders SET status = 'cancelled', note = ?2 WHERE id = ?1 AND status = 'pending'";
        self.database().execute(update, params![id, reason])?;
        match self.get_order(id)? {
            order if order.status == Status::Cancelled => Ok(order),
            order => Err(format!(
                "order {id} is already {}, so it can't be cancelled",
                order.status.as_str()
            )
            .into()),
        }
    }

    fn database(&self) -> MutexGuard<'_, Connection> {
        // Each statement is atomic, so a panic elsewhere leaves nothing half done.
        self.database.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
