//! Docent's own share of a read that it passes on to an ERP.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::json;

use crate::Result;
use crate::docent::Store;
use crate::load::{self, Probe, is_complete};

type Answers = Arc<Mutex<HashMap<Vec<u8>, Vec<u8>>>>;

fn message(stream: &mut TcpStream, is_whole: fn(&[u8]) -> bool) -> std::io::Result<Vec<u8>> {
    let (mut message, mut part) = (Vec::new(), [0; 1 << 14]);
    while !is_whole(&message) {
        match stream.read(&mut part)? {
            0 => return Err(std::io::ErrorKind::UnexpectedEof.into()),
            bytes => message.extend(&part[..bytes]),
        }
    }
    Ok(message)
}

/// The stand-in is slow, so each request reaches it once, and is answered from memory after that.
fn replay(mut client: TcpStream, standin: &str, answers: &Answers) -> Result<()> {
    client.set_nodelay(true)?;
    loop {
        let request =
            message(&mut client, |sent| sent.starts_with(b"GET") && sent.ends_with(b"\r\n\r\n") || is_complete(sent))?;
        let mut answers = answers.lock().map_err(|_| "a replay has failed")?;
        if !answers.contains_key(&request) {
            let mut server = TcpStream::connect(standin)?;
            server.write_all(&request)?;
            answers.insert(request.clone(), message(&mut server, is_complete)?);
        }
        client.write_all(&answers[&request])?;
    }
}

pub fn run(store: &Store, data: &str, time: Duration) -> Result<()> {
    let mut standin = Command::new("python3");
    standin.args(["-B", "-m", "idempiere", "--data", &format!("{data}/idempiere")]).current_dir("tests/standins");
    let (mut standin, mut url) = (standin.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?, String::new());
    BufReader::new(standin.stdout.take().ok_or("the stand-in prints nothing")?).read_line(&mut url)?;
    let (listener, answers) = (TcpListener::bind("127.0.0.1:0")?, Answers::default());
    let (front, behind) = (format!("http://{}", listener.local_addr()?), url.trim().replace("http://", ""));
    std::thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let (behind, answers) = (behind.clone(), Arc::clone(&answers));
            std::thread::spawn(move || drop(replay(client, &behind, &answers)));
        }
    });
    let started = Instant::now();
    let account = ["--user", "GardenUser", "--password", "GardenUser"];
    store.output(&[&["attach", "idempiere", "erp", "--url", &front], &account[..]].concat())?;
    let (attaching, token) = (started.elapsed(), store.output(&["token", "create"])?);
    let probe = |tool: &str, arguments, expected: &str| Probe::mcp(&token, tool, &arguments, expected);
    let listed = ["id", "Line", "M_Product_ID", "QtyOrdered", "LineNetAmt"];
    let probes = [
        ("Get a partner, 65 columns", probe("get_record", json!({"object": "C_BPartner", "id": 118}), "Joe Block")),
        (
            "Get an order with its lines and taxes",
            probe("get_record", json!({"object": "C_Order", "id": 100}), "50.35"),
        ),
        (
            "Page of 20 with five fields",
            probe("list_records", json!({"object": "C_OrderLine", "fields": listed}), "1–20"),
        ),
        ("Screen of a window", probe("render_screen", json!({"path": "/erp/SalesOrders/SalesOrder"}), "80000")),
        ("Search by intent", probe("browse_screens", json!({"query": "sales order"}), "SalesOrder")),
    ];
    let server = store.serve(&probes[0].1)?;
    println!("\n| One call at a time over MCP | Calls per second (p50 / p99 ms, CPU µs) |\n|---|---|");
    for (name, probe) in probes {
        load::once(server.address, &probe)?;
        println!("| {name} | {} |", load::run(&server, &[probe], 1, time)?);
    }
    let (start, memory) = (server.start_time.as_millis(), server.memory("VmRSS")?);
    println!(
        "\nAttaching takes {:.1} s, a start {start} ms, and the server holds {memory:.0} MiB.",
        attaching.as_secs_f64()
    );
    drop(standin.stdin.take());
    standin.wait()?;
    Ok(())
}
