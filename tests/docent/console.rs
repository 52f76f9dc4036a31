//! The console's guards, and a walk over all that it links to. What needs a browser is in `tests/clients`.

use std::collections::{HashSet, VecDeque};

use crate::support::*;

struct Console<'a> {
    docent: &'a Docent,
    browser: Browser,
}

impl<'a> Console<'a> {
    fn of(docent: &'a Docent, user: &str) -> Self {
        Self { docent, browser: Browser::signed_in(docent, user) }
    }

    fn key(&self) -> String {
        between(&self.browser.open("/ui").reply.body, "name=\"docent-key\" content=\"")[0].clone()
    }

    fn send(&self, path: &str, headers: &[(&str, &str)], body: &Json) -> (u16, String) {
        let cookies: Vec<String> =
            self.browser.cookies.borrow().iter().map(|(name, value)| format!("{name}={value}")).collect();
        let cookies = cookies.join("; ");
        let headers = [headers, &[("cookie", &cookies)]].concat();
        let reply = Client::new(&self.docent.url, "").send("POST", path, &headers, &body.to_string());
        (reply.status, reply.body)
    }

    fn order(&self, tool: &str, arguments: Json) -> Json {
        let order = json!({"tool": tool, "arguments": arguments, "atOnce": true});
        self.send("/console/orders", &[("docent-key", &self.key())], &order).1.parse().unwrap()
    }

    /// Opens every page that can be reached, but only the first of those whose addresses differ in digits or values.
    fn walk(&self) -> Vec<(String, String)> {
        let (mut queue, mut seen, mut pages) = (VecDeque::from(["/ui".to_owned()]), HashSet::new(), Vec::new());
        while let Some(address) = queue.pop_front() {
            let page = self.browser.open(&address).reply;
            assert_eq!(page.status, 200, "{address}: {}", page.body.split("<main").last().unwrap());
            assert!(!page.body.contains("role=\"alert\""), "{address}: {}", page.body.split("<main").last().unwrap());
            let links =
                [" href=\"", " data-load=\"", " data-model=\""].map(|start| between(&page.body, start)).concat();
            let is_page =
                |link: &String| link.starts_with('/') && !link.starts_with("/assets/") && !link.contains("/exports/");
            let shape = |link: &String| {
                let (path, query) = link.split_once('?').unwrap_or((link, ""));
                let names: Vec<&str> = query.split('&').filter_map(|pair| pair.split('=').next()).collect();
                format!("{} {:?}", path.replace(char::is_numeric, ""), names.first())
            };
            queue.extend(links.into_iter().filter(is_page).filter(|link| seen.insert(shape(link))));
            pages.push((address, page.body));
        }
        pages
    }
}

/// The attributes that begin so.
fn between(page: &str, start: &str) -> Vec<String> {
    page.split(start)
        .skip(1)
        .map(|rest| rest.split('"').next().unwrap().replace("&amp;", "&").replace("&lt;", "%3C").replace("&gt;", "%3E"))
        .collect()
}

fn repricing() -> Json {
    json!({"app": "shop", "object": "product", "id": "PROD-001", "data": {"price": "1.00"}})
}

#[test]
fn every_link_opens_and_record_text_stays_text() {
    let docent = Docent::shop();
    let markup = "\"><img src=x>'";
    docent.update("product", "PROD-001", json!({"name": markup, "description": markup}));
    docent.create("category", json!({"id": "a/b #?%<img src=x>", "name": markup}));
    docent.store.run(&["app", "install", concat!(env!("CARGO_MANIFEST_DIR"), "/examples/crm")]);
    let pages = Console::of(&docent, "owner").walk();
    assert!(
        pages.len() > 100 && pages.iter().any(|(address, _)| address.contains("Category/a%2Fb%20%23")),
        "{}",
        pages.len()
    );
    assert!(pages.iter().any(|(_, page)| page.contains("&lt;img")));
    pages.iter().for_each(|(address, page)| assert!(!page.contains("<img"), "{address}"));
}

#[test]
fn an_app_whose_name_begins_like_the_consoles_path_opens() {
    let docent = Docent::shop();
    let console = Console::of(&docent, "owner");
    assert_eq!(console.order("start_app", json!({"title": "Uitgaven"}))["error"], Json::Null);
    assert_eq!(console.browser.open("/ui/uitgaven").reply.status, 200);
}

#[test]
fn a_role_is_led_only_where_it_may_go_and_sees_nothing_hidden() {
    let docent = Docent::shop();
    docent.store.run(&["user", "set", "sam", "--role", "warehouse_staff", "--app", "shop"]);
    let console = Console::of(&docent, "sam");
    let pages = console.walk();
    assert!(pages.iter().any(|(_, page)| page.contains("Blue Widget")));
    for (address, page) in pages {
        assert!(!page.contains("29.99") && !page.contains("Harbour Marine"), "{address}");
    }
    for path in ["/console/users", "/ui/shop/_design", "/ui/shop/_access"] {
        assert_eq!(console.browser.open(path).reply.status, 403, "{path}");
    }
    let chores = [
        "put_user",
        "invite_user",
        "remove_user",
        "create_token",
        "verify_audit",
        "attach_source",
        "refresh_source",
        "examine_source",
        "install_demo",
    ];
    for chore in chores {
        assert_eq!(console.order(chore, json!({"name": "shop"}))["error"]["code"], "forbidden", "{chore}");
    }
    console.browser.cookies.borrow_mut().insert("docent_viewing_as".into(), "shop/admin".into());
    assert_eq!(console.order("update_record", repricing())["error"]["code"], "forbidden");
}

