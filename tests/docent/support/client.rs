//! An HTTP client with one token.

use ureq::http::{HeaderMap, Request};

use super::{Json, items, json, text};

pub type Headers<'a> = &'a [(&'a str, &'a str)];

#[derive(Clone)]
pub struct Client {
    pub url: String,
    pub token: String,
    /// Filled in for the record tools.
    pub app: String,
    pub agent: &'static str,
    http: ureq::Agent,
}

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: String,
}

impl Reply {
    #[track_caller]
    pub fn json(&self) -> Json {
        serde_json::from_str(&self.body).unwrap_or_else(|_| panic!("{} is not JSON: {}", self.status, self.body))
    }
}

impl Client {
    pub fn new(url: &str, token: &str) -> Self {
        let http =
            ureq::Agent::config_builder().http_status_as_error(false).proxy(None).max_redirects(0).build().into();
        Self {
            url: url.to_owned(),
            token: token.to_owned(),
            app: String::new(),
            agent: "fastapp-generic-app-operator",
            http,
        }
    }

    pub fn in_app(&self, app: &str) -> Self {
        Self { app: app.to_owned(), ..self.clone() }
    }

    pub fn as_agent(&self, agent: &'static str) -> Self {
        Self { agent, ..self.clone() }
    }

    pub fn try_send(&self, method: &str, path: &str, headers: Headers, body: &str) -> Result<Reply, ureq::Error> {
        let mut request = Request::builder().method(method).uri(format!("{}{path}", self.url));
        if !self.token.is_empty() {
            request = request.header("authorization", format!("Bearer {}", self.token));
        }
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let (parts, mut body) = self.http.run(request.body(body).unwrap())?.into_parts();
        Ok(Reply {
            status: parts.status.as_u16(),
            headers: parts.headers,
            body: body.with_config().limit(1 << 30).read_to_string()?,
        })
    }

    pub fn send(&self, method: &str, path: &str, headers: Headers, body: &str) -> Reply {
        self.try_send(method, path, headers, body).unwrap()
    }

    pub fn get(&self, path: &str) -> Reply {
        self.send("GET", path, &[], "")
    }

    pub fn post(&self, path: &str, body: &Json) -> Reply {
        self.send("POST", path, &[], &body.to_string())
    }

    /// `{result, text}` or `{error}`.
    pub fn execute(&self, tool: &str, mut arguments: Json) -> Json {
        let takes_app = !tool.contains("screen")
            && !tool.contains("change")
            && !matches!(tool, "list_apps" | "list_calls" | "read_docs" | "create_app");
        if takes_app && arguments.is_object() && arguments.get("app").is_none() {
            arguments["app"] = self.app.as_str().into();
        }
        let reply =
            self.post("/api/agent/execute", &json!({"agentId": self.agent, "name": tool, "arguments": arguments}));
        let body = reply.json();
        assert_eq!(reply.status == 200, body.get("error").is_none(), "{tool}: {} {body}", reply.status);
        assert!(reply.status < 500, "{tool} {arguments}: {body}");
        body
    }

    #[track_caller]
    fn succeed(&self, tool: &str, arguments: Json) -> Json {
        let body = self.execute(tool, arguments.clone());
        assert!(body.get("error").is_none(), "{tool} {arguments} failed: {:#}", body["error"]);
        body
    }

    #[track_caller]
    pub fn call(&self, tool: &str, arguments: Json) -> Json {
        self.succeed(tool, arguments)["result"].take()
    }

    #[track_caller]
    pub fn text(&self, tool: &str, arguments: Json) -> String {
        text(&self.succeed(tool, arguments)["text"]).to_owned()
    }

    /// Sends a printed call.
    #[track_caller]
    pub fn follow(&self, call: &Json) -> Json {
        self.call(text(&call["tool"]), call["arguments"].clone())
    }

    /// The error, which must have that code. Every call that it prints must work.
    #[track_caller]
    pub fn fail(&self, code: &str, tool: &str, arguments: Json) -> Json {
        let mut body = self.execute(tool, arguments.clone());
        assert_eq!(body["error"]["code"], code, "{tool} {arguments} gave {body:#}");
        assert!(!items(&body["error"]["next"]).is_empty(), "{body:#} does not lead on");
        items(&body["error"]["next"])
            .iter()
            .filter(|call| call["tool"] != "commit_change")
            .for_each(|call| _ = self.follow(call));
        body["error"].take()
    }

