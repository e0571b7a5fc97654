//! Collects the manual's `no_run` samples for `examples/manual_sample.rs`.
//!
//! They are programs that need arguments, files or a server, so they can't run as doctests.

use std::{env, error::Error, fmt::Write, fs, path::Path};

const PAGES: [&str; 3] = ["command-line", "gateway", "mcp"];

fn main() -> Result<(), Box<dyn Error>> {
    let (mut modules, mut arms) = (String::new(), String::new());
    for page in PAGES {
        let path = format!("../../docs/{page}.md");
        println!("cargo::rerun-if-changed={path}");
        let text = fs::read_to_string(&path)?;
        for (index, rest) in text.split("```rust,no_run").enumerate().skip(1) {
            let (code, _) = rest.split_once("```").ok_or("a sample has no end")?;
            let name = format!("{}_{index}", page.replace('-', "_"));
            let code = code.replace("\nfn main", "\npub(super) fn main");
            let code = code.replace("\nasync fn main", "\npub(super) async fn main");
            writeln!(modules, "#[allow(dead_code)]\nmod {name} {{{code}}}")?;
            writeln!(arms, "{name:?} => Some({name}::main().report()),")?;
        }
    }
    let run =
        format!("fn run(name: &str) -> Option<ExitCode> {{ match name {{ {arms} _ => None }} }}");
    let file = Path::new(&env::var("OUT_DIR")?).join("samples.rs");
    Ok(fs::write(file, modules + &run)?)
}
