//! The time and memory that binding many tools to each provider takes.

use std::{fs, process::Command, time::Instant};

use standard_tool::BoxError;
use standard_tool_providers::Provider;

use crate::{
    report::{median, table},
    workload::many_tools,
};

const COUNTS: [usize; 2] = [1_000, 10_000];
const RUNS: usize = 5;

/// Binds once, and gives the milliseconds that it took and the megabytes by which the process's peak grew.
pub(crate) fn once(provider: &str, count: usize) -> Result<[f64; 2], BoxError> {
    let provider: Provider = provider.parse()?;
    let strict = provider.supports_strict();
    let provider = provider.strict(strict).tool_limit(count);
    let tools = many_tools(count)?;

    let (before, started) = (peak_megabytes()?, Instant::now());
    let bound = provider.bind(&tools)?;
    let measured = [
        started.elapsed().as_secs_f64() * 1e3,
        peak_megabytes()? - before,
    ];
    if !bound
        .declarations()
        .to_string()
        .contains(&format!("tool_{}", count - 1))
    {
        return Err("the last tool was not declared".into());
    }
    Ok(measured)
}

pub(crate) fn peak_megabytes() -> Result<f64, BoxError> {
    let status =
        fs::read_to_string("/proc/self/status").map_err(|_| "measuring memory needs Linux")?;
    let peak = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    Ok(peak
        .ok_or("the process has no peak memory")?
        .trim()
        .parse::<f64>()?
        / 1024.0)
}

/// A peak can't be reset, so each binding has a process of its own.
fn in_child(provider: &str, count: usize) -> Result<[f64; 2], BoxError> {
    let run = Command::new(std::env::current_exe()?)
        .args(["--bind-once", provider, &count.to_string()])
        .output()?;
    serde_json::from_slice(&run.stdout).map_err(|_| String::from_utf8_lossy(&run.stderr).into())
}

pub(crate) fn markdown() -> Result<String, BoxError> {
    let mut rows = Vec::new();
    for provider in Provider::all() {
        let run = |_| {
            Ok([
                in_child(provider.name(), COUNTS[0])?,
                in_child(provider.name(), COUNTS[1])?,
            ])
        };
        let runs = (0..RUNS).map(run).collect::<Result<Vec<_>, BoxError>>()?;
        let mut row = vec![format!(
            "`{}`{}",
            provider.name(),
            if provider.supports_strict() {
                ", strict"
            } else {
                ""
            }
        )];
        for quantity in 0..2 {
            let [few, many] =
                [0, 1].map(|count| median(runs.iter().map(|run| run[count][quantity]).collect()));
            row.extend([
                format!("{few:.0}"),
                format!("{many:.0}"),
                format!("{:.1}", many / few),
            ]);
        }
        rows.push(row);
    }
    Ok(table(
        &[
            "Provider",
            "1,000 tools, ms",
            "10,000, ms",
            "Ratio",
            "1,000 tools, MB",
            "10,000, MB",
            "Ratio",
        ],
        rows,
    ))
}
