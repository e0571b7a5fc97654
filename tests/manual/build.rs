//! Makes a module of each page of the manual, and collects its `no_run` samples for `examples/manual_sample.rs`.
//!
//! Those are programs that need arguments, files or a server, so they can't run as doctests. `MANUAL` names the folder
//! of another manual than this checkout's, such as the release's.

use std::{env, error::Error, fmt::Write, fs, path::Path};

fn main() -> Result<(), Box<dyn Error>> {
    let root = Path::new(option_env!("MANUAL").unwrap_or("../..")).canonicalize()?;
    let mut pages = vec![root.join("README.md")];
    println!("cargo::rerun-if-changed={}", pages[0].display());
    println!("cargo::rerun-if-changed={}", root.join("docs").display());
    for entry in fs::read_dir(root.join("docs"))? {
        let path = entry?.path();
        pages.extend(
            path.extension()
                .is_some_and(|it| it == "md")
                .then_some(path),
        );
    }

    let (mut doctests, mut modules, mut arms) = (String::new(), String::new(), String::new());
    for path in pages {
        let page = path.file_stem().unwrap_or_default().to_string_lossy();
        let page = page.replace('-', "_").to_lowercase();
        writeln!(
            doctests,
            "#[doc = include_str!({path:?})]\nmod manual_{page} {{}}"
        )?;
        let text = fs::read_to_string(&path)?;
        for (index, rest) in text.split("```rust,no_run").enumerate().skip(1) {
            let (code, _) = rest.split_once("```").ok_or("a sample has no end")?;
            let name = format!("{page}_{index}");
            let code = code.replace("\nfn main", "\npub(super) fn main");
            let code = code.replace("\nasync fn main", "\npub(super) async fn main");
            writeln!(modules, "#[allow(dead_code)]\nmod {name} {{{code}}}")?;
            writeln!(arms, "{name:?} => Some({name}::main().report()),")?;
        }
    }
    let run =
        format!("fn run(name: &str) -> Option<ExitCode> {{ match name {{ {arms} _ => None }} }}");
    let out = env::var("OUT_DIR")?;
    fs::write(Path::new(&out).join("pages.rs"), doctests)?;
    Ok(fs::write(
        Path::new(&out).join("samples.rs"),
        modules + &run,
    )?)
}
