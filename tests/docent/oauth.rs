//! The OAuth server's rules. The official clients go through its whole flow in `tests/clients`.

use crate::support::*;

/// From the example in RFC 7636.
const VERIFIER: &str = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
const CHALLENGE: &str = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";
const BACK: &str = "http://127.0.0.1:9/callback";
const ALLOW: [(&str, &str); 3] = [("decision", "allow"), ("app", "shop"), ("writes", "confirm")];

struct Host<'a> {
    docent: &'a Docent,
    http: Client,
    id: String,
    person: Browser,
}

impl<'a> Host<'a> {
    fn new(docent: &'a Docent, user: &str) -> Self {
        let http = Client::new(&docent.url, "");
        let registered =
            http.post("/oauth/register", &json!({"client_name": "A host", "redirect_uris": [BACK]})).json();
        Self { docent, http, id: text(&registered["client_id"]).to_owned(), person: Browser::signed_in(docent, user) }
    }

    /// The fields that are given take the place of the usual ones.
    fn ask(&self, given: &[(&str, &str)]) -> Page {
        let usual = [
            ("response_type", "code"),
            ("client_id", &self.id),
            ("redirect_uri", BACK),
            ("state", "s"),
            ("code_challenge", CHALLENGE),
            ("code_challenge_method", "S256"),
        ];
        let usual = usual.into_iter().filter(|(name, _)| !given.iter().any(|(given, _)| given == name));
        self.person
            .open(&format!("/oauth/authorize?{}", encoded(&usual.chain(given.iter().copied()).collect::<Vec<_>>())))
    }

    fn code(&self, asked: &[(&str, &str)], answer: &[(&str, &str)]) -> String {
        self.person.submit(&self.ask(asked), "/oauth/authorize", answer).parameter("code").unwrap()
    }

    fn token(&self, fields: &[(&str, &str)]) -> Json {
        self.http.send("POST", "/oauth/token", &[], &encoded(&[fields, &[("client_id", &self.id)]].concat())).json()
    }

    fn exchange(&self, code: &str) -> Json {
        self.token(&[
            ("grant_type", "authorization_code"),
            ("code", code),
            ("code_verifier", VERIFIER),
            ("redirect_uri", BACK),
        ])
    }

    fn refresh(&self, tokens: &Json) -> Json {
        self.token(&[("grant_type", "refresh_token"), ("refresh_token", text(&tokens["refresh_token"]))])
    }

    fn bearing(&self, tokens: &Json) -> Client {
        Client::new(&self.docent.url, text(&tokens["access_token"])).in_app("shop")
    }
}

#[test]
fn a_refusal_leads_to_the_metadata_and_consent_sets_apps_and_policy() {
    let docent = Docent::shop();
    docent.store.install(LAB);
    docent.client(&["--user", "kim", "--role", "operator"]);
    let host = Host::new(&docent, "kim");
    let challenge = host.http.post("/mcp", &json!({})).headers["www-authenticate"].to_str().unwrap().to_owned();
    let resource = host.http.get(challenge.split('"').nth(1).unwrap().strip_prefix(&docent.url).unwrap()).json();
    assert_eq!(
        (&resource["resource"], &resource["authorization_servers"]),
        (&json!(format!("{}/mcp", docent.url)), &json!([docent.url]))
    );
    assert_eq!(
        host.http.get("/.well-known/oauth-authorization-server").json()["code_challenge_methods_supported"],
        json!(["S256"])
    );

    let back = host.person.submit(
        &host.ask(&[]),
        "/oauth/authorize",
        &[("decision", "allow"), ("app", "shop"), ("later", "yes"), ("writes", "ask")],
    );
    assert_eq!((back.parameter("state"), back.parameter("iss")), (Some("s".to_owned()), Some(docent.url.clone())));
    let client = host.bearing(&host.exchange(&back.parameter("code").unwrap()));
    assert_eq!(column(&client.call("list_apps", json!({}))["apps"], "name"), json!(["shop"]));
    let change = client.update("product", "PROD-001", json!({"price": 1}));
    assert_eq!((&change["status"], &change["user"]), (&json!("awaiting_approval"), &json!("kim")));
    assert_has(host.person.open(text(&change["approvalUrl"])).reply.body, &["A host"]);
}

#[test]
fn a_bad_request_goes_back_only_to_a_registered_address() {
    let docent = Docent::shop();
    let host = Host::new(&docent, "owner");
    for wrong in [
        ("redirect_uri", "http://localhost:9/callback"),
        ("redirect_uri", "http://127.0.0.1:9/callback/x"),
        ("client_id", "other"),
    ] {
        let page = host.ask(&[wrong]);
        assert_eq!((page.reply.status, page.url.path()), (400, "/oauth/authorize"));
    }
    let cases = [
        (("code_challenge", ""), "invalid_request"),
        (("code_challenge_method", "plain"), "invalid_request"),
        (("response_type", "token"), "unsupported_response_type"),
        (("resource", "https://other.example/mcp"), "invalid_target"),
    ];
    for (wrong, error) in cases {
        assert_eq!(host.ask(&[wrong]).parameter("error").unwrap(), error);
    }
    assert_eq!(
        host.person.submit(&host.ask(&[]), "/oauth/authorize", &[("decision", "deny")]).parameter("error").unwrap(),
        "access_denied"
    );
    for uri in ["javascript:alert(1)", "http://other.example/back", "https://other.example/#x", "back"] {
        assert_eq!(
            host.http.post("/oauth/register", &json!({"redirect_uris": [uri]})).json()["error"],
            "invalid_redirect_uri"
        );
    }
}

