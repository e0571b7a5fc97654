use standard_tool::tool;

struct Plain;

/// Text.
#[tool]
fn odd_error() -> Result<u8, Plain> {
    Err(Plain)
}

/// Text.
#[tool]
fn odd_result() -> Plain {
    Plain
}

#[derive(serde::Deserialize)]
struct Undescribed;

/// Text.
#[tool]
fn odd_parameter(_value: Undescribed) {}

fn main() {}