    /// The error, even one whose status is 500 or more, which `execute` takes for a fault of Docent's.
    pub fn error_of(&self, tool: &str, arguments: Json) -> Json {
        self.post("/api/agent/execute", &json!({"name": tool, "arguments": arguments})).json()["error"].take()
    }

    /// A write, committed at once.
    #[track_caller]
    pub fn write(&self, tool: &str, mut arguments: Json) -> Json {
        arguments["dryRun"] = false.into();
        self.call(tool, arguments)
    }

    #[track_caller]
    pub fn commit(&self, preview: &Json) -> Json {
        self.call("commit_change", json!({"change": preview["change"]}))
    }

    #[track_caller]
    pub fn undo(&self, change: &Json) -> Json {
        self.write("undo_change", json!({"change": change["change"]}))
    }

    /// Gives the new id.
    #[track_caller]
    pub fn create(&self, object: &str, data: Json) -> String {
        text(&self.write("create_record", json!({"object": object, "data": data}))["effects"][0]["id"]).to_owned()
    }

    #[track_caller]
    pub fn update(&self, object: &str, id: &str, data: Json) -> Json {
        self.write("update_record", json!({"object": object, "id": id, "data": data}))
    }

    #[track_caller]
    pub fn act(&self, object: &str, id: &str, action: &str) -> Json {
        self.write("run_action", json!({"object": object, "id": id, "action": action}))
    }

    #[track_caller]
    pub fn record(&self, object: &str, id: &str) -> Json {
        self.call("get_record", json!({"object": object, "id": id}))["record"].take()
    }

    #[track_caller]
    pub fn ids(&self, object: &str, filter: &str) -> Json {
        super::column(
            &self.call("list_records", json!({"object": object, "filter": filter, "limit": 1000}))["records"],
            "id",
        )
    }

    #[track_caller]
    pub fn count(&self, object: &str, filter: &str) -> u64 {
        self.call("list_records", json!({"object": object, "filter": filter, "limit": 1, "count": true}))["total"]
            .as_u64()
            .unwrap()
    }

    /// A bare JSON-RPC request; gives the whole reply.
    pub fn rpc(&self, method: &str, params: Json) -> Json {
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        self.post(&format!("/mcp?agent={}", self.agent), &request).json()
    }

    /// What a model reads after a call over MCP; it must not be an error.
    #[track_caller]
    pub fn mcp(&self, call: &Json) -> String {
        let reply = self.rpc("tools/call", json!({"name": call["tool"], "arguments": call["arguments"]}));
        assert_eq!(reply["result"]["isError"], false, "{call} gave {reply:#}");
        text(&reply["result"]["content"][0]["text"]).to_owned()
    }
}

/// The calls in a reply's text, read as a model would: a tool's name and its JSON at the end of a line.
/// A line that ends in a path repeats the last call that had only a path.
pub fn printed_calls(text: &str) -> Vec<Json> {
    let mut calls = Vec::new();
    let mut path_tool = None;
    for line in text.lines() {
        let call = line.match_indices(" {").find_map(|(at, _)| {
            let (label, tool) = line[..at].rsplit_once(' ')?;
            let is_call =
                label.ends_with(':') && tool.contains('_') && tool.bytes().all(|b| b.is_ascii_lowercase() || b == b'_');
            Some((tool, serde_json::from_str::<Json>(&line[at..]).ok().filter(|_| is_call)?))
        });
        match (
            call,
            line.strip_prefix("- ")
                .and_then(|line| line.rsplit_once(": /"))
                .filter(|(_, path)| !path.contains([' ', '"'])),
        ) {
            (Some((tool, arguments)), _) => {
                if arguments.as_object().is_some_and(|only| only.len() == 1 && only.contains_key("path")) {
                    path_tool = Some(tool);
                }
                calls.push(json!({"tool": tool, "arguments": arguments}));
            }
            (None, Some((_, path))) => {
                calls.push(json!({"tool": path_tool.unwrap(), "arguments": {"path": format!("/{path}")}}))
            }
            (None, None) => {}
        }
    }
    calls
}
