//! A closed-loop HTTP load from one thread. Every reply is checked, and one wrong reply ends the run.

use std::cell::Cell;
use std::fmt;
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use futures_util::future::try_join_all;
use serde_json::{Value as Json, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::Result;
use crate::process::Server;

/// A request, and text that only its right answer holds.
pub struct Probe {
    request: Vec<u8>,
    expected: String,
}

impl Probe {
    pub fn http(method: &str, path: &str, token: &str, body: Option<&Json>, expected: impl Into<String>) -> Self {
        let body = body.map(Json::to_string).unwrap_or_default();
        let request = format!(
            "{method} {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {token}\r\nContent-Type: application/json\r\n\
             Accept: application/json, text/event-stream\r\nMCP-Protocol-Version: 2025-06-18\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        );
        Self { request: request.into_bytes(), expected: expected.into() }
    }

    pub fn mcp(token: &str, tool: &str, arguments: &Json, expected: impl Into<String>) -> Self {
        let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}});
        Self::http("POST", "/mcp", token, Some(&call), expected)
    }
}

pub struct Figures {
    pub rate: f64,
    p50: Duration,
    pub p99: Duration,
    pub cpu: Duration,
}

impl fmt::Display for Figures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ms = |time: Duration| time.as_secs_f64() * 1e3;
        write!(f, "{:.0} ({:.1} / {:.1}, {})", self.rate, ms(self.p50), ms(self.p99), self.cpu.as_micros())
    }
}

fn runtime() -> Result<tokio::runtime::Runtime> {
    Ok(tokio::runtime::Builder::new_current_thread().enable_all().build()?)
}

/// Gives the whole reply.
pub fn once(address: SocketAddr, probe: &Probe) -> Result<String> {
    let mut reply = Vec::new();
    runtime()?.block_on(async { exchange(&mut TcpStream::connect(address).await?, &mut reply, probe).await })?;
    Ok(String::from_utf8(reply)?)
}

/// For setting a server up and reading what it says, not for timing. The reply may be one server-sent event.
pub fn post(address: SocketAddr, path: &str, token: &str, body: &Json) -> Result<Json> {
    let client: ureq::Agent = ureq::Agent::config_builder().proxy(None).http_status_as_error(false).build().into();
    let request = client.post(format!("http://{address}{path}")).header("Authorization", format!("Bearer {token}"));
    let request =
        request.header("Accept", "application/json, text/event-stream").header("MCP-Protocol-Version", "2025-06-18");
    let mut reply = request.content_type("application/json").send(body.to_string())?;
    let text = reply.body_mut().read_to_string()?;
    if !reply.status().is_success() {
        return Err(format!("{path} {body} gave {text}").into());
    }
    Ok(text.lines().find_map(|line| line.strip_prefix("data: ")).unwrap_or(&text).parse()?)
}

pub fn run(server: &Server, probes: &[Probe], connections: usize, time: Duration) -> Result<Figures> {
    let (turn, cpu_before, started) = (Cell::new(0), server.cpu_time()?, Instant::now());
    let client = async || -> Result<Vec<Duration>> {
        let mut stream = TcpStream::connect(server.address).await?;
        stream.set_nodelay(true)?;
        let (mut reply, mut latencies) = (Vec::with_capacity(1 << 16), Vec::new());
        while started.elapsed() < time {
            let sent = Instant::now();
            exchange(&mut stream, &mut reply, &probes[turn.replace(turn.get() + 1) % probes.len()]).await?;
            latencies.push(sent.elapsed());
        }
        Ok(latencies)
    };
    let mut latencies = runtime()?.block_on(try_join_all((0..connections).map(|_| client())))?.concat();
    let (elapsed, calls) = (started.elapsed(), latencies.len());
    latencies.sort();
    let cpu = (server.cpu_time()? - cpu_before) / u32::try_from(calls)?;
    Ok(Figures {
        rate: calls as f64 / elapsed.as_secs_f64(),
        p50: latencies[calls / 2],
        p99: latencies[calls * 99 / 100],
        cpu,
    })
}

async fn exchange(stream: &mut TcpStream, reply: &mut Vec<u8>, probe: &Probe) -> Result<()> {
    stream.write_all(&probe.request).await?;
    reply.clear();
    while !is_complete(reply) {
        if stream.read_buf(reply).await? == 0 {
            return Err("the server closed the connection".into());
        }
    }
    let text = std::str::from_utf8(reply)?;
    if !text.starts_with("HTTP/1.1 2") || text.contains("\"isError\":true") || !text.contains(&probe.expected) {
        return Err(format!(
            "expected {:?} in the reply to\n{}\nbut got\n{text}",
            probe.expected,
            String::from_utf8_lossy(&probe.request)
        )
        .into());
    }
    Ok(())
}

pub fn is_complete(reply: &[u8]) -> bool {
    let Some(head) = reply.windows(4).position(|window| window == b"\r\n\r\n") else { return false };
    let headers = String::from_utf8_lossy(&reply[..head]).to_ascii_lowercase();
    match headers.split("content-length: ").nth(1).and_then(|rest| rest.lines().next()?.parse::<usize>().ok()) {
        Some(length) => reply.len() >= head + 4 + length,
        None => reply.ends_with(b"\r\n0\r\n\r\n"),
    }
}
