//! The measurements in docs/performance.md. scripts/bench builds and runs this, and explains the flags.

mod bind;
mod call;
mod diff;
mod http;
mod list;
mod peers;
mod proxy;
mod readers;
mod report;
mod scaling;
mod search;
mod shapes;
mod streams;
mod turn;
mod workload;

use standard_tool::BoxError;

fn main() -> Result<(), BoxError> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let report = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] => call::markdown(&call::measure()?),
        ["--json"] => serde_json::to_string_pretty(&call::measure()?)?,
        ["--repeat", size, calls] => return call::repeat(size, calls.parse()?),
        ["--turn"] => turn::markdown()?,
        ["--bind"] => bind::markdown()?,
        ["--bind-once", provider, count] => {
            serde_json::to_string(&bind::once(provider, count.parse()?)?)?
        }
        ["--http"] => http::markdown()?,
        ["--list", program] => list::markdown(program.as_ref())?,
        ["--proxy", program, python] => proxy::markdown(program.as_ref(), python.as_ref())?,
        ["--upstream"] => return proxy::upstream(false),
        ["--upstream-http"] => return proxy::upstream(true),
        ["--search", corpus, python] => search::markdown(corpus.as_ref(), python.as_ref())?,
        ["--index-once", count] => search::index_megabytes(count.parse()?)?.to_string(),
        ["--scaling"] => return scaling::run(),
        ["--scaling-once", shape, size] => scaling::once(shape, size.parse()?)?.to_string(),
        _ => return Err("run this through scripts/bench".into()),
    };
    println!("{report}");
    Ok(())
}
