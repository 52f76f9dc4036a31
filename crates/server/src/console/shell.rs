//! What every page of the console has around it: the sidebar, the top bar, and the panels that open beside it.

use axum::response::Response;
use docent_engine::access::{Power, Rights};
use docent_engine::links;
use docent_model::{App, Code, Error, Json, Result};
use maud::{Markup, html};
use serde_json::json;

use super::admin::jobs;
use super::order::Order;
use super::parts::{empty, icon};
use super::{Seat, address, assets};
use crate::pages::layout::{alert, document, html_response, with_status};

pub const THEME: &str = "docent_theme";
/// An app with more lists and pages than this has only its modules in the sidebar.
const MOST_LISTED: usize = 60;

#[derive(Default)]
pub struct Page {
    pub title: String,
    /// What stands beside the title.
    pub mark: Markup,
    pub lead: String,
    /// The app that it belongs to.
    pub rights: Option<Rights>,
    /// The pages between the app and this one: each a title and an address.
    pub trail: Vec<(String, String)>,
    pub buttons: Markup,
    pub content: Markup,
    pub is_narrow: bool,
    /// The screen that it shows, and its parameters.
    pub screen: Option<(String, Json)>,
    /// The object whose records it shows.
    pub object: Option<String>,
}

impl Page {
    pub fn new(title: &str, lead: &str, content: Markup) -> Self {
        Self { title: title.to_owned(), lead: lead.to_owned(), content, ..Self::default() }
    }

    pub fn narrow(self) -> Self {
        Self { is_narrow: true, ..self }
    }

    fn app(&self) -> Option<&App> {
        self.rights.as_ref().map(|rights| &*rights.view().app)
    }
}

impl Seat {
    pub fn show(&self, page: Result<Page>) -> Response {
        match page {
            Ok(page) if self.is_embedding() => html_response(page.content),
            Ok(page) => self.framed(&page),
            Err(error) if self.is_embedding() => html_response(alert(Some(&error))),
            Err(error) => with_status(self.framed(&self.failure(&error)), Some(&error)),
        }
    }

    fn failure(&self, error: &Error) -> Page {
        let (title, heading) = match error.code {
            Code::NotFound => ("There is no such page", "It may have been renamed or deleted"),
            Code::Forbidden => ("This is not open to you", "An admin can give you another role"),
            _ => ("That did not work", "Nothing was changed"),
        };
        let app = self.visit.parts.uri.path().strip_prefix("/ui/").and_then(|path| path.split('/').next());
        let app = app.or(self.visit.get("app"));
        let back = error.next.iter().find(|call| call.tool == "render_screen");
        let back = back.map_or(address::screen(""), |call| address::of_call(call.tool, &call.arguments));
        let content = empty("warning", heading, html! { (alert(Some(error))) a.button href=(back) { "Go back" } });
        Page { rights: app.and_then(|app| self.rights(app).ok()), ..Page::new(title, "", content).narrow() }
    }

