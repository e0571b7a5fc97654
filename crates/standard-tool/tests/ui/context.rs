use std::{fmt::Debug, rc::Rc};

use standard_tool::{tool, tools};

struct User<'a>(&'a str);

/// Text.
#[tool]
fn text(#[context] _name: &str) {}

/// Text.
#[tool]
fn slice(#[context] _names: Option<&[String]>) {}

/// Text.
#[tool]
fn object(#[context] _store: &dyn Debug) {}

/// Text.
#[tool]
fn forever(#[context] _name: &'static String) {}

/// Text.
#[tool]
fn borrowing<'a>(#[context] _user: &User<'a>) {}

/// Text.
#[tool]
fn unshared(#[context] _name: &Rc<String>) {}

struct Shop;

#[tools]
impl Shop {
    /// Text.
    #[tool]
    fn on_self(#[context] &self) {}

    /// Text.
    fn no_tool(&self, #[context] _name: &String) {}
}

fn main() {}
