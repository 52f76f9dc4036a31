//! Links, invitations, passwords and sessions, and the end of tokens.

use crate::support::*;

const PASSWORD: &str = "a long enough phrase";

fn invited(docent: &Docent, user: &str) -> Browser {
    let (browser, link) = (Browser::new(docent), docent.store.run(&["user", "invite", user, "--role", "operator"]));
    assert_has(browser.open(&link).reply.body, &[user]);
    assert_has(browser.post(&link, &[("password", "short")]).reply.body, &["at least 12"]);
    assert_eq!(browser.post(&link, &[("password", PASSWORD)]).url.path(), "/ui");
    assert_eq!(browser.post(&link, &[("password", PASSWORD)]).reply.status, 410);
    browser
}

fn sign_in(docent: &Docent, name: &str, password: &str) -> Page {
    Browser::new(docent).post("/sign-in", &[("name", name), ("password", password)])
}

#[test]
fn a_login_link_works_once_and_needs_a_server() {
    let store = Store::new();
    store.run(&["user", "list"]);
    assert_has(store.refusal(&["login"]), &["No server is running"]);
    let docent = Docent::shop();
    let link = docent.store.run(&["login"]);
    let first = Client::new(&docent.url, "").get(link.strip_prefix(&docent.url).unwrap());
    let cookies: Vec<&str> =
        first.headers.get_all("set-cookie").iter().map(|cookie| cookie.to_str().unwrap()).collect();
    assert_has(cookies.last().unwrap(), &["docent_session=", "HttpOnly", "SameSite=Lax"]);
    assert_eq!(Browser::new(&docent).open(&link).reply.status, 410);
    assert_has(docent.store.refusal(&["login", "--user", "nobody"]), &["no user"]);
}

#[test]
fn an_invited_user_signs_in_with_a_password_that_the_store_never_holds() {
    let docent = Docent::on(Store::sqlite(), "shop", &["--demo"]);
    let first = invited(&docent, "Kim");
    assert_eq!(sign_in(&docent, " kim", PASSWORD).url.path(), "/ui");
    let [wrong, unknown] = [("Kim", "not the password"), (PASSWORD, "typed in the wrong field")]
        .map(|(name, password)| sign_in(&docent, name, password).reply);
    assert_eq!((wrong.status, wrong.body.replace("Kim", PASSWORD)), (401, unknown.body));
    eventually("logging", || docent.store.rows("SELECT 1 FROM docent_log WHERE outcome='unauthenticated'").len() == 2);
    assert_has(&docent.store.rows("SELECT password FROM docent_users WHERE name='Kim'")[0][0], &["$argon2id$"]);
    let session = first.cookies.borrow()["docent_session"].clone();
    let stored = docent.store.on_disk();
    assert!(!stored.contains(PASSWORD) && !stored.contains(&session));
}

#[test]
fn guessing_is_throttled_for_known_and_unknown_names_alike() {
    let docent = Docent::shop();
    invited(&docent, "kim");
    for name in ["kim", "nobody"] {
        let statuses: Vec<u16> = (0..7).map(|_| sign_in(&docent, name, "another guess").reply.status).collect();
        assert_eq!(statuses, [401, 401, 401, 401, 401, 429, 429]);
    }
    let right = sign_in(&docent, "KIM", PASSWORD).reply;
    assert!(right.status == 429 && right.headers.contains_key("retry-after"));
    invited(&docent, "kim");
    assert_eq!(sign_in(&docent, "kim", PASSWORD).url.path(), "/ui");
}

#[test]
fn a_session_ends_with_signing_out_a_new_password_or_its_user() {
    let docent = Docent::shop();
    let is_in = |browser: &Browser| browser.open("/account").url.path() == "/account";
    let (first, second) = (invited(&docent, "kim"), Browser::signed_in(&docent, "kim"));
    let change = |current: &str| {
        first.submit(
            &first.open("/account"),
            "/account/password",
            &[("current", current), ("password", "another long phrase")],
        )
    };
    assert_eq!(change("not the password").reply.status, 401);
    assert_has(change(PASSWORD).reply.body, &["password is saved"]);
    assert!(is_in(&first) && !is_in(&second));

    let kept = first.cookies.borrow().clone();
    first.submit(&first.open("/account"), "/sign-out", &[]);
    first.cookies.replace(kept);
    assert!(!is_in(&first));

    let (third, token) = (Browser::signed_in(&docent, "kim"), docent.client(&["--user", "kim"]));
    docent.store.run(&["user", "remove", "kim"]);
    assert!(!is_in(&third) && token.get("/api/app").status == 401);
}

#[test]
fn a_token_expires_and_only_its_user_or_an_owner_revokes_it() {
    let docent = Docent::shop();
    let brief = docent.client(&["--expires", "3s"]);
    assert_eq!(brief.get("/api/app").status, 200);
    let [kim, lee] = ["kim", "lee"]
        .map(|user| docent.client(&["--user", user, "--role", "viewer", "--label", &format!("{user}'s bot")]));
    let listed = docent.store.run(&["token", "list"]);
    assert_has(&listed, &["label=kim's bot", "expires="]);
    let id = |user: &str| listed.lines().find(|line| line.contains(user)).unwrap().split('\t').next().unwrap();
    let browser = Browser::signed_in(&docent, "kim");
    let page = browser.open("/account");
    assert!(!page.reply.body.contains("lee"));
    assert_eq!(
        ["lee", "kim"].map(|user| browser.submit(&page, "/account/revoke", &[("token", id(user))]).reply.status),
        [404, 200]
    );
    assert_eq!([&kim, &lee].map(|client| client.get("/api/app").status), [401, 200]);
    eventually("expiry", || brief.get("/api/app").body.contains("has expired"));
}
