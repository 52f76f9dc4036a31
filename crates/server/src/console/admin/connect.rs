//! Connecting a model: settings for the common MCP hosts, and tokens.

use docent_model::{Json, Result};
use maud::{Markup, html};
use serde_json::json;

use super::users::role_fields;
use crate::console::controls::{Controls, input, required, titled};
use crate::console::order::Order;
use crate::console::parts::copyable;
use crate::console::{Page, Seat};
use crate::pages::account;

pub async fn page(seat: &Seat) -> Result<Page> {
    let content = html! {
        (hosts(seat))
        h2 { "Tokens and connected hosts" }
        (account::tokens(seat)?)
        @if seat.caller.oversees() { h2 { "New token" } (token_form(seat)) }
    };
    Ok(Page::new("Connect a model", "A host opens a page on which you choose its apps, and what it may save.", content)
        .narrow())
}

pub fn hosts(seat: &Seat) -> Markup {
    let (url, site) = (format!("{}/mcp", seat.visit.base()), &seat.visit.server.site);
    let pretty = |settings: Json| format!("{settings:#}");
    let mut hosts = vec![
        ("Claude Code", "Run this in a terminal.", format!("claude mcp add --transport http docent {url}")),
        ("Cursor", "Add this to .cursor/mcp.json.", pretty(json!({"mcpServers": {"docent": {"url": url}}}))),
        (
            "VS Code",
            "Add this to .vscode/mcp.json.",
            pretty(json!({"servers": {"docent": {"type": "http", "url": url}}})),
        ),
        ("Any other host", "Give it this address.", url),
    ];
    // These settings name files on the server's machine, and act as the owner.
    if seat.caller.oversees() && site.is_private() {
        hosts.insert(
            1,
            ("Claude Desktop", "Add this to claude_desktop_config.json.", pretty(site.setup.stdio_settings())),
        );
    }
    html! {
        div.sheet.hosts {
            @for (index, (host, how, settings)) in hosts.iter().enumerate() {
                details name="host" open[index == 0] {
                    summary { (host) }
                    div.inside { p.quiet { (how) } (copyable(&format!("the settings for {host}"), settings)) }
                }
            }
        }
    }
}

fn token_form(seat: &Seat) -> Markup {
    let mut writes = titled("What it may save", required(input("writes", "choice", "")));
    let policies =
        [("read", "Nothing"), ("ask", "What a person approves"), ("confirm", "Everyday changes"), ("auto", "Anything")];
    writes.control.options = policies.map(|(policy, label)| (policy.to_owned(), label.to_owned())).into();
    let [role, app] = role_fields(seat, "The user's own, if none is chosen");
    let inputs = [
        required(input("label", "text", "What it is for")),
        writes,
        input("user", "text", "You, if none is named"),
        titled("Days until it expires", input("days", "integer", "")),
        role,
        app,
    ];
    html! {
        form.card data-order=(Order::new("create_token", json!({}))) novalidate {
            (Controls::default().fields(&inputs, &Json::Null, &json!({"writes": "confirm", "days": "90"})))
            div.buttons.foot { button.main { "Create the token" } }
        }
    }
}