    fn framed(&self, page: &Page) -> Response {
        let home = page.app().map_or("/".to_owned(), links::app);
        let (path, parameters) = page.screen.clone().unwrap_or((home, json!({})));
        let mut view = json!({"path": path, "object": page.object});
        for name in ["filter", "search", "sort", "fields"] {
            view[name] = parameters[name].clone();
        }
        let as_model = address::with("/console/model", &json!({"path": path, "parameters": parameters}));
        let head = html! {
            meta name="docent-key" content=(self.person.form_key);
            @for script in assets::addresses(".js") { link rel="modulepreload" href=(script); }
            @for script in assets::addresses("console.js") { script type="module" blocking="render" src=(script) {} }
        };
        let body = html! {
            a.skip href="#main" { "Skip to the content" }
            div #frame {
                (self.sidebar(page))
                div.column {
                    (self.top_bar(page))
                    main #main .narrow[page.is_narrow] tabindex="-1" data-app=[page.app().map(|app| &app.name)]
                        data-app-title=[page.app().map(|app| &app.title)] data-view=(view) data-model=(as_model) {
                        @if self.is_viewing_as { (self.viewing_as()) }
                        div.heading {
                            div {
                                div.title { h1 { (page.title) } (page.mark) }
                                @if !page.lead.is_empty() { p.quiet { (page.lead) } }
                            }
                            div.buttons { (page.buttons) }
                        }
                        noscript { p.notice { "Without JavaScript you can read, and decide on changes, but not edit." } }
                        (page.content)
                    }
                }
            }
            (panels(self))
        };
        document(&page.title, self.visit.cookie(THEME).as_deref(), head, body)
    }

    fn viewing_as(&self) -> Markup {
        html! {
            div.notice.wait.row role="status" {
                @for rights in self.caller.rights() {
                    span { "You see " (rights.view().app.title) " as " strong { (rights.role()) } ". Nothing can be saved." }
                }
                button data-order=(Order::new("view_as", json!({}))) { "Stop viewing as" }
            }
        }
    }

    fn top_bar(&self, page: &Page) -> Markup {
        let user = self.person.caller.user();
        let tool = |panel: &str, symbol: &str, label: &str| {
            html! {
                button.plain data-panel=(panel) aria-controls=(panel) aria-expanded="false" aria-label=(label) title=(label) {
                    (icon(symbol)) span.wide { (label) }
                }
            }
        };
        html! {
            header.top {
                button.plain.slim data-panel="sidebar" aria-controls="sidebar" aria-expanded="false" aria-label="Menu" { (icon("bars")) }
                nav.trail aria-label="Breadcrumbs" {
                    @match page.app() {
                        Some(app) => a href=(address::screen(&links::app(app))) { (app.title) },
                        None => a href="/ui" { "Docent" },
                    }
                    @for (title, href) in &page.trail { a href=(href) { (title) } }
                }
                (tool("model", "eye", "What the model sees"))
                (tool("copilot", "spark", "Copilot"))
                a.button.plain #inbox href="/approvals" aria-label="Approvals" title="Approvals" { (icon("inbox")) span.count hidden {} }
                a.avatar href="/account" aria-label=(user) title=(user) { (user.chars().next().unwrap_or('?')) }
            }
        }
    }

    fn sidebar(&self, page: &Page) -> Markup {
        let (app, own) = (page.app(), page.rights.as_ref().map(|rights| self.app_tools(rights)).unwrap_or_default());
        let groups = app.map_or_else(|| vec![(String::new(), self.apps())], places);
        let groups: Vec<Group> =
            groups.into_iter().chain([("Manage".to_owned(), [own, self.tools()].concat())]).collect();
        let here =
            page.screen.as_ref().map_or(self.visit.parts.uri.path().to_owned(), |(path, _)| address::screen(path))
                + "/";
        let above = groups
            .iter()
            .flat_map(|(_, places)| places)
            .filter(|place| here.starts_with(&format!("{}/", place.path())));
        let current = above.max_by_key(|place| place.path().len()).map(|place| &place.href);
        html! {
            nav #sidebar aria-label="Screens" {
                details.menu.switcher {
                    summary { span.logo aria-hidden="true" {} strong { (app.map_or("Docent", |app| &app.title)) } (icon("down")) }
                    div {
                        a href="/ui" { (icon("home")) "All apps" }
                        @for place in self.apps() { a href=(place.href) { (icon(place.symbol)) (place.title) } }
                    }
                }
                button.finder data-palette { (icon("search")) span { "Search" } kbd aria-hidden="true" { "Ctrl K" } }
                div.places {
                    @for (title, places) in groups.iter().filter(|(_, places)| !places.is_empty()) {
                        @if !title.is_empty() { p { (title) } }
                        @for place in places {
                            a href=(place.href) aria-current=[(current == Some(&place.href)).then_some("page")] {
                                (icon(place.symbol)) span { (place.title) }
                            }
                        }
                    }
                }
                div.themes role="group" aria-label="Theme" {
                    @let theme = self.visit.cookie(THEME).unwrap_or_default();
                    @for (name, symbol, label) in [("", "auto", "As the system"), ("light", "sun", "Light"), ("dark", "moon", "Dark")] {
                        button.plain data-order=(Order::new("set_theme", json!({"theme": name}))) aria-label=(label) title=(label)
                            aria-pressed=(theme == name) { (icon(symbol)) }
                    }
                }
            }
        }
    }

    pub fn apps(&self) -> Vec<Place> {
        let place = |rights: Rights| Place::screen("box", &rights.view().app.title, &links::app(&rights.view().app));
        self.caller.rights().map(place).collect()
    }

    /// The pages on which one app is looked after.
    pub fn app_tools(&self, rights: &Rights) -> Vec<Place> {
        let app = &rights.view().app;
        let page = |symbol, title, path| Place::new(symbol, title, address::with(path, &json!({"app": app.name})));
        let has_jobs = rights.source.is_erp || rights.source.kind == "native";
        let places = [
            (!rights.source.is_erp, Place::screen("bell", "Notifications", &links::inbox(app))),
            (rights.is_admin() && has_jobs, Place::new("bolt", "Jobs", jobs::place(rights, None))),
            (rights.power() == Power::Build, Place::screen("shapes", "Design", &links::design(app))),
            (rights.is_admin(), Place::screen("lock", "Access", &links::access(app))),
            (rights.can_write_records() && !app.objects.is_empty(), page("upload", "Import", "/console/import")),
            (true, page("clock", "Changes", "/console/changes")),
            (true, page("spark", "Memory", "/console/memory")),
        ];
        places.into_iter().filter_map(|(is_open, place)| is_open.then_some(place)).collect()
    }

    /// The pages on which Docent itself is.
    pub fn tools(&self) -> Vec<Place> {
        let places = [
            (true, "plug", "Connect a model", "connect"),
            (
                self.caller.power() != Power::Read && self.caller.power() != Power::Write,
                "database",
                "Sources",
                "sources",
            ),
            (self.caller.oversees(), "people", "Users", "users"),
            (true, "shield", "Audit trail", "audit"),
        ];
        let open = places.into_iter().filter(|(is_open, ..)| *is_open);
        open.map(|(_, symbol, title, name)| Place::new(symbol, title, format!("/console/{name}"))).collect()
    }
}

