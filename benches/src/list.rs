//! The whole run of `standard-tool --from FILE list`, start-up included.

use std::{fs, path::Path, process::Command, time::Instant};

use standard_tool::BoxError;

use crate::{
    report::{median, table},
    workload::many_tools,
};

const TOOLS: usize = 100;
const RUNS: usize = 51;

pub(crate) fn markdown(program: &Path) -> Result<String, BoxError> {
    let file = program.with_file_name("bench-tools.json");
    let saved = standard_tool_mcp::list::to_json(&many_tools(TOOLS)?)?.to_string();
    fs::write(&file, &saved)?;

    let mut samples = Vec::new();
    for _ in 0..RUNS {
        let started = Instant::now();
        let run = Command::new(program)
            .arg("--from")
            .arg(&file)
            .arg("list")
            .output()?;
        samples.push(started.elapsed().as_secs_f64() * 1e3);
        if !run.status.success()
            || !String::from_utf8(run.stdout)?.contains(&format!("tool_{}", TOOLS - 1))
        {
            return Err(format!("`list` failed: {}", String::from_utf8_lossy(&run.stderr)).into());
        }
    }
    let row = vec![
        TOOLS.to_string(),
        (saved.len() / 1000).to_string(),
        format!("{:.1}", median(samples)),
    ];
    Ok(table(&["Tools", "File, KB", "`list`, ms"], [row]))
}
