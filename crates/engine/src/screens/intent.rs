//! Search by intent: the few screens and actions that fit a request, on the records that it names.

use docent_model::app::ID;
use docent_model::names::Notes;
use docent_model::text::{list_up_to, quote, words};
use docent_model::{Call, Code, Error, JsonMap, Object, ObjectId, Result, Row};
use indexmap::IndexSet;
use serde_json::json;

use super::mentions::Mention;
use super::numbers::only;
use super::place::{Place, Spot};
use super::prefill::{self, Related};
use super::ranking::{IntentIndex, Target};
use super::request::Intent;
use super::tasks::Task;
use super::{finding, fitting, forms, links, lists, record, site};
use crate::Engine;
use crate::access::Access;
use crate::answer::{Link, Offer, Screen};
use crate::catalog::Step;
use crate::context::Context;
use crate::read::Desk;

const MOST_BYTES: usize = 1000;
const MOST_HITS: usize = 3;
const MOST_NAMED: usize = 5;
/// A hit is shown only if it scores this share of the best one.
const CLOSE_ENOUGH: f32 = 0.8;
const MOST_OBJECTS_SEARCHED: usize = 60;
/// In an ERP each costs a request.
const MOST_OBJECTS_ASKED: usize = 4;
const MOST_APPS_LINKED: usize = 20;

/// One screen's or action's share of the result.
#[derive(Default)]
struct Hit {
    guidance: Screen,
    /// Whether it found a record that the request names.
    is_grounded: bool,
    /// Whether its call has a number that the request gives.
    has_value: bool,
}

impl Access {
    pub(crate) fn intents(&self) -> &IntentIndex {
        self.rights.lens.intents.get_or_init(|| IntentIndex::build(self.app(), site::signposts(self)))
    }
}

