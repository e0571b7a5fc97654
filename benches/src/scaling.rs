//! Whether cost grows in line with the input, as docs/limits.md promises.

use standard_tool::BoxError;

use crate::{
    report::{median, table},
    shapes::{SHAPES, Shape},
    streams,
};

/// The most that ten times the size may cost.
const MAX_RATIO: f64 = 12.0;
const RUNS: usize = 5;

/// Prints the table, and then fails if a shape grew too fast.
pub(crate) fn run() -> Result<(), BoxError> {
    let mut rows = Vec::new();
    let mut too_steep = Vec::new();
    for shape in SHAPES.iter().chain(streams::SHAPES) {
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
    let tenth = shape.size / 10;
    // What a process sets up once would make the small size look slow, and so flatter the ratio.
    (shape.run)(tenth)?;

    // The sizes take turns, so that a busy spell of the machine falls on both.
    let mut small = Vec::new();
    let mut large = Vec::new();
    for _ in 0..RUNS {
        small.push((shape.run)(tenth)?.as_secs_f64() * 1e3);
        large.push((shape.run)(shape.size)?.as_secs_f64() * 1e3);
    }
    Ok((median(small), median(large)))
}
