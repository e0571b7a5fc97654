use standard_tool::tool;

/// Text.
#[tool]
fn input_beside_fields(#[input] _all: String, _extra: u8) {}

/// Text.
#[tool]
fn pattern((_a, _b): (u8, u8)) {}

/// Text.
#[tool]
fn context_by_value(#[context] _user: String) {}

/// Text.
#[tool]
fn mutable(_text: &mut String) {}

/// Text.
#[tool]
fn generic<T>(_value: T) {}

/// Text.
#[tool]
fn anonymous(_value: impl ToString) {}

/// Text.
#[tool]
fn unchecked_rule(#[garde(range(min = 1))] _count: u8) {}

/// Text.
#[tool]
fn rule_on_the_whole(
    #[input]
    #[schemars(length(min = 1))]
    _all: String,
) {
}

fn main() {}