#[test]
fn a_loopback_ip_may_be_answered_at_any_port() {
    let docent = Docent::shop();
    let host = Host::new(&docent, "owner");
    let moved = ("redirect_uri", "http://127.0.0.1:10/callback");
    let back = host.person.submit(&host.ask(&[moved]), "/oauth/authorize", &ALLOW);
    assert_eq!(back.url.port(), Some(10));
    let code = back.parameter("code").unwrap();
    assert_eq!(host.exchange(&code)["error"], "invalid_grant", "a code is bound to the port that it went to");
    let tokens =
        host.token(&[("grant_type", "authorization_code"), ("code", &code), ("code_verifier", VERIFIER), moved]);
    assert_eq!(host.bearing(&tokens).get("/api/app").status, 200);

    for (registered, asked, status) in [
        ("http://[::1]:9/back", "http://[::1]:10/back", 200),
        ("http://127.0.0.1/back", "http://127.0.0.1:10/back", 200),
        ("http://localhost/back", "http://localhost:10/back", 200),
        ("http://localhost:9/back", "http://localhost:10/back", 400),
        ("http://127.0.0.1:9/back", "http://[::1]:10/back", 400),
        ("http://127.0.0.1:9/back", "http://127.0.0.1:10/other", 400),
        ("http://127.0.0.1:9/back", "http://127.0.0.1:10/back?more", 400),
        ("https://other.example:9/back", "https://other.example:10/back", 400),
    ] {
        let client = host.http.post("/oauth/register", &json!({"redirect_uris": [registered]})).json();
        let page = host.ask(&[("client_id", text(&client["client_id"])), ("redirect_uri", asked)]);
        assert_eq!(page.reply.status, status, "{asked} for {registered}");
    }
}

#[test]
fn a_clients_description_is_not_fetched_from_a_private_address() {
    let (docent, listener) = (Docent::shop(), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    let (host, port) = (Host::new(&docent, "owner"), listener.local_addr().unwrap().port());
    for name in ["127.0.0.1", "localhost", "[::ffff:127.0.0.1]", "2130706433"] {
        assert_has(
            host.ask(&[("client_id", &format!("https://{name}:{port}/client.json"))]).reply.body,
            &["a private address"],
        );
    }
    listener.set_nonblocking(true).unwrap();
    assert!(listener.accept().is_err());
}

#[test]
fn a_code_needs_its_verifier_and_works_once() {
    let docent = Docent::shop();
    let (host, other) = (Host::new(&docent, "owner"), Host::new(&docent, "owner"));
    let code = host.code(&[], &ALLOW);
    assert_eq!(
        host.token(&[("grant_type", "authorization_code"), ("code", &code), ("code_verifier", CHALLENGE)])["error"],
        "invalid_grant"
    );
    assert_eq!(other.exchange(&code)["error"], "invalid_grant");
    let client = host.bearing(&host.exchange(&code));
    assert_eq!(client.get("/api/app").status, 200);
    assert_eq!((host.exchange(&code)["error"].take(), client.get("/api/app").status), (json!("invalid_grant"), 401));
}

#[test]
fn a_refresh_token_rotates_and_its_second_use_ends_the_grant() {
    let docent = Docent::start(None, &["--demo", "--access-time", "2s"]);
    let host = Host::new(&docent, "owner");
    let first = host.exchange(&host.code(&[], &ALLOW));
    eventually("expiry", || host.bearing(&first).get("/mcp").status == 401);
    assert_has(
        host.bearing(&first).get("/mcp").headers["www-authenticate"].to_str().unwrap(),
        &["resource_metadata", "invalid_token"],
    );
    let second = host.refresh(&first);
    assert_eq!(host.bearing(&second).get("/mcp").status, 200);
    assert_eq!([host.refresh(&first)["error"].take(), host.refresh(&second)["error"].take()], ["invalid_grant"; 2]);

    let third = host.exchange(&host.code(&[], &ALLOW));
    host.http.send("POST", "/oauth/revoke", &[], &encoded(&[("token", text(&third["refresh_token"]))]));
    assert_eq!(
        (host.bearing(&third).get("/mcp").status, host.refresh(&third)["error"].take()),
        (401, json!("invalid_grant"))
    );
}

#[test]
fn a_token_is_good_only_for_its_audience() {
    let docent = Docent::start(None, &["--demo", "--allow-host", "other.example"]);
    let host = Host::new(&docent, "owner");
    let client = host
        .bearing(&host.exchange(&host.code(&[("resource", &format!("{}/mcp?agent=navigator", docent.url))], &ALLOW)));
    assert_eq!(["/mcp", "/api/mcp", "/api/app"].map(|path| client.get(path).status), [200, 200, 401]);
    assert_eq!(client.send("GET", "/mcp", &[("host", "other.example")], "").status, 401);
}
