//! What a gateway adds to a call: ours, and fastmcp's proxy.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::SocketAddr,
    path::Path,
    process::{Child, ChildStdin, ChildStdout, Command, Stdio},
    time::{Duration, Instant},
};

use serde_json::json;
use standard_tool::BoxError;
use tokio::runtime::Builder;

use crate::{
    http::{ROUNDS, calls_a_second, part_of_result},
    report::{median, table},
    workload::{NAME, arguments, tools},
};

const ROUND: Duration = Duration::from_millis(100);

/// The server behind the gateways.
pub(crate) fn upstream(is_http: bool) -> Result<(), BoxError> {
    let server = standard_tool_mcp::Server::new(tools()?);
    Builder::new_current_thread()
        .enable_all()
        .build()?
        .block_on(async {
            if !is_http {
                return Ok(server.serve_stdio().await?);
            }
            let server = server.bind("127.0.0.1:0").await?;
            eprintln!("serving MCP at http://{}/mcp", server.local_addr());
            Ok(server.serve().await?)
        })
}

/// Ends with the measurement.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// A client on bare pipes, which makes one call at a time.
struct Session {
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    last_id: u64,
    _process: Process,
}

impl Session {
    fn open(command: &mut Command) -> Result<Self, BoxError> {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let mut session = Self {
            input: child.stdin.take().ok_or("no input")?,
            output: BufReader::new(child.stdout.take().ok_or("no output")?),
            last_id: 0,
            _process: Process(child),
        };
        let client = json!({"name": "bench", "version": "1"});
        let hello =
            json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
        session.ask("initialize", &hello.to_string())?;
        let ready = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
        writeln!(session.input, "{ready}")?;
        session.ask("tools/list", "{}")?;
        Ok(session)
    }

    fn ask(&mut self, method: &str, params: &str) -> Result<String, BoxError> {
        self.last_id += 1;
        let id = self.last_id;
        let request =
            format!(r#"{{"jsonrpc":"2.0","id":{id},"method":"{method}","params":{params}}}"#);
        self.input.write_all((request + "\n").as_bytes())?;
        let mut reply = String::new();
        self.output.read_line(&mut reply)?;
        Ok(reply)
    }

    /// Calls for one round, and gives the median time in microseconds.
    fn round(&mut self, arguments: &str) -> Result<f64, BoxError> {
        let params = format!(r#"{{"name":"{NAME}","arguments":{arguments}}}"#);
        let expected = part_of_result(arguments)?;
        let (mut samples, end) = (Vec::new(), Instant::now() + ROUND);
        while Instant::now() < end {
            let started = Instant::now();
            let reply = self.ask("tools/call", &params)?;
            samples.push(started.elapsed().as_secs_f64() * 1e6);
            if !reply.contains(&expected) {
                return Err(format!("a reply lacks the result: {reply}").into());
            }
        }
        Ok(median(samples))
    }
}

/// `serve` on a configuration with this one entry, whose tools are closed, as by default.
fn gateway(program: &Path, mut entry: serde_json::Value) -> Result<Command, BoxError> {
    entry["standard-tool"] = json!({"prefix": ""});
    let file = program.with_file_name("bench-mcp.json");
    fs::write(&file, json!({"mcpServers": {"orders": entry}}).to_string())?;
    let mut command = Command::new(program);
    command.arg("--config").arg(file).arg("serve");
    Ok(command)
}

fn over_stdio(program: &Path, python: &Path) -> Result<String, BoxError> {
    let bench = std::env::current_exe()?;
    let mut sessions = [
        Session::open(Command::new(&bench).arg("--upstream"))?,
        // The least that any process in between can add.
        Session::open(
            Command::new("sh")
                .args(["-c", r#"cat | "$0" --upstream | cat"#])
                .arg(&bench),
        )?,
        Session::open(&mut gateway(
            program,
            json!({"command": bench, "args": ["--upstream"]}),
        )?)?,
        Session::open(
            Command::new(python)
                .arg("benches/fastmcp/proxy.py")
                .arg(&bench)
                .arg("--upstream"),
        )?,
    ];
    let mut rows = Vec::new();
    for (size, arguments) in arguments() {
        let mut samples = [const { Vec::new() }; 4];
        for _ in 0..ROUNDS {
            for (session, samples) in sessions.iter_mut().zip(&mut samples) {
                samples.push(session.round(&arguments)?);
            }
        }
        let [direct, relayed, ours, theirs] = samples.map(median);
        rows.push(vec![
            size.to_owned(),
            format!("{direct:.0}"),
            format!("{:.0}", relayed - direct),
            format!("{:.0}", ours - direct),
            format!("{:.0}", theirs - direct),
            format!("{:.3}", (ours - direct) / (theirs - direct)),
        ]);
    }
    let header = [
        "Arguments, over stdio",
        "Direct, µs",
        "`cat` adds, µs",
        "`standard-tool` adds, µs",
        "fastmcp adds, µs",
        "Ratio",
    ];
    Ok(table(&header, rows))
}

/// Starts a server that names its URL in its first line of error output.
fn listening(command: &mut Command) -> Result<(Process, SocketAddr), BoxError> {
    let mut process = Process(command.stderr(Stdio::piped()).spawn()?);
    let mut line = String::new();
    BufReader::new(process.0.stderr.as_mut().ok_or("no error output")?).read_line(&mut line)?;
    let address = line
        .split('/')
        .nth(2)
        .ok_or_else(|| format!("no URL in: {line}"))?;
    Ok((process, address.parse()?))
}

fn over_http(program: &Path) -> Result<String, BoxError> {
    let (_upstream, direct) =
        listening(Command::new(std::env::current_exe()?).arg("--upstream-http"))?;
    let mut gateway = gateway(program, json!({"url": format!("http://{direct}/mcp")}))?;
    let (_gateway, ours) = listening(gateway.args(["--http", "0"]))?;
    let client = Builder::new_current_thread().enable_all().build()?;
    let mut rows = Vec::new();
    for (size, arguments) in arguments() {
        let mut samples = [Vec::new(), Vec::new()];
        for _ in 0..ROUNDS {
            for (address, samples) in [direct, ours].into_iter().zip(&mut samples) {
                samples.push(client.block_on(calls_a_second(address, &arguments))?);
            }
        }
        let [direct, ours] = samples.map(median);
        rows.push(vec![
            size.to_owned(),
            format!("{direct:.0}"),
            format!("{ours:.0}"),
            format!("{:.2}", ours / direct),
        ]);
    }
    Ok(table(
        &[
            "Arguments, over HTTP",
            "Direct, calls/s",
            "Through `standard-tool`, calls/s",
            "Ratio",
        ],
        rows,
    ))
}

pub(crate) fn markdown(program: &Path, python: &Path) -> Result<String, BoxError> {
    Ok(format!(
        "{}\n\n{}",
        over_stdio(program, python)?,
        over_http(program)?
    ))
}
