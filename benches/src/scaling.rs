//! Whether cost grows in line with the input, as docs/limits.md promises.

use std::process::Command;

use standard_tool::BoxError;

use crate::{
    report::{median, table},
    shapes::{SHAPES, Shape},
    streams,
};

/// The most that ten times the size may cost.
const MAX_RATIO: f64 = 12.0;
const RUNS: usize = 9;

fn shapes() -> impl Iterator<Item = &'static Shape> {
    SHAPES.iter().chain(streams::SHAPES)
}

/// Prints the table, and then fails if a shape grew too fast.
pub(crate) fn run() -> Result<(), BoxError> {
    let mut rows = Vec::new();
    let mut too_steep = Vec::new();
    for shape in shapes() {
        let (small, large) = measure(shape).map_err(|error| format!("{}: {error}", shape.name))?;
        let ratio = large / small;
        if ratio > MAX_RATIO {
            too_steep.push(shape.name);
        }
        rows.push(vec![
            shape.name.to_owned(),
            shape.size.to_string(),
            format!("{small:.1}"),
            format!("{large:.1}"),
            format!("{ratio:.1}"),
        ]);
    }
    let header = [
        "Shape",
        "Size",
        "A tenth of it, ms",
        "Full size, ms",
        "Ratio",
    ];
    println!("{}", table(&header, rows));

    if !too_steep.is_empty() {
        let names = too_steep.join("; ");
        return Err(format!("the ratio is above {MAX_RATIO} for: {names}").into());
    }
    Ok(())
}

/// The median milliseconds at a tenth of the size, and at all of it.
fn measure(shape: &Shape) -> Result<(f64, f64), BoxError> {
    // The sizes take turns, so that a busy spell of the machine falls on both.
    let mut small = Vec::new();
    let mut large = Vec::new();
    for _ in 0..RUNS {
        small.push(in_child(shape, shape.size / 10)?);
        large.push(in_child(shape, shape.size)?);
    }
    Ok((median(small), median(large)))
}

/// In one process the small size would reuse memory, while the large one asks the system for more.
fn in_child(shape: &Shape, size: usize) -> Result<f64, BoxError> {
    let run = Command::new(std::env::current_exe()?)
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
    Ok((shape.run)(size)?.as_secs_f64() * 1e3)
}
