//! A list of an object's records. All of its state is in its address.

use docent_engine::access::Rights;
use docent_engine::answer::{Input, Offer, Table};
use docent_engine::links;
use docent_model::app::Operation;
use docent_model::definition::Event;
use docent_model::expr::Path;
use docent_model::{App, Json, JsonMap, Object, Result, Type};
use maud::{Markup, html};
use serde_json::json;

use super::grid::{Grid, number};
use super::{View, board, menu, overview};
use crate::console::controls::{Controls, input, titled};
use crate::console::order::Order;
use crate::console::parts::{empty, icon, items, text};
use crate::console::{Page, address};
use crate::pages::layout::alert;

const QUERY: [&str; 6] = ["filter", "search", "sort", "fields", "limit", "cursor"];
const PAGE_SIZES: [usize; 4] = [20, 50, 100, 500];
/// How many pages back "Previous" leads. Each has its cursor in the address.
const MOST_STEPS_BACK: usize = 10;

struct List<'a> {
    view: &'a View<'a>,
    rights: &'a Rights,
    app: &'a App,
    object: &'a Object,
}

pub async fn page(view: &View<'_>, rights: &Rights, object: &Object) -> Result<Page> {
    let (seat, screen, app) = (view.seat, view.screen, &*rights.view().app);
    let list = List { view, rights, app, object };
    let table = screen.lists.first().map(|list| &list.table).filter(|_| view.error.is_none());
    if seat.is_embedding() {
        let content = match table {
            Some(table) if seat.visit.get("_embed") == Some("total") => {
                html! { " of " (number(&table.total.unwrap_or_default())) }
            }
            Some(table) => list.embedded(table),
            None => html! { (alert(view.error.as_ref())) (view.notes()) },
        };
        return Ok(Page::new("", "", content));
    }
    let find = screen.ui_narrative.actions.iter().find(|offer| offer.name == "find");
    let own: Vec<Input> = find
        .iter()
        .flat_map(|offer| &offer.parameters)
        .filter(|input| !QUERY.contains(&&*input.name))
        .cloned()
        .collect();
    let finder = overview::finder(view, own, Json::Object(list.state())).await;
    let is_board = view
        .page()
        .and_then(|page| page.board)
        .is_some_and(|field| !view.parameters.contains_key(&object.fields[field].name));
    let content = html! {
        (overview::figures(screen))
        (finder)
        (list.toolbar(table)?)
        (alert(view.error.as_ref()))
        @match table {
            Some(_) if is_board => (board::draw(view, rights, object)),
            Some(table) => (list.records(table)),
            None => {},
        }
        @if !is_board { @for listing in screen.lists.iter().skip(1) { (overview::listing(view, listing)) } }
        (view.notes())
    };
    Ok(Page { buttons: list.buttons(), ..Page::new(&screen.title, &screen.setting.description, content) })
}

