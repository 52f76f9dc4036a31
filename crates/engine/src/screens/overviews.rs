//! The screens that lead to others: the root, an app, a module.

use docent_model::names::Named;
use docent_model::text::{counted, list_up_to};
use docent_model::{App, Call, JsonMap, Result};
use serde_json::json;

use super::place::{Place, Spot};
use super::{Depth, fitting, forms, links};
use crate::access::{Access, Power};
use crate::answer::{Input, Offer, Screen};
use crate::context::Context;
use crate::read::Desk;

/// Past these many bytes of links, the remaining screens are given by name alone, and past those on a further page.
const MOST_LINK_BYTES: usize = 1600;
const MOST_NAME_BYTES: usize = 800;

pub fn root(context: &Context, place: &Place, depth: Depth, skip: usize) -> Screen {
    let apps: Vec<_> = context.caller.apps().collect();
    let facts = match apps.len() {
        0 if context.caller.can_create_apps() => "There is no app yet. Create one.".to_owned(),
        0 => "No app is open to you. The owner can install one, or give you a role in one.".to_owned(),
        count => format!("You can use {}. Open one, or search for what you want to do.", counted(count as u64, "app")),
    };
    let mut screen = Screen::new("/".to_owned(), "Docent", "", &facts);
    screen.ui_narrative.actions.extend(apps.first().and_then(|access| search_offer(access, None)));
    for task in place.tasks().into_iter().filter(|task| task.is_permitted) {
        screen.ui_narrative.actions.push(task.offer(place, None));
        screen.forms.extend((depth == Depth::Details).then(|| forms::form(place, &task, JsonMap::new())));
    }
    add_links(
        &mut screen,
        apps.iter().map(|access| (access.app().title.clone(), links::app(access.app()))).collect(),
        Some(skip),
    );
    screen
}

fn search_offer(access: &Access, path: Option<String>) -> Option<Offer> {
    let app = access.app();
    let listed = app.objects.first().map(|object| format!("find {}", object.plural));
    let signposted =
        || super::site::signposts(access).into_iter().find(|post| post.action.is_some()).map(|post| post.title);
    let query = app
        .pages
        .first()
        .filter(|_| !access.is_erp())
        .map(|page| page.title.clone())
        .or(listed)
        .or_else(signposted)?
        .to_lowercase();
    Some(Offer {
        name: "search".to_owned(),
        label: "Search for what you want to do".to_owned(),
        parameters: vec![Input {
            name: "query".to_owned(),
            kind: "text".to_owned(),
            required: true,
            ..Input::default()
        }],
        call: Call::new("browse_screens", json!({"path": path, "query": query})),
    })
}

pub fn app(desk: &Desk, place: &Place, depth: Depth, skip: usize) -> Result<Screen> {
    let (app, rights) = (desk.app(), &desk.access.rights);
    let facts = format!("Your role is {}.", rights.role());
    let mut screen = Screen::new(links::app(app), &app.title, &app.description, &facts);
    screen.ui_narrative.actions.extend(search_offer(&desk.access, Some(links::app(app))));
    super::record::add_tasks(desk, place, None, depth, &mut screen)?;
    match desk.access.installed.source.site() {
        Some(_) => super::site::add_entrances(&desk.access, &mut screen, skip),
        None => add_links(&mut screen, contents(app, None), Some(skip)),
    }
    if rights.power() == Power::Build {
        screen.link("Change the app itself", links::open(links::design(app)));
    }
    if rights.is_admin() {
        screen.link("Who may do what", links::open(links::access(app)));
    }
    Ok(screen)
}

pub fn design(access: &Access, place: &Place) -> Result<Screen> {
    let app = access.app();
    access.rights.permit_building().map_err(|error| error.then(links::open(links::app(app))))?;
    let facts = format!(
        "{} has {} and {}. Each change is previewed with what it does to the data.",
        app.title,
        counted(app.objects.len() as u64, "object"),
        counted(app.pages.len() as u64, "page")
    );
    let mut screen = Screen::new(place.path(), "Design", "", &facts);
    if access.installed.attachment.is_none() {
        screen.link("Jobs, workflows, watchers and suggestions", links::open(links::jobs(app)));
    }
    Ok(of_tools(app, place, screen, "apps"))
}

