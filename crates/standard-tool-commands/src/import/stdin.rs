//! `--from -`.

use std::{env, io};

use crate::Failure;
use crate::files;

pub(crate) const NAME: &str = "standard input";

pub(crate) fn read() -> Result<String, Failure> {
    let words: Vec<String> = env::args_os()
        .skip(1)
        .map(|word| word.to_string_lossy().into_owned())
        .collect();
    // It would find nothing there, and a call would run without its arguments.
    if let Some(rival) = rival(&words) {
        return Err(Failure::usage(format!(
            "--from - and {rival} can't both read {NAME}; save the document in a file"
        )));
    }
    files::decode(&files::read(io::stdin(), NAME)?, NAME)
}

/// What else on the command line reads standard input.
fn rival(words: &[String]) -> Option<&'static str> {
    let has = |flag: &str| {
        words
            .iter()
            .any(|word| word.split('=').next() == Some(flag))
    };
    let pipes_input = words.iter().any(|word| word == "--input=-")
        || words.windows(2).any(|pair| pair == ["--input", "-"]);
    // The word after `call`, `show` or `search` is the user's own, and may be `answer` too.
    let commands = ["answer", "serve", "call", "show", "search"];
    let command = words
        .iter()
        .find(|word| commands.contains(&word.as_str()))?;
    match command.as_str() {
        "answer" => Some("`answer`"),
        "serve" if !has("--http") => Some("`serve` without --http"),
        _ if pipes_input => Some("--input -"),
        _ => None,
    }
}