fn rank<'a>(
    engine: &Engine,
    access: &'a Access,
    intent: &'a Intent,
    query: &str,
) -> impl Iterator<Item = (f32, &'a Target)> + use<'a> {
    access.intents().rank(intent, engine.likeness(&access.intents().gists, query))
}

/// The objects that a request is about, the likeliest first.
pub fn objects_meant(engine: &Engine, access: &Access, query: &str) -> IndexSet<ObjectId> {
    let intent = Intent::read(query);
    let mut ranked: Vec<(f32, &Target)> = rank(engine, access, &intent, query).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let object = |(_, target): (f32, &Target)| Some(Place::In(access.clone(), target.spot.clone()).object()?.id);
    ranked.into_iter().filter_map(object).collect()
}

/// In a large app the best hit is often not the one that is meant, so the next few windows and processes are named too.
fn add_runners_up(ranked: &[(f32, &Access, &Target)], screen: &mut Screen) -> Result<()> {
    let mut seen = IndexSet::new();
    for (_, access, target) in ranked.iter().filter(|(_, access, _)| access.is_erp()) {
        let place = Place::In((*access).clone(), target.spot.clone());
        let (label, path) = match (place.page(), &target.action, &target.spot) {
            (Some(page), ..) => (page.title.clone(), place.path()),
            (None, Some(action), Spot::App) => match place.task(action, &mut Notes::default())? {
                task if task.is_permitted => (task.label, links::form(&place.path(), action)),
                _ => continue,
            },
            _ => continue,
        };
        let is_there =
            |offer: &Offer| offer.label == label || offer.call.arguments.get("path").is_some_and(|own| *own == *path);
        if seen.insert(path.clone()) && !screen.ui_narrative.actions.iter().any(is_there) {
            screen.link(label, links::open(path));
        }
        if seen.len() == MOST_NAMED {
            break;
        }
    }
    Ok(())
}

pub fn search(context: &mut Context, path: &str, query: &str) -> Result<Step> {
    if query.len() > MOST_BYTES {
        return Err(Error::new(Code::TooLarge, format!("A query can be at most {MOST_BYTES} bytes long.")).at("query"));
    }
    let base = match site::Trail::of(context.caller, path) {
        Some(trail) => trail.into(),
        None => Place::resolve(context.caller, path, &mut context.notes)?.0,
    };
    let apps: Vec<Access> =
        base.access().map_or_else(|| context.caller.apps().collect(), |access| vec![access.clone()]);
    let intent = Intent::read(query);
    let mut ranked: Vec<(f32, &Access, &Target)> = Vec::new();
    for access in &apps {
        ranked.extend(rank(context.engine, access, &intent, query).map(|(score, target)| (score, access, target)));
    }
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let best = ranked.first().map_or(0.0, |(score, ..)| *score);
    let close = ranked.iter().take_while(|(score, ..)| *score >= best * CLOSE_ENOUGH).take(MOST_HITS);
    let mut hits: Vec<Hit> =
        close.map(|(_, access, target)| Hit::of(access, |desk| hit(desk, target, &intent))).collect::<Result<_>>()?;
    hits.splice(0..0, wanted_record(&apps, &intent)?);
    let mut records = Vec::new();
    if !hits.iter().any(|hit| hit.is_grounded) {
        let rest = intent.rest(ranked.first().map(|(.., target)| *target));
        for access in &apps {
            records.push(Hit::of(access, |desk| records_named(desk, &rest))?);
        }
    } else {
        hits.sort_by_key(|hit| !hit.is_grounded);
    }

    let totalled = ranked.iter().find_map(|(_, access, target)| match target.spot {
        Spot::List(object) => Some((access.app(), &access.app().objects[object])),
        _ => None,
    });
    if let Some((app, object)) = totalled.filter(|_| intent.asks_for_figures()) {
        let mut hit = Hit::default();
        hit.guidance.ui_narrative.actions.push(lists::totals_offer(app, object, &words(query)));
        hits.insert(hits.iter().take_while(|hit| hit.is_grounded).count(), hit);
    }

    if let Some((app, object)) =
        totalled.or_else(|| apps.first().and_then(|access| Some((access.app(), access.app().objects.first()?))))
    {
        let mut hit = Hit::default();
        if intent.asks_for_profile() {
            let call = Call::new("profile_object_data", json!({"app": app.name, "object": object.name}));
            hit.guidance.link(format!("What is odd in {}, or any other object", object.plural.to_lowercase()), call);
        }
        if intent.asks_for_export() {
            let route = format!("/api/v1/exports/{}/{}?format=xlsx", app.name, object.name);
            hit.guidance.note(format!("Export over HTTP, with a list's filter, sort and fields: GET {route}"));
        }
        hits.insert(0, hit);
    }

    if let Some((tool, spot)) = intent.own_tool() {
        let app = ranked.first().map(|(_, access, _)| *access).or(apps.first());
        // Only an app of Docent's own has jobs that can be built.
        let app = app.filter(|access| !matches!(spot, Some(Spot::Jobs)) || access.installed.attachment.is_none());
        let is_placed = app.is_some() || spot.is_none();
        let place = app.zip(spot).map(|(access, spot)| Place::In(access.clone(), spot));
        let place = place.unwrap_or(Place::Root(context.caller.can_create_apps()));
        let is_open = |task: &Task| {
            is_placed && task.is_permitted && (tool != "list_jobs" || app.is_some_and(|own| own.rights.is_admin()))
        };
        if let Some(task) = place.task(&tool, &mut Notes::default()).ok().filter(is_open) {
            let mut hit = Hit::default();
            hit.guidance.ui_narrative.actions.push(task.offer(&place, None));
            hit.guidance.ui_narrative.actions[0].parameters.retain(|input| input.required);
            // The app may have an object called "property" or "table" itself.
            let is_own_word = ranked.first().is_some_and(|(.., target)| intent.rest(Some(target)).is_empty());
            let has_named_value = hits.iter().any(|hit| hit.has_value);
            hits.insert(if is_own_word || has_named_value { hits.len() } else { 0 }, hit);
        }
    }

    let mut screen = Screen::new(base.path(), "Search", "", "Best match first. Put your own values into its call.");
    hits.into_iter().for_each(|hit| screen.absorb(hit.guidance));
    add_runners_up(&ranked, &mut screen)?;
    records.into_iter().for_each(|hit| screen.absorb(hit.guidance));
    fitting::fit(&mut screen, &base, false);
    let narrative = &mut screen.ui_narrative;
    if narrative.actions.is_empty() && narrative.navigation.is_empty() {
        narrative.state = format!("Nothing fits {}. Try other words, or look through the screens.", quote(query));
        let link =
            |access: &Access| Link { label: access.app().title.clone(), call: links::open(links::app(access.app())) };
        narrative.navigation.extend(apps.iter().take(MOST_APPS_LINKED).map(link));
    }
    Ok(super::answer(screen))
}

/// For "they want five of the red widget": a new record with that line, if just one object can have it.
fn wanted_record(apps: &[Access], intent: &Intent) -> Result<Option<Hit>> {
    let (rest, mut hits) = (intent.rest(None), Vec::new());
    for access in apps.iter().filter(|access| !access.is_erp()) {
        let is_wanted = |object: &&Object| object.lines().next().is_some() && intent.wants_some(object);
        for object in access.app().objects.iter().filter(is_wanted).take(MOST_OBJECTS_SEARCHED) {
            let place = Place::In(access.clone(), Spot::List(object.id));
            hits.push(Hit::of(access, |desk| action_hit(desk, &place, "create", &rest, intent))?);
        }
    }
    Ok(only(hits.into_iter().filter(|hit| hit.has_value)))
}

impl Hit {
    /// An attached app that is down or slow must not take the other apps' hits with it.
    fn of(access: &Access, find: impl FnMut(&Desk) -> Result<Hit>) -> Result<Self> {
        access.read(find).or_else(|error| match error.code {
            Code::Unavailable | Code::Timeout if access.installed.attachment.is_some() => {
                let mut hit = Self::default();
                hit.guidance.note(format!("{} was not searched. {}", access.app().name, error.message));
                Ok(hit)
            }
            _ => Err(error),
        })
    }

    /// Offers the task on that record, with the value that the request gives it.
    fn offer_on(
        &mut self,
        desk: &Desk,
        place: &Place,
        task: &Task,
        (object, row): (&Object, &Row),
        intent: &Intent,
    ) -> Result<()> {
        record::offer_or_explain(desk, place, task, Some(row), &mut self.guidance)?;
        if let Some(offer) = self.guidance.ui_narrative.actions.last_mut()
            && let Some(value) = prefill::value(task, intent, object, row)
        {
            let id = task.id_input.clone().map(|name| (name, row[ID].to_json()));
            offer.call = forms::form(place, task, id.into_iter().chain([value]).collect()).call;
            self.has_value = true;
        }
        Ok(())
    }
}

impl Screen {
    /// Takes over another screen's guidance, unless that is a second way to do the same thing.
    fn absorb(&mut self, other: Screen) {
        let (own, mut other) = (&mut self.ui_narrative, other.ui_narrative);
        if other.actions.iter().any(|new| own.actions.iter().any(|old| old.label == new.label)) {
            return;
        }
        own.actions.append(&mut other.actions);
        other.notes.retain(|note| !own.notes.contains(note));
        own.notes.append(&mut other.notes);
        other.navigation.into_iter().for_each(|link| self.link(link.label, link.call));
    }
}

fn hit(desk: &Desk, target: &Target, intent: &Intent) -> Result<Hit> {
    if let Some(signpost) = &target.signpost {
        let mut hit = Hit::default();
        site::point_to(&desk.access, signpost, &mut hit.guidance);
        return Ok(hit);
    }
    let place = Place::In(desk.access.clone(), target.spot.clone());
    let rest = intent.rest(Some(target));
    match (&target.action, place.object()) {
        (Some(action), _) => action_hit(desk, &place, action, &rest, intent),
        (None, Some(object)) => list_hit(desk, &place, object, &rest),
        (None, None) => {
            let mut hit = Hit::default();
            hit.guidance.link(place.page().map_or("", |page| &page.title), links::open(place.path()));
            Ok(hit)
        }
    }
}

fn list_hit(desk: &Desk, place: &Place, object: &Object, rest: &[&str]) -> Result<Hit> {
    let mut hit = Hit::default();
    let mention = Mention::find(desk, object, rest)?;
    if let Some(mention) = mention.as_ref().filter(|mention| mention.only.is_some()) {
        mention.link(desk, object, &place.path(), &mut hit.guidance);
        return Ok(Hit { is_grounded: true, ..hit });
    }
    let parameters = match &mention {
        Some(mention) => JsonMap::from_iter([("search".to_owned(), mention.search.as_str().into())]),
        None => Related::find(desk, object, rest)?.ids,
    };
    hit.is_grounded = !parameters.is_empty();
    let sample =
        if desk.access.is_erp() { None } else { desk.select(&lists::samples(desk, place, object)?)?.rows.pop() };
    let mut offer = finding::offer(desk, place, object, sample.as_ref())?;
    // Beside words that were not understood, an example could pass for the answer to them.
    if !rest.is_empty() || desk.access.is_erp() {
        let parameters = Some(parameters).filter(|parameters| !parameters.is_empty());
        offer.call = Call::new("render_screen", json!({"path": place.path(), "parameters": parameters}));
    }
    hit.guidance.ui_narrative.actions.push(offer);
    Ok(hit)
}

fn action_hit(desk: &Desk, place: &Place, action: &str, rest: &[&str], intent: &Intent) -> Result<Hit> {
    let mut hit = Hit::default();
    let task = place.task(action, &mut Notes::default())?;
    let object = place.object();
    if !task.is_permitted {
        record::add_ban(desk, place, &mut hit.guidance);
        hit.guidance.link(object.map_or(&desk.app().title, |object| &object.plural), links::open(place.path()));
        return Ok(hit);
    }
    let Some(object) = object.filter(|_| task.works_on_record()) else {
        let mut head = object.map(|object| Related::find(desk, object, rest)).transpose()?.unwrap_or_default();
        head.ids.retain(|name, _| task.inputs.iter().any(|input| input.name == *name));
        let line = object.map(|object| prefill::line(desk, (object, &task), intent, (rest, &head)));
        let line = line.transpose()?.flatten();
        (hit.is_grounded, hit.has_value) = (!head.ids.is_empty() || line.is_some(), line.is_some());
        record::offer_or_explain(desk, place, &task, None, &mut hit.guidance)?;
        if let Some(offer) = hit.guidance.ui_narrative.actions.last_mut().filter(|_| hit.is_grounded) {
            match line {
                Some(line) => offer.call = forms::form(place, &task, head.ids.into_iter().chain([line]).collect()).call,
                None => _ = offer.call.arguments.insert("parameters".to_owned(), head.ids.into()),
            }
        }
        return Ok(hit);
    };
    let mention = Mention::find(desk, object, rest)?;
    hit.is_grounded = mention.is_some();
    match (mention.as_ref().and_then(|mention| mention.only.as_ref()), place.page()) {
        (Some(row), None) => {
            let place = Place::In(desk.access.clone(), Spot::Record(object.id, row[ID].text().to_owned()));
            hit.offer_on(desk, &place, &place.task(action, &mut Notes::default())?, (object, row), intent)?;
        }
        (Some(row), Some(_)) => hit.offer_on(desk, place, &task, (object, row), intent)?,
        // Only a page's author has said that an example record is safe to print.
        (None, page) => {
            let is_sampled = page.is_some() && mention.is_none();
            let sample =
                if is_sampled { task.sample(desk, place, &lists::samples(desk, place, object)?)? } else { None };
            record::offer_or_explain(desk, place, &task, sample.as_ref(), &mut hit.guidance)?;
            mention.iter().for_each(|mention| mention.link(desk, object, &place.path(), &mut hit.guidance));
        }
    }
    Ok(hit)
}

/// Words that no screen accounts for may still name records.
fn records_named(desk: &Desk, rest: &[&str]) -> Result<Hit> {
    let (app, mut hit) = (desk.app(), Hit::default());
    let most = if desk.access.is_erp() { MOST_OBJECTS_ASKED } else { MOST_OBJECTS_SEARCHED };
    for object in app.objects.iter().take(most) {
        if hit.guidance.ui_narrative.navigation.len() < MOST_HITS
            && let Some(mention) = Mention::find_if_up(desk, object, rest)?
        {
            mention.link(desk, object, &links::list(app, object), &mut hit.guidance);
        }
    }
    if app.objects.len() > most && !rest.is_empty() {
        let searched = list_up_to(app.objects.iter().take(most).map(|object| &object.name), MOST_OBJECTS_ASKED);
        hit.guidance.note(format!("In {}, only the records of {searched} were searched.", app.name));
    }
    Ok(hit)
}