pub fn access(access: &Access, place: &Place) -> Result<Screen> {
    let app = access.app();
    access.rights.permit_reviewing().map_err(|error| error.then(links::open(links::app(app))))?;
    let roles = list_up_to(app.roles.iter().map(Named::name), 20);
    let facts = format!(
        "{} has the roles {roles}. A user has one of them, and a role has a permission for each object.",
        app.title
    );
    Ok(of_tools(app, place, Screen::new(place.path(), "Access", "", &facts), "access"))
}

/// A screen whose actions are tools, which that topic of the manual explains.
pub fn of_tools(app: &App, place: &Place, mut screen: Screen, topic: &str) -> Screen {
    // Their forms list the optional keys, which are many.
    for mut offer in place.tasks().iter().filter(|task| task.is_permitted).map(|task| task.offer(place, None)) {
        offer.parameters.retain(|input| input.required);
        screen.ui_narrative.actions.push(offer);
    }
    screen.link("The format, with examples", Call::new("read_docs", json!({"topic": topic})));
    screen.link(&app.title, links::open(links::app(app)));
    screen
}

pub fn module(place: &Place, app: &App, index: usize, skip: usize) -> Screen {
    let (module, mut contents) = (&app.modules[index], contents(app, Some(index)));
    let (forms, barred): (Vec<_>, Vec<_>) = place.tasks().into_iter().partition(|task| task.is_permitted);
    contents.extend(forms.into_iter().map(|task| (task.label, links::form(&place.path(), &task.name))));
    let facts = format!("This part of {} has {}.", app.title, counted(contents.len() as u64, "screen"));
    let mut screen = Screen::new(place.path(), &module.title, &module.description, &facts);
    if !barred.is_empty() && place.access().is_some_and(Access::is_erp) {
        screen.note(format!(
            "You cannot run these of its actions: {}.",
            list_up_to(barred.iter().map(|task| &task.label), 20)
        ));
    }
    add_links(&mut screen, contents, Some(skip));
    let (label, call) = Spot::way_up(app, module.parent, &screen.path);
    screen.link(label, call);
    screen
}

/// The modules, lists and pages in a module or, with none, outside every module.
pub fn contents(app: &App, module: Option<usize>) -> Vec<(String, String)> {
    let objects = |module: Option<usize>| app.objects.iter().filter(move |object| object.module == module);
    let modules = app.modules.iter().enumerate().filter(|(_, inner)| inner.parent == module).map(|(index, inner)| {
        let label = match objects(Some(index)).map(|object| object.plural.to_lowercase()).collect::<Vec<_>>() {
            inside if inside.is_empty() => inner.title.clone(),
            inside => format!("{} ({})", inner.title, list_up_to(inside, 4)),
        };
        (label, links::module(app, Some(index)))
    });
    let lists = objects(module).map(|object| (object.plural.clone(), links::list(app, object)));
    let pages =
        app.pages.iter().filter(|page| page.module == module).map(|page| (page.title.clone(), links::page(app, page)));
    modules.chain(lists).chain(pages).collect()
}

/// `skip` is for a screen that takes that parameter.
pub fn add_links(screen: &mut Screen, links: Vec<(String, String)>, skip: Option<usize>) {
    let (mut rest, mut bytes) = (links.into_iter().enumerate().skip(skip.unwrap_or_default()).peekable(), 0);
    while let Some((_, (label, path))) = rest.next_if(|_| bytes < MOST_LINK_BYTES) {
        bytes += label.len() + path.len();
        screen.link(label, links::open(path));
    }
    let Some(&(next, _)) = rest.peek() else { return };
    let names: Vec<String> =
        rest.map(|(_, (_, path))| path.rsplit('/').next().unwrap_or_default().to_owned()).collect();
    let names = fitting::list_within(&names, MOST_NAME_BYTES);
    screen.note_for_models(format!(
        "Also at {}/NAME: {names}. A query finds any of them.",
        screen.path.trim_end_matches('/')
    ));
    if skip.is_some() {
        screen
            .link("Next page", Call::new("render_screen", json!({"path": screen.path, "parameters": {"skip": next}})));
    }
}

impl Spot {
    /// The link to the screen above a list or page.
    pub fn way_up(app: &App, module: Option<usize>, here: &str) -> (String, Call) {
        match module.map(|index| (&app.modules[index].title, links::module(app, module))) {
            Some((title, path)) if path != here => (title.clone(), links::open(path)),
            _ => (app.title.clone(), links::open(links::app(app))),
        }
    }
}
