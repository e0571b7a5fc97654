use standard_tool::tool;

#[tool]
fn undocumented() {}

/// Text.
#[tool(titel = "Weather")]
fn misspelt_option() {}

/// Text.
#[tool(read_only)]
fn hint_outside_meta() {}

/// Text.
#[tool(meta(readonly))]
fn misspelt_hint() {}

/// Text.
#[tool(name = weather)]
fn name_without_quotes() {}

/// Text.
#[tool(blocking)]
async fn blocking_and_async() {}

/// Text.
#[tool]
struct NotAFunction;

fn main() {}
