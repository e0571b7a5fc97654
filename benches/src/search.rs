//! How well and how fast a search finds tools, beside fastmcp's, and what it saves in a request.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use standard_tool::{BoxError, ToolSet};
use standard_tool_mcp::list;
use standard_tool_providers::Anthropic;

use crate::{
    bind::peak_megabytes,
    report::{median, table},
    shapes::{ensure, timed},
    workload::many_tools,
};

const HITS: usize = 5;
const COUNTS: [usize; 2] = [1_000, 10_000];
const RUNS: usize = 3;
const TIMED_QUERIES: usize = 200;

#[derive(Deserialize)]
struct Query {
    query: String,
    relevant: Vec<String>,
}

/// One candidate's index and queries.
#[derive(Deserialize)]
struct Run {
    hits: Vec<Vec<String>>,
    index_seconds: f64,
    queries_seconds: f64,
}

pub(crate) fn markdown(corpus: &Path, python: &Path) -> Result<String, BoxError> {
    let mut rows = Vec::new();
    let mut all_queries = Vec::new();
    for folder in entries(&corpus.join("retrieval"))? {
        let tools = load(&folder.join("tools.json"))?;
        let queries: Vec<Query> = read(&folder.join("queries-dev.json"))?;
        let texts: Vec<String> = queries.iter().map(|query| query.query.clone()).collect();
        let runs = [ours(&tools, &texts), fastmcp(python, &tools, &texts)?];
        for (candidate, run) in ["standard-tool", "fastmcp"].iter().zip(runs) {
            let mut row = vec![format!("{}, {candidate}", stem(&folder))];
            row.extend([tools.len(), queries.len()].map(|count| count.to_string()));
            row.extend(accuracy(&queries, &run).map(|share| format!("{share:.3}")));
            rows.push(row);
        }
        all_queries.extend(texts);
    }
    let header = ["Set", "Tools", "Queries", "Recall@1", "Recall@5", "nDCG@5"];

    let mut real = ToolSet::new();
    for file in entries(&corpus.join("tools"))? {
        real = real.merge(&load(&file)?.prefixed(&format!("{}_", stem(&file))))?;
    }
    let step = all_queries.len().div_ceil(TIMED_QUERIES).max(1);
    let sample: Vec<String> = all_queries.into_iter().step_by(step).collect();
    let times = times(python, &real, &sample)?;
    Ok([table(&header, rows), times, sizes(&real, &sample)?].join("\n\n"))
}

/// Mean recall at 1 and at 5, and nDCG at 5.
fn accuracy(queries: &[Query], run: &Run) -> [f64; 3] {
    let gain = |rank: usize| 1.0 / (rank as f64 + 2.0).log2();
    let (mut first, mut five, mut ndcg) = (0.0, 0.0, 0.0);
    for (Query { relevant, .. }, hits) in queries.iter().zip(&run.hits) {
        let ideal: f64 = (0..relevant.len().min(HITS)).map(gain).sum();
        let share = 1.0 / relevant.len() as f64;
        for (rank, hit) in hits.iter().enumerate() {
            if relevant.contains(hit) {
                first += if rank == 0 { share } else { 0.0 };
                five += share;
                ndcg += gain(rank) / ideal;
            }
        }
    }
    [first, five, ndcg].map(|sum| sum / queries.len() as f64)
}

