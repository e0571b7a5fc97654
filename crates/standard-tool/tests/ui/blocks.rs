use standard_tool::tools;

struct Shop;

#[tools]
impl Shop {
    /// Text.
    #[tool]
    fn list(&self) {}
}

#[tools]
impl Shop {
    /// Text.
    #[tool]
    fn purge(&self) {}
}

struct Bank;

#[tools(prefix = "bank_")]
impl Bank {
    /// Text.
    #[tool]
    fn pay(&self) {}
}

fn main() {}
