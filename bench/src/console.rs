//! The console's list page on a large app: how long it takes to draw, and how much a first visit loads.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::time::Instant;

use serde_json::json;

use crate::Result;
use crate::docent::Store;
use crate::process::median;

const LIST: &str = "/ui/bench/Item";
const ROUNDS: usize = 101;

pub fn run(store: &Store, records: usize) -> Result<()> {
    let kind = json!({"name": "kind", "type": "choice", "choices": ["small", "large"], "index": true});
    let properties = json!([{"name": "name"}, kind, {"name": "price", "type": "decimal", "scale": 2, "index": true}]);
    let item = |number: usize| {
        let kind = ["small", "large"][number % 2];
        ("item", json!({"name": format!("Item {number}"), "kind": kind, "price": format!("{}.50", number % 9973)}))
    };
    store.fill(
        &json!({"name": "bench", "objects": [{"name": "item", "properties": properties}]}),
        (0..records).map(item),
    )?;
    let server = store.start()?;
    let link = store.output(&["login"])?;
    let entered = get(server.address, &link[link.find("/sign-in/").ok_or("no link")?..], "")?;
    let session =
        entered.split("docent_session=").nth(1).and_then(|rest| rest.split(';').next()).ok_or("no session")?;

    println!("\n| The console, with {records} records | ms |\n|---|---|");
    for (label, query, expected) in [
        ("A list's first page", "", "Item 0<"),
        ("Filtered by an indexed choice", "?filter=kind+eq+'large'", "Item 1<"),
        ("Sorted by an indexed number", "?sort=price", "Item 0<"),
        ("Its total, which follows the page", "?count=true&limit=1&_embed=total", &records.to_string()),
    ] {
        let time = |_| {
            let started = Instant::now();
            match get(server.address, &format!("{LIST}{query}"), session)? {
                page if page.contains(expected) => Ok(started.elapsed()),
                page => Err(format!("expected {expected:?} in {page}").into()),
            }
        };
        println!("| {label} | {:.2} |", median((0..ROUNDS).map(time).collect::<Result<_>>()?).as_secs_f64() * 1e3);
    }

    let page = get(server.address, LIST, session)?;
    let assets = page.split("href=\"/assets/").skip(1).filter_map(|rest| rest.split('"').next());
    let sizes = assets.map(|asset| Ok(get(server.address, &format!("/assets/{asset}"), "")?.len()));
    let bytes = page.len() + sizes.sum::<Result<usize>>()?;
    println!("\nA first visit to that list loads {} kB, uncompressed and with headers.", bytes.div_ceil(1000));
    Ok(())
}

/// The whole reply, on a connection of its own.
fn get(address: SocketAddr, path: &str, session: &str) -> Result<String> {
    let (mut stream, mut reply) = (TcpStream::connect(address)?, String::new());
    let request = format!(
        "GET {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nCookie: docent_session={session}\r\nConnection: close\r\n\r\n"
    );
    stream.write_all(request.as_bytes())?;
    stream.read_to_string(&mut reply)?;
    Ok(reply)
}