impl List<'_> {
    fn here(&self) -> String {
        address::screen(&self.view.screen.path)
    }

    /// The parameters that hold from one page to the next.
    fn state(&self) -> JsonMap {
        self.view.parameters.clone().into_iter().filter(|(name, _)| name != "cursor").collect()
    }

    fn given(&self, name: &str) -> String {
        match self.view.parameters.get(name) {
            Some(Json::Array(names)) => names.iter().map(text).collect::<Vec<_>>().join(","),
            given => given.map(text).unwrap_or_default(),
        }
    }

    /// The first page, with one parameter changed.
    fn changed(&self, name: &str, value: impl Into<Json>) -> String {
        let mut state = self.state();
        state.insert(name.to_owned(), value.into());
        address::with(&self.here(), &state.into())
    }

    /// The screen's offers, each with the parameter that names its record unless it creates one.
    fn offers(&self) -> impl Iterator<Item = (&Offer, Option<&str>)> {
        self.view.screen.ui_narrative.actions.iter().filter_map(|offer| {
            let (operation, id) = self.view.operation(&offer.name)?;
            Some((offer, (operation != Operation::Write(Event::Create)).then_some(id)))
        })
    }

    fn buttons(&self) -> Markup {
        let insights = format!("/console/insights/{}/{}", self.app.name, self.object.name);
        html! {
            a.button href=(address::with(&insights, &json!({"filter": self.view.parameters.get("filter")}))) { (icon("chart")) "Insights" }
            @for (offer, _) in self.offers().filter(|(_, id)| id.is_none()) {
                a.button.main href=(address::form(&self.view.screen.path, &offer.name)) { (icon("plus")) (offer.label) }
            }
        }
    }

    fn toolbar(&self, table: Option<&Table>) -> Result<Markup> {
        let (filter, plural) = (self.given("filter"), self.object.plural.to_lowercase());
        let shown: Vec<&str> = table.iter().flat_map(|table| &table.columns).map(|(name, _)| name.as_str()).collect();
        let (grid, paths) = (Grid::of(Some(self.app), Some(self.object)), self.paths());
        let described = |path: &Path| {
            let choices = if let Type::Choice(choices) = &path.kind { &choices[..] } else { &[] };
            json!([path.name(self.app), grid.title(&path.name(self.app)), path.kind.name(), choices])
        };
        let fields: Json = paths.iter().filter(|path| !path.kind.is_json()).map(described).collect();
        let others = paths.iter().map(|path| path.name(self.app)).filter(|name| !shown.contains(&name.as_str()));
        let columns: Vec<String> = shown.iter().map(|name| (*name).to_owned()).chain(others).collect();
        Ok(html! {
            div.toolbar {
                form.search role="search" data-narrow="search" {
                    (icon("search"))
                    input #search type="search" value=(self.given("search")) aria-label={ "Search " (plural) } placeholder={ "Search " (plural) };
                }
                details.menu {
                    summary.button.on[!filter.is_empty()] { (icon("filter")) "Filter" }
                    form.filter data-narrow="filter" data-fields=(fields) {
                        div.conditions {}
                        div.row {
                            button type="button" data-add-condition { (icon("plus")) "Add a condition" }
                            select aria-label="Records must meet" { option value="and" { "Meet all" } option value="or" { "Meet any" } }
                        }
                        label { span { "As text" } input.code value=(filter) spellcheck="false"; }
                        div.buttons { button.main { "Apply" } }
                    }
                }
                details.menu {
                    summary.button.on[self.view.parameters.contains_key("fields")] { (icon("board")) "Columns" }
                    form data-narrow="fields" {
                        @for name in &columns {
                            label.choice { input type="checkbox" value=(name) checked[shown.contains(&name.as_str())]; span { (grid.title(name)) } }
                        }
                        div.buttons { button.main { "Show" } a.button href=(self.changed("fields", Json::Null)) { "Reset" } }
                    }
                }
                (self.saved_views()?)
                (self.exports(&shown))
            }
            @if !filter.is_empty() {
                p.applied { code { (filter) } a.button.plain href=(self.changed("filter", Json::Null)) aria-label="Clear the filter" { (icon("close")) } }
            }
        })
    }

    /// Each field, with a relation's label in place of its id.
    fn paths(&self) -> Vec<Path> {
        let own = (0..self.object.fields.len()).map(|field| Path::to(self.object, field));
        own.map(|path| path.label(self.app).unwrap_or(path)).collect()
    }

    fn saved_views(&self) -> Result<Markup> {
        let (seat, path) = (self.view.seat, &self.view.screen.path);
        let mut views = seat.engine().saved_views(&seat.person)?;
        views.retain(|view| view.path == *path);
        let query = address::with("", &self.state().into()).trim_start_matches('?').to_owned();
        let current = views.iter().find(|view| view.query.as_ref() == Some(&query));
        Ok(html! {
            details.menu.end {
                summary.button.on[current.is_some()] { (icon("bookmark")) (current.map_or("Views", |view| &view.name)) }
                div {
                    @for view in &views {
                        div.row {
                            a href={ (self.here()) "?" (view.query.as_deref().unwrap_or_default()) } { (view.name) }
                            button.plain data-order=(Order::new("save_view", json!({"path": path, "name": view.name})))
                                aria-label={ "Remove the view " (view.name) } { (icon("close")) }
                        }
                    }
                    form data-order=(Order::new("save_view", json!({"path": path, "query": query}))) {
                        @let name = titled("Save this view as", input("name", "text", ""));
                        (Controls::default().fields(&[name], &Json::Null, &Json::Null))
                        button { "Save the view" }
                    }
                }
            }
        })
    }

    /// An export knows only `list_records`' arguments, so there is none while a page's own parameters narrow it.
    fn exports(&self, shown: &[&str]) -> Markup {
        let own = self.view.page().and_then(|page| page.lists.first());
        let filters = own.and_then(|list| list.filter_text.clone()).into_iter().chain([self.given("filter")]);
        let filters: Vec<String> =
            filters.filter(|filter| !filter.is_empty()).map(|filter| format!("({filter})")).collect();
        let usual =
            own.map_or(&self.object.sort, |list| &list.sort).iter().map(|key| key.name(self.app)).collect::<Json>();
        let href = |format: &str| {
            let query = json!({
                "format": format, "filter": filters.join(" and "), "search": self.given("search"), "fields": shown,
                "sort": self.view.parameters.get("sort").unwrap_or(&usual),
            });
            address::with(&format!("/console/exports/{}/{}", self.app.name, self.object.name), &query)
        };
        html! {
            @if self.view.parameters.keys().all(|name| QUERY.contains(&name.as_str())) {
                (menu("Export", html! { a href=(href("csv")) download { "CSV" } a href=(href("xlsx")) download { "Excel" } }))
            }
        }
    }

    fn records(&self, table: &Table) -> Markup {
        let plural = self.object.plural.to_lowercase();
        if table.rows.is_empty() {
            return match self.view.parameters.is_empty() {
                true => empty("table", &format!("No {plural} yet"), html! { "They will be listed here." }),
                false => empty("search", &format!("No {plural} match"), html! { a href=(self.here()) { "Show all" } }),
            };
        }
        let sort = self.given("sort");
        let sorting = |name: &str| match sort.split(',').next().unwrap_or_default() {
            key if key == name => (self.changed("sort", format!("-{name}")), Some("ascending")),
            key => (self.changed("sort", name), (key.strip_prefix('-') == Some(name)).then_some("descending")),
        };
        let offers: Vec<(&Offer, &str)> = self.offers().filter_map(|(offer, id)| Some((offer, id?))).collect();
        let actions = |id: &str| {
            html! {
                @for (offer, name) in &offers {
                    @let form = address::with(&address::form(&self.view.screen.path, &offer.name), &json!({*name: id}));
                    a.button.small href=(form) aria-label={ (offer.label) ": " (id) } { (offer.label) }
                }
            }
        };
        let bulk = self.bulk_actions();
        let grid = Grid {
            sorting: Some(&sorting),
            is_selectable: !bulk.0.is_empty(),
            actions: (!offers.is_empty()).then_some(&actions),
            ..Grid::of(Some(self.app), Some(self.object))
        };
        html! {
            div.sheet data-selection {
                div.bulk hidden { strong role="status" {} (bulk) }
                (grid.table(&self.object.plural, table))
                (self.paging(table))
            }
        }
    }

    fn bulk_actions(&self) -> Markup {
        let (app, object, rights) = (self.app, self.object, self.rights);
        let form = |name: &str| address::form(&links::list(app, object), name);
        let actions = object
            .actions
            .iter()
            .filter(|action| !action.read_only && rights.permit_action(Some(object), action).is_ok());
        html! {
            @for action in actions.take(8) {
                @if action.parameters.is_empty() {
                    button.small data-order=(Order::for_each(&app.name, &object.name, &action.name)) { (action.title) }
                } @else {
                    button.small data-bulk-form=(form(&action.name)) { (action.title) }
                }
            }
            @if rights.permit(Event::Update, object).is_ok() { button.small data-bulk-form=(form("update")) { "Edit" } }
            @if rights.permit(Event::Delete, object).is_ok() {
                button.small data-order=(Order::for_each(&app.name, &object.name, "delete")) { "Delete" }
            }
        }
    }

    /// `1–20 of 60`. Counting a long list takes longer than showing it, so its total follows.
    fn range(&self, table: &Table) -> Markup {
        let (last, mut counting) = (table.offset + table.rows.len() as u64, Json::Object(self.state()));
        (counting["count"], counting["limit"], counting["_embed"]) = (true.into(), 1.into(), "total".into());
        html! {
            span.quiet {
                (number(&(table.offset + 1))) "–" (number(&last))
                @match table.total.or(table.next.is_none().then_some(last)) {
                    Some(total) => { " of " (number(&total)) },
                    None => span data-load=(address::with(&self.here(), &counting)) {},
                }
            }
        }
    }

    fn paging(&self, table: &Table) -> Markup {
        let before = serde_json::from_str(&self.view.seat.visit.field("_before")).unwrap_or_default();
        let (before, cursor) = (items(&before), self.view.parameters.get("cursor"));
        let at = |cursor: Option<&Json>, before: &[Json]| {
            let kept = Some(&before[before.len().saturating_sub(MOST_STEPS_BACK)..]).filter(|kept| !kept.is_empty());
            address::with(&self.changed("cursor", json!(cursor)), &json!({"_before": kept}))
        };
        let previous = before.split_last().map_or_else(|| at(None, &[]), |(last, rest)| at(Some(last), rest));
        let is_second = table.offset <= table.rows.len().max(PAGE_SIZES[0]) as u64;
        let walked: Vec<Json> = before.iter().chain(cursor).cloned().collect();
        html! {
            nav.paging aria-label="Pages" {
                (self.range(table))
                details.menu.end.above {
                    summary.button.plain.small { "Rows" (icon("down")) }
                    div { @for size in PAGE_SIZES { a href=(self.changed("limit", size)) { (size) " on a page" } } }
                }
                @if cursor.is_some() { a.button.small href=(previous) { @if before.is_empty() && !is_second { "First" } @else { "Previous" } } }
                @if let Some(next) = &table.next { a.button.small href=(at(Some(&json!(next)), &walked)) { "Next" } }
            }
        }
    }

    /// As a part of another record's page.
    fn embedded(&self, table: &Table) -> Markup {
        html! {
            @if table.rows.is_empty() {
                p.none { "None." }
            } @else {
                (Grid::of(Some(self.app), Some(self.object)).table(&self.object.plural, table))
                div.paging { (self.range(table)) a.button.small href=(self.changed("limit", Json::Null)) { "Open the list" } }
            }
        }
    }
}