fn times(python: &Path, real: &ToolSet, queries: &[String]) -> Result<String, BoxError> {
    let mut rows = Vec::new();
    for count in COUNTS {
        let (mut our_runs, mut their_runs) = (Vec::new(), Vec::new());
        for _ in 0..RUNS {
            let copies = real.iter().cycle().take(count).enumerate();
            let copies = copies.map(|(n, tool)| tool.renamed(format!("{}_{n}", tool.name())));
            let tools = ToolSet::from_tools(copies)?;
            our_runs.push(ours(&tools, queries));
            their_runs.push(fastmcp(python, &tools, queries)?);
        }
        let [(our_index, our_query), (their_index, their_query)] =
            [our_runs, their_runs].map(|runs| {
                let index = median(runs.iter().map(|run| run.index_seconds).collect());
                let all = median(runs.iter().map(|run| run.queries_seconds).collect());
                (index * 1e3, all * 1e6 / queries.len() as f64)
            });
        let figures = [
            our_query,
            their_query,
            their_query / our_query,
            our_index,
            their_index,
            megabytes_in_child(count)?,
        ];
        let figures = figures.map(|figure| format!("{figure:.1}"));
        rows.push([count.to_string()].into_iter().chain(figures).collect());
    }
    let header = [
        "Tools",
        "Query, µs",
        "fastmcp's, µs",
        "Ratio",
        "Index, ms",
        "fastmcp's, ms",
        "Index, MB",
    ];
    Ok(table(&header, rows))
}

/// The bytes of tools that Claude reads in a first request, and of one search's result.
fn sizes(real: &ToolSet, queries: &[String]) -> Result<String, BoxError> {
    let searchable = real.searchable_except(|_| false);
    let bytes = |tools| -> Result<usize, BoxError> {
        Ok(Anthropic::new()
            .bind(tools)?
            .declarations()
            .to_string()
            .len())
    };
    let mut results = Vec::new();
    for query in queries {
        let input = json!({"query": query}).into();
        let search = searchable.execute("search_tools", input, Default::default());
        let found = futures_executor::block_on(search)?.into_value();
        results.push(found.as_str().map_or(0, str::len) as f64);
    }
    let rows = [
        (format!("Declaring {} tools", real.len()), bytes(real)?),
        ("Declaring them as searchable".into(), bytes(&searchable)?),
        ("A search's median result".into(), median(results) as usize),
    ];
    let rows = rows.map(|(label, bytes)| vec![label, bytes.to_string()]);
    Ok(table(&["What", "Bytes"], rows))
}

fn ours(tools: &ToolSet, queries: &[String]) -> Run {
    let names = |query: &String| {
        let found = tools.search(query, HITS).into_iter();
        found.map(|tool| tool.name().to_owned()).collect()
    };
    let (_, index) = timed(|| tools.search("", HITS));
    let (hits, all) = timed(|| queries.iter().map(names).collect());
    Run {
        hits,
        index_seconds: index.as_secs_f64(),
        queries_seconds: all.as_secs_f64(),
    }
}

fn fastmcp(python: &Path, tools: &ToolSet, queries: &[String]) -> Result<Run, BoxError> {
    let mut job = list::to_json(tools)?;
    job["queries"] = queries.into();
    let mut child = Command::new(python)
        .arg("benches/fastmcp/search.py")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    if let Some(mut input) = child.stdin.take() {
        input.write_all(job.to_string().as_bytes())?;
    }
    Ok(serde_json::from_slice(&child.wait_with_output()?.stdout)?)
}

/// How much the process's peak grows by the first search of this many tools.
pub(crate) fn index_megabytes(count: usize) -> Result<f64, BoxError> {
    let tools = many_tools(count)?;
    let before = peak_megabytes()?;
    ensure(!tools.search("tool", HITS).is_empty(), "nothing was found")?;
    Ok(peak_megabytes()? - before)
}

fn megabytes_in_child(count: usize) -> Result<f64, BoxError> {
    let run = Command::new(std::env::current_exe()?)
        .args(["--index-once", &count.to_string()])
        .stderr(Stdio::inherit())
        .output()?;
    Ok(serde_json::from_slice(&run.stdout)?)
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>, BoxError> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder)? {
        paths.push(entry?.path());
    }
    paths.sort();
    Ok(paths)
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().display().to_string()
}

fn read<T: DeserializeOwned>(path: &Path) -> Result<T, BoxError> {
    let bytes = fs::read(path).map_err(|error| format!("{}: {error}", path.display()))?;
    Ok(serde_json::from_slice(&bytes)?)
}

fn load(path: &Path) -> Result<ToolSet, BoxError> {
    Ok(list::from_json(read::<Value>(path)?)?.tools().clone())
}
