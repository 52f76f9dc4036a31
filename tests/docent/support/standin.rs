//! The servers in `tests/standins`, which stand in for the ERPs and for a model's provider.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use super::{Client, Json, Server};

pub struct StandIn {
    pub url: String,
    _server: Server,
}

impl StandIn {
    pub fn start(name: &str, arguments: &[&str]) -> Self {
        let mut command = Command::new("python3");
        command
            .args(["-B", "-m", name])
            .args(arguments)
            .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/standins"));
        let (mut child, mut url) =
            (command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap(), String::new());
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut url).unwrap();
        let url = url.trim().to_owned();
        assert!(url.starts_with("http://127.0.0.1:"), "the stand-in for {name} did not start");
        Self { _server: Server { child, url: url.clone() }, url }
    }

    /// Calls one of its routes under `/_standin/`.
    #[track_caller]
    pub fn control(&self, method: &str, route: &str, body: Json) -> Json {
        let body = if body.is_null() { String::new() } else { body.to_string() };
        let headers = [("content-type", "application/json")];
        let reply = Client::new(&self.url, "").send(method, &format!("/_standin/{route}"), &headers, &body);
        assert!(reply.status < 300, "{route}: {}", reply.body);
        serde_json::from_str(&reply.body).unwrap_or_default()
    }
}