#[test]
fn a_write_needs_a_session_its_key_and_its_origin() {
    let docent = Docent::shop();
    let (console, order) =
        (Console::of(&docent, "owner"), json!({"tool": "update_record", "arguments": repricing(), "atOnce": true}));
    let (key, another) = (console.key(), Console::of(&docent, "owner").key());
    for path in ["/console/orders", "/console/copilot", "/console/uploads/shop?name=a.txt"] {
        assert_eq!(console.send(path, &[], &order).0, 403);
        assert_eq!(console.send(path, &[("docent-key", &another)], &order).0, 403);
        assert_eq!(console.send(path, &[("docent-key", &key), ("origin", "https://elsewhere.example")], &order).0, 403);
        assert_eq!(
            docent.send("POST", path, &[("docent-key", &key)], &order.to_string()).status,
            401,
            "a token is no session"
        );
    }
    let link = "/console/answers/delete_record?app=shop&object=promotion&id=PROMO-01&dryRun=false";
    assert_eq!(console.browser.open(link).reply.status, 404);
    assert_eq!(
        console.order("try_tool", json!({"tool": "update_record", "arguments": repricing()}))["error"],
        Json::Null
    );
    console.browser.cookies.borrow_mut().insert("docent_viewing_as".into(), "shop/operator".into());
    assert_has(text(&console.order("update_record", repricing())["dialog"]), &["nothing is saved"]);
    assert_eq!(docent.record("product", "PROD-001")["price"], "29.99");

    console.browser.cookies.borrow_mut().remove("docent_viewing_as");
    assert_has(text(&console.order("update_record", repricing())["said"]), &["29.99 → 1.00"]);
    let saved = &docent.call("list_calls", json!({"outcome": "committed", "limit": 1}))["entries"][0];
    assert_eq!((&saved["interface"], &saved["user"]), (&json!("console"), &json!("owner")));
    let page = console.browser.open("/ui/shop").reply;
    let policy = page.headers["content-security-policy"].to_str().unwrap();
    assert!(
        policy.contains("script-src 'self';")
            && policy.contains("frame-ancestors 'none'")
            && !policy.contains("unsafe")
    );
}

#[test]
fn a_cookie_counts_only_under_its_own_name() {
    let docent = Docent::shop();
    let browser = Browser::signed_in(&docent, "owner");
    let session = browser.cookies.borrow()["docent_session"].clone();
    for (name, path) in
        [("other=1&docent_session", "/sign-in"), ("docent%5Fsession", "/sign-in"), ("docent_session", "/ui")]
    {
        browser.cookies.replace([(name.to_owned(), session.clone())].into());
        assert_eq!(browser.open("/ui").url.path(), path, "{name}");
    }
}

#[test]
fn the_servers_own_files_and_variables_are_not_for_a_browser_to_name() {
    let docent = Docent::on(Store::new(), "shop", &["--demo", "--allow-host", "docent.example"]);
    let console = Console::of(&docent, "owner");
    let file = json!({"kind": "sqlite", "name": "own", "file": docent.store.file("own.db", "")});
    assert_eq!(console.order("attach_source", file)["error"]["code"], "forbidden");
    let variable = json!({"kind": "postgres", "name": "own", "url": "env:DOCENT_TEST_UNSET"});
    assert_has(&console.order("attach_source", variable)["error"], &["only on the command line"]);
}

#[test]
fn odd_input_is_refused_in_words() {
    let docent = Docent::shop();
    let console = Console::of(&docent, "owner");
    for path in [
        "/ui/shop/Order?cursor=x&limit=-1&sort=[1]&_before={}",
        "/ui/shop/Order/update?_ids=[1]&id[]=%00",
        "/ui/shop/Order/create?lines=3&customer={\"a\":1}",
        "/ui/shop/_design/upsert_permission?role=[]&object={}",
        "/ui/%ff",
        "/console/insights/shop/order?metric=[]&group={}",
        "/console/answers/aggregate_records?app=shop&object=order&metrics=count,sum(total)&groupBy=status",
        "/console/model?parameters=1",
        "/console/changes?id=1&cursor=[]",
        "/console/options?app=shop&search=%27",
        "/console/lists",
    ] {
        assert!(console.browser.open(path).reply.status < 500, "{path}");
    }
    let key = console.key();
    for order in [
        json!([1]),
        json!({"tool": "apply_batch", "each": {}, "into": "x"}),
        json!({"tool": "start_app"}),
        json!({"tool": "save_view"}),
    ] {
        assert_has(console.send("/console/orders", &[("docent-key", &key)], &order).1, &["\"code\":\"invalid\""]);
    }
}
