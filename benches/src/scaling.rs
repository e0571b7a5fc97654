//! Whether cost grows in line with the input, on the shapes that docs/performance.md lists.
//!
//! Instructions decide. Time is shown too, but it also grows when the larger input no longer fits
//! the processor's cache, by a factor that belongs to the machine.

use std::{fs, process::Command};

use standard_tool::BoxError;

use crate::{
    diff, readers,
    report::{median, table},
    shapes::{SHAPES, Shape},
    streams,
};

/// The most that ten times the size may cost.
const MAX_RATIO: f64 = 12.0;
const RUNS: usize = 9;

fn shapes() -> impl Iterator<Item = &'static Shape> {
    [SHAPES, streams::SHAPES, readers::SHAPES, diff::SHAPES]
        .into_iter()
        .flatten()
}

/// Prints the table, and then fails if a shape grew too fast.
pub(crate) fn run() -> Result<(), BoxError> {
    let mut rows = Vec::new();
    let mut too_steep = Vec::new();
    for shape in shapes() {
        let named = |error| format!("{}: {error}", shape.name);
        let (small, large) = times(shape).map_err(named)?;
        let count = |size| instructions(shape, size).map_err(named);
        let ratio = count(shape.size)? / count(shape.size / 10)?;
        if ratio > MAX_RATIO {
            too_steep.push(shape.name);
        }
        rows.push(vec![
            shape.name.to_owned(),
            shape.size.to_string(),
            format!("{large:.1}"),
            format!("{:.1}", large / small),
            format!("{ratio:.1}"),
        ]);
    }
    let header = [
        "Shape",
        "Size",
        "Time, ms",
        "Time ÷ that at a tenth",
        "Instructions ÷ those at a tenth",
    ];
    println!("{}", table(&header, rows));

    if !too_steep.is_empty() {
        let names = too_steep.join("; ");
        return Err(format!("the instructions grow over {MAX_RATIO} times for: {names}").into());
    }
    Ok(())
}

/// The median milliseconds at a tenth of the size, and at all of it.
fn times(shape: &Shape) -> Result<(f64, f64), BoxError> {
    let time = |size| in_child(Command::new(std::env::current_exe()?), shape, size);
    // The sizes take turns, so that a busy spell of the machine falls on both.
    let mut small = Vec::new();
    let mut large = Vec::new();
    for _ in 0..RUNS {
        small.push(time(shape.size / 10)?);
        large.push(time(shape.size)?);
    }
    Ok((median(small), median(large)))
}

fn instructions(shape: &Shape, size: usize) -> Result<f64, BoxError> {
    let program = std::env::current_exe()?;
    let profile = program.with_extension("callgrind");
    let mut valgrind = Command::new("valgrind");
    valgrind
        .args(["--quiet", "--tool=callgrind"])
        .arg("--toggle-collect=standard_tool_bench::shapes::timed")
        .arg("--zero-before=standard_tool_bench::scaling::after_warming_up")
        .arg(format!("--callgrind-out-file={}", profile.display()))
        .arg(program);
    in_child(valgrind, shape, size)?;

    let profile = fs::read_to_string(profile)?;
    let total = profile.lines().find_map(|it| it.strip_prefix("totals: "));
    match total.ok_or("callgrind wrote no total")?.parse()? {
        0.0 => Err("callgrind counted nothing".into()),
        count => Ok(count),
    }
}

/// In one process the small size would reuse memory, while the large one asks the system for more.
fn in_child(mut program: Command, shape: &Shape, size: usize) -> Result<f64, BoxError> {
    let run = program
        .args(["--scaling-once", shape.name, &size.to_string()])
        .output()?;
    serde_json::from_slice(&run.stdout).map_err(|_| String::from_utf8_lossy(&run.stderr).into())
}

/// The milliseconds of one run.
pub(crate) fn once(name: &str, size: usize) -> Result<f64, BoxError> {
    let shape = shapes().find(|shape| shape.name == name);
    let shape = shape.ok_or("there is no such shape")?;
    // What a process sets up once would make the small size look slow, and so flatter the ratio.
    (shape.run)(shape.size / 100)?;
    after_warming_up(shape, size)
}

#[inline(never)]
fn after_warming_up(shape: &Shape, size: usize) -> Result<f64, BoxError> {
    Ok((shape.run)(size)?.as_secs_f64() * 1e3)
}