/// Somewhere to go.
#[derive(Clone)]
pub struct Place {
    pub symbol: &'static str,
    pub title: String,
    pub href: String,
}

type Group = (String, Vec<Place>);

impl Place {
    fn new(symbol: &'static str, title: &str, href: String) -> Self {
        Self { symbol, title: title.to_owned(), href }
    }

    fn screen(symbol: &'static str, title: &str, path: &str) -> Self {
        Self::new(symbol, title, address::screen(path))
    }

    fn path(&self) -> &str {
        self.href.split('?').next().unwrap_or_default()
    }
}

/// An app's lists and pages, by module.
pub fn places(app: &App) -> Vec<Group> {
    let inside = |module: Option<usize>| {
        let objects = app.objects.iter().filter(move |object| object.module == module && object.owner.is_none());
        let pages = app.pages.iter().filter(move |page| page.module == module).map(|page| {
            let symbol = match page {
                _ if page.is_form => "plus",
                _ if page.board.is_some() => "board",
                _ if page.object.is_none() => "chart",
                _ => "filter",
            };
            Place::screen(symbol, &page.title, &links::page(app, page))
        });
        objects.map(|object| Place::screen("table", &object.plural, &links::list(app, object))).chain(pages)
    };
    let (home, modules) = (Place::screen("home", "Overview", &links::app(app)), app.modules.iter().enumerate());
    if app.objects.len() + app.pages.len() > MOST_LISTED && !app.modules.is_empty() {
        let top = modules.filter(|(_, module)| module.parent.is_none());
        let top = top.map(|(index, module)| Place::screen("folder", &module.title, &links::module(app, Some(index))));
        return vec![(String::new(), [home].into_iter().chain(top).take(MOST_LISTED).collect())];
    }
    let modules = modules.map(|(index, module)| (module.title.clone(), inside(Some(index)).collect()));
    [(String::new(), [home].into_iter().chain(inside(None).take(MOST_LISTED)).collect())]
        .into_iter()
        .chain(modules)
        .collect()
}

/// They stay as they are while the script goes from page to page.
fn panels(seat: &Seat) -> Markup {
    let head = |panel: &str, title: &str, more: Markup| {
        html! {
            div.head {
                h2 { (title) } (more)
                button.plain data-panel=(panel) aria-label={ "Close " (title) } { (icon("close")) }
            }
        }
    };
    html! {
        aside.panel #model aria-label="What the model sees" hidden {
            (head("model", "What the model sees", html! {}))
            div.body {}
        }
        aside.panel #copilot aria-label="Copilot" hidden {
            (head("copilot", "Copilot", html! {
                span.badge hidden {}
                button.plain.afresh aria-label="New conversation" title="New conversation" { (icon("plus")) }
            }))
            div.body role="log" tabindex="0" aria-label="Conversation" {}
            @if let Err(error) = seat.visit.server.assistant.model() { p.notice.wait { (error.message) } }
            form.ask {
                textarea rows="2" aria-label="Ask the copilot" placeholder="Ask about this screen, or say what to change" {}
                button.main aria-label="Send" { (icon("up")) }
            }
        }
        dialog #dialog aria-labelledby="dialog-title" {}
        dialog #palette aria-label="Search" {
            div.picker {
                input role="combobox" aria-label="Search screens, actions and records" aria-expanded="false"
                    placeholder="Search screens, actions and records" autocomplete="off";
            }
        }
        div #toasts role="status" {}
    }
}
