//! Rules from garde. schemars copies those that JSON Schema can state, and garde checks the rest in the handler.

use garde::Validate;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use standard_tool::{Context, Error, Rejection, tool};

#[derive(Deserialize, JsonSchema, Validate)]
struct Booking {
    #[garde(range(min = 1, max = 8))]
    guests: u8,
    #[garde(custom(is_open))]
    day: String,
}

fn is_open(day: &str, (): &()) -> garde::Result {
    if day == "Monday" {
        Err(garde::Error::new("we are closed then"))
    } else {
        Ok(())
    }
}

/// Books a table.
#[tool]
fn book(#[input] booking: Booking) -> Result<String, Rejection> {
    booking.validate().map_err(Rejection::invalid_input)?;
    Ok(format!("{} on {}", booking.guests, booking.day))
}

fn main() -> Result<(), Error> {
    let tool = book_tool().with_formatted_output();
    for input in [
        json!({"guests": 20, "day": "Friday"}),
        json!({"guests": 2, "day": "Monday"}),
    ] {
        println!(
            "{}",
            futures_executor::block_on(tool.call(input, Context::new()))?
        );
    }
    Ok(())
}
