//! A command that only one program has.

use clap::ArgMatches;

use crate::{Failure, Flag, Flags, flags::Purpose};

/// It loads no tools.
#[derive(Debug)]
pub struct OwnCommand {
    /// The word on the line.
    pub name: &'static str,
    /// Its line in `--help`.
    pub about: &'static str,
    /// Those that it takes beside the program's.
    pub flags: Vec<Flag>,
    /// It gets its own flags and the program's.
    pub run: fn(&Flags) -> Result<(), Failure>,
}

impl OwnCommand {
    pub(crate) fn parser(&self, shared: &[Flag]) -> clap::Command {
        let flags = self.flags.iter().chain(shared);
        clap::Command::new(self.name)
            .about(self.about)
            .args(flags.map(Flag::arg))
    }

    pub(crate) fn start(&self, shared: &[Flag], matches: &ArgMatches) -> Result<(), Failure> {
        let declared = [shared, &self.flags].concat();
        (self.run)(&Flags::read(&declared, matches, Vec::new(), Purpose::All))
    }
}
