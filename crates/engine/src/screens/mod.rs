//! Screens: drawn from an app's definition and its data, never by a model.

mod automation;
mod finding;
mod fitting;
mod forms;
mod intent;
pub mod links;
mod lists;
mod mentions;
mod numbers;
mod offers;
mod overviews;
mod place;
mod prefill;
mod ranking;
mod record;
mod request;
mod scope;
mod site;
mod suggestions;
mod tasks;

use docent_model::names;
use docent_model::{Code, Error, JsonMap, Result, expected, read_text};
pub use intent::{objects_meant, search};
use place::{Place, Spot};
pub use ranking::IntentIndex;
pub use record::next_steps;
use site::Trail;
pub use site::weight;

use crate::answer::{Answer, Screen};
use crate::catalog::Step;
use crate::context::Context;

/// How much of a screen is wanted.
#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    /// Its narrative alone.
    Outline,
    Data,
    /// Its data and all its forms.
    Details,
    /// Its data for a person: cut to no budget, and with no wait for a long list's total.
    Uncut,
}

/// The name of the action that narrows a list. It is the same as giving parameters with no action.
const FIND: &str = "find";
const FINDING: [&str; 6] = [FIND, "search", "list", "view", "show", "open"];

fn answer(screen: Screen) -> Step {
    Step::Answer(Answer::Screen(Box::new(screen)))
}

pub fn show(context: &mut Context, path: &str, parameters: JsonMap, depth: Depth) -> Result<Step> {
    if let Some(trail) = Trail::of(context.caller, path) {
        return trail.show(context, parameters, depth);
    }
    let (place, form) = Place::resolve(context.caller, path, &mut context.notes)?;
    let form = form.or_else(|| {
        place
            .page()
            .filter(|page| page.is_form)
            .and_then(|_| place.tasks().into_iter().next())
            .filter(|task| task.is_permitted)
    });
    let mut screen = match form {
        Some(task) => forms::screen(context, &place, &task, parameters)?,
        None => draw(context, &place, parameters, depth)?,
    };
    screen.setting.object = place.object().map(|object| object.id);
    match place {
        Place::In(_, Spot::Page(page)) => screen.setting.page = Some(page),
        Place::In(_, Spot::Record(_, id)) => screen.setting.record = Some(id),
        _ => {}
    }
    Ok(answer(screen))
}

fn draw(context: &mut Context, place: &Place, parameters: JsonMap, depth: Depth) -> Result<Screen> {
    let takes_none = || match parameters.keys().next() {
        Some(name) => Err(Error::invalid("This screen takes parameters only with an action.").at(name)),
        None => Ok(()),
    };
    let skip = || match parameters.get("skip").filter(|_| parameters.len() == 1) {
        Some(skip) => read_text(skip)?.parse().map_err(|_| expected("a whole number from 0 up", skip).at("skip")),
        None => takes_none().map(|()| 0),
    };
    let screen = match place {
        Place::Root(_) => skip().map(|skip| overviews::root(context, place, depth, skip)),
        Place::In(access, spot) => match spot {
            Spot::App => skip().and_then(|skip| {
                let mut screen = access.read(|desk| overviews::app(desk, place, depth, skip))?;
                suggestions::add(context, access, depth, &mut screen).map(|()| screen)
            }),
            Spot::Inbox => takes_none().and_then(|()| automation::inbox(context, access, place, depth)),
            Spot::Jobs => skip().and_then(|skip| automation::jobs(context, access, place, depth, skip)),
            Spot::Job(name) => takes_none().and_then(|()| automation::job(context, access, place, name, depth)),
            Spot::Design => takes_none().and_then(|()| overviews::design(access, place)),
            Spot::Access => takes_none().and_then(|()| overviews::access(access, place)),
            Spot::Module(module) => skip().map(|skip| overviews::module(place, access.app(), *module, skip)),
            Spot::Record(object, id) => takes_none().and_then(|()| {
                let object = &access.app().objects[*object];
                let mut screen = access.read(|desk| record::screen(desk, object, id, depth))?;
                if depth != Depth::Outline {
                    record::add_history(context, access, (object, id), &mut screen)?;
                }
                Ok(screen)
            }),
            Spot::List(_) | Spot::Page(_) => access
                .read(|desk| lists::screen(desk, place, &parameters, depth, &mut context.notes))
                .or_else(|error| lists::without_records(place, error)),
        },
    };
    let fitted = |mut screen: Screen| {
        if depth != Depth::Uncut && place.access().is_some_and(|access| access.installed.attachment.is_some()) {
            fitting::fit(&mut screen, place, false);
        }
        screen
    };
    screen
        .map(fitted)
        .map_err(|error| if error.next.is_empty() { error.then(links::open(place.path())) } else { error })
}

/// Previews one of a screen's actions.
pub fn act(context: &mut Context, path: &str, action: &str, parameters: JsonMap) -> Result<Step> {
    if let Some(trail) = Trail::of(context.caller, path) {
        return trail.act(context, action, parameters);
    }
    let (place, _) = Place::resolve(context.caller, path, &mut context.notes)?;
    let task = match place.task(action, &mut context.notes) {
        Ok(task) => task,
        Err(_) if names::find(action, FINDING.into_iter())?.is_some() => {
            context.notes.read_as(action, FIND);
            return draw(context, &place, parameters, Depth::Data).map(answer);
        }
        Err(error) => return Err(error.or_not_found().at("action").then(links::open(place.path()))),
    };
    let unfilled = forms::placeholders(&parameters);
    if !unfilled.is_empty() {
        context
            .notes
            .add(format!("Nothing was previewed. Put a value in place of {}.", docent_model::text::list(unfilled)));
        return forms::screen(context, &place, &task, parameters).map(answer);
    }
    let to_form = |error: Error| error.then(links::open(links::form(&place.path(), &task.name)));
    let (tool, arguments) =
        task.call(&place, parameters, &mut context.notes, &mut context.problems).map_err(to_form)?;
    if let Some(id) = arguments.get("id").filter(|_| task.works_on_record()) {
        place.check_is_in_window(id)?;
    }
    let is_lost = |error: &Error| error.next.is_empty() && error.code == Code::Invalid;
    tool.run_with(context, arguments).map_err(|error| if is_lost(&error) { to_form(error) } else { error })
}
