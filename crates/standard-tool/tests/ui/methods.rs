use standard_tool::{tool, tools};

struct Unmarked;

impl Unmarked {
    /// Text.
    #[tool]
    fn method(&self) {}
}

struct Mutable;

#[tools]
impl Mutable {
    /// Text.
    #[tool]
    fn method(&mut self) {}
}

struct Empty;

#[tools]
impl Empty {}

#[tools]
fn not_an_impl() {}

fn main() {}
