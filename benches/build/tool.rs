use standard_tool::tool;

/// Adds two numbers.
#[tool]
fn add(a: f64, b: f64) -> f64 {
    a + b
}

fn main() {
    println!("{}", add_tool().name());
}
