//! The inbox, an app's jobs, and one job with its runs.

use docent_model::names::Notes;
use docent_model::text::counted;
use docent_model::{Call, Error, Result};
use docent_source::Jobs;
use serde_json::json;

use super::place::Place;
use super::{Depth, links, overviews};
use crate::access::Access;
use crate::answer::Screen;
use crate::automation::{OwnJobs, notices};
use crate::context::Context;
use crate::tools::{jobs, notifications};

pub const TOPIC: &str = "automation";
const MOST_SHOWN: usize = 20;
const MOST_LINKED: usize = 5;

pub fn inbox(context: &Context, access: &Access, place: &Place, depth: Depth) -> Result<Screen> {
    let (app, query) = (access.app(), notices::inbox(access));
    let count = context.engine.store.read(|books| books.count_notifications(&query))?;
    let facts = format!("You have {}. Claim one before you work on it.", counted(count, "unfinished notification"));
    let mut screen = Screen::new(place.path(), "Inbox", "", &facts);
    if depth != Depth::Outline {
        let (mut table, notices) = notifications::page(context, query, MOST_SHOWN)?;
        if let Some(cursor) = &table.next {
            screen.link("Older ones", Call::new("list_notifications", json!({"app": app.name, "cursor": cursor})));
        }
        table.total = Some(count);
        table.remove_empty_columns();
        screen.add_list("notifications", "Notifications", table);
        for notice in notices.iter().take(MOST_LINKED) {
            let Some((object, id)) = &notice.content.about else { continue };
            let object =
                app.objects.iter().find(|own| own.name == *object && access.rights.permit_reading(own).is_ok());
            if let Some(object) = object
                && access.read(|desk| desk.get(object, id))?.is_some()
            {
                screen.link(format!("What {} is about", notice.name()), links::open(links::record(app, object, id)));
            }
        }
    }
    Ok(overviews::of_tools(app, place, screen, TOPIC))
}

fn own<'a>(context: &Context<'a>, access: &'a Access) -> Result<OwnJobs<'a>> {
    access.rights.permit_reviewing().map_err(|error| error.then(links::open(links::app(access.app()))))?;
    OwnJobs::of(context.engine, access).ok_or_else(|| Error::internal("an attached app has a screen of its own jobs"))
}

pub fn jobs(context: &Context, access: &Access, place: &Place, depth: Depth, skip: usize) -> Result<Screen> {
    let (app, own) = (&access.installed.app, own(context, access)?);
    let facts = format!("What {} does unasked: {} jobs, workflows and watchers in all.", app.title, app.routines.len());
    let mut screen = Screen::new(place.path(), "Jobs", "", &facts);
    if depth != Depth::Outline {
        let mut table = jobs::table(own.list()?.get(skip..).unwrap_or_default());
        table.cut_to(MOST_SHOWN);
        (table.offset, table.total) = (skip.min(app.routines.len()) as u64, Some(app.routines.len() as u64));
        screen.add_list("jobs", "Jobs", table);
    }
    let each = app.routines.iter().map(|routine| (routine.title.clone(), links::job(app, &routine.name)));
    overviews::add_links(&mut screen, each.collect(), Some(skip));
    Ok(overviews::of_tools(app, place, screen, TOPIC))
}

pub fn job(context: &Context, access: &Access, place: &Place, name: &str, depth: Depth) -> Result<Screen> {
    let (app, own) = (access.app(), own(context, access)?);
    let routine = own.routine(name, &mut Notes::default())?;
    let facts = format!("This {} is {}.", routine.kind.name(), if routine.is_enabled { "enabled" } else { "disabled" });
    let mut screen = Screen::new(place.path(), &routine.title, &routine.description, &facts);
    if depth != Depth::Outline {
        screen.record.insert(jobs::record(own.get(name)?)).remove_empty_columns();
        let mut runs = jobs::table(&own.logs(name)?);
        runs.remove_columns(&["failed"]);
        runs.cut_to(MOST_SHOWN);
        runs.remove_empty_columns();
        screen.add_list("runs", "Runs", runs);
    }
    screen.link("All jobs", links::open(links::jobs(app)));
    Ok(overviews::of_tools(app, place, screen, TOPIC))
}
