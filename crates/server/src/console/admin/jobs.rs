//! What an app does unasked: its jobs, workflows and watchers or, in an ERP, that system's own jobs.

use docent_engine::access::Rights;
use docent_engine::answer::{Answer, Table};
use docent_engine::links;
use docent_model::{Call, Json, Result};
use maud::{Markup, html};
use serde_json::json;

use crate::console::order::Order;
use crate::console::parts::{badge, empty, icon, items, text};
use crate::console::views::grid::Grid;
use crate::console::views::{answer, menu};
use crate::console::{Page, Seat, address};

const KINDS: [&str; 4] = ["job", "workflow", "watcher", "suggestion"];

pub async fn page(seat: &Seat) -> Result<Page> {
    let rights = seat.rights(&seat.visit.field("app"))?;
    let page = of(seat, &rights, seat.visit.get("job")).await?;
    Ok(Page { rights: Some(rights), ..page })
}

/// All of the app's, or one of them.
pub async fn of(seat: &Seat, rights: &Rights, job: Option<&str>) -> Result<Page> {
    match job {
        Some(job) => one(seat, rights, job).await,
        None => all(seat, rights).await,
    }
}

/// An ERP's jobs have no screens of their own.
pub fn place(rights: &Rights, job: Option<&str>) -> String {
    let app = &rights.view().app;
    match job {
        _ if rights.source.is_erp => address::with("/console/jobs", &json!({"app": app.name, "job": job})),
        Some(job) => address::screen(&links::job(app, job)),
        None => address::screen(&links::jobs(app)),
    }
}

async fn table(seat: &Seat, tool: &str, arguments: Json) -> Result<(Json, Table)> {
    let answer = seat.call(tool, arguments).await?;
    let records = json!(answer)["records"].take();
    Ok((records, if let Answer::List(list) = answer { list.into_table() } else { Table::default() }))
}

async fn all(seat: &Seat, rights: &Rights) -> Result<Page> {
    let app = &rights.view().app;
    let (jobs, table) = table(seat, "list_jobs", json!({"app": app.name, "cursor": seat.visit.get("skip")})).await?;
    let content = html! {
        @if table.rows.is_empty() {
            (empty("bolt", "Nothing runs by itself", html! { "A job runs on a schedule, a workflow follows a record, and a watcher asks a model." }))
        }
        div.sheet hidden[table.rows.is_empty()] {
            ul.items {
                @for job in items(&jobs) {
                    li {
                        a.opener href=(place(rights, job["id"].as_str())) { (text(&job["name"])) }
                        span {
                            (state(job)) " "
                            @for key in ["kind", "lastStatus"] { @if let Some(word) = job[key].as_str() { (badge(word)) " " } }
                            span.quiet { (text(&job["trigger"])) }
                        }
                        div.buttons { (switches(rights, job)) }
                    }
                }
            }
        }
        @if let Some(next) = &table.next { a.button href=(address::with(&place(rights, None), &json!({"skip": next}))) { "More" } }
    };
    let new =
        |kind: &str| html! { a href=(address::form(&links::jobs(app), &format!("upsert_{kind}"))) { "A " (kind) } };
    let buttons = html! {
        @if rights.source.is_erp {
            button data-order=(Order::new("reload_jobs", json!({"app": app.name})).staying()) { "Reload" }
        } @else {
            (menu("New", html! { @for kind in KINDS { (new(kind)) } }))
        }
    };
    Ok(Page { buttons, ..Page::new("Jobs", "What runs on a schedule, or when a record changes.", content) })
}

async fn one(seat: &Seat, rights: &Rights, name: &str) -> Result<Page> {
    let (app, asked) = (&rights.view().app, json!({"app": rights.view().app.name, "job": name}));
    let mut about = seat.call("get_job", asked.clone()).await?;
    let job = json!(about)["record"].take();
    if let Answer::Record(record, _) = &mut about {
        record.remove_empty_columns();
    }
    let (runs, mut table) = table(seat, "get_job_logs", asked.clone()).await?;
    table.remove_columns(&["failed"]);
    table.remove_empty_columns();
    let with_run = |tool, run: &Json| Call::new(tool, json!({"app": app.name, "job": name, "run": run["id"]}));
    let own_runs = items(&runs).iter().filter(|_| !rights.source.is_erp);
    let openers: Vec<_> = own_runs.clone().map(|run| Some(with_run("get_job_logs", run))).collect();
    let unfinished = own_runs.filter(|run| matches!(run["status"].as_str(), Some("queued" | "running" | "waiting")));
    let content = html! {
        section.card { (answer::draw(seat, &about, &Default::default())) }
        section.sheet {
            h2 { "Runs" }
            @if table.rows.is_empty() { p.none { "None." } } @else { (Grid { openers: &openers, ..Grid::default() }.table("Runs", &table)) }
        }
        div.buttons {
            @for run in unfinished {
                button data-order=(Order::new("stop_job", with_run("", run).arguments.into()).staying()) { "Stop " (text(&run["id"])) }
            }
        }
        @if table.next.is_some() { a.button href=(address::with("/console/answers/get_job_logs", &asked)) { "All runs" } }
    };
    let buttons = html! {
        (switches(rights, &job))
        @if let Some(kind) = job["kind"].as_str().filter(|_| !rights.source.is_erp) {
            @let form = address::form(&links::jobs(app), &format!("upsert_{kind}"));
            a.button.small href=(address::with(&form, &json!({"name": job["id"]}))) { "Edit" }
            @let delete = Order::new(&format!("delete_{kind}"), json!({"app": app.name, "name": job["id"]}));
            button.small data-order=(delete.then(&place(rights, None))) { (icon("trash")) "Delete" }
        }
    };

    Ok(Page { buttons, mark: state(&job), ..Page::new(&text(&job["name"]), "", content) })
}

fn state(job: &Json) -> Markup {
    badge(if job["enabled"] == true { "enabled" } else { "disabled" })
}

fn switches(rights: &Rights, job: &Json) -> Markup {
    let (app, name, is_on) = (&rights.view().app, text(&job["name"]), job["enabled"] == true);
    let order = |tool, enabled: Option<bool>| {
        Order::new(tool, json!({"app": app.name, "job": job["id"], "enabled": enabled})).staying()
    };
    let verb = if is_on { "Disable" } else { "Enable" };
    html! {
        // These work on one record, which the form asks for.
        @if matches!(job["kind"].as_str(), Some("workflow" | "watcher")) {
            a.button.small href=(address::form(&links::job(app, &text(&job["id"])), "run_job")) aria-label={ "Run " (name) } { "Run" }
        } @else {
            button.small data-order=(order("run_job", None)) aria-label={ "Run " (name) } { "Run" }
        }
        button.small data-order=(order("set_job_enabled", Some(!is_on))) aria-label={ (verb) " " (name) } { (verb) }
    }
}
