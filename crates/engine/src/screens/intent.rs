//! Search by intent: the few screens and actions that fit a request, on the records that it names.

use docent_model::app::ID;
use docent_model::names::Notes;
use docent_model::query::{Select, Selection};
use docent_model::text::{fold, quote, words};
use docent_model::{Call, Code, Error, JsonMap, Object, Result, Row};
use serde_json::json;

use super::place::{Place, Spot};
use super::ranking::{Intent, IntentIndex, Target};
use super::{links, lists};
use crate::access::Access;
use crate::answer::{Answer, Screen};
use crate::catalog::Step;
use crate::context::Context;
use crate::read::Desk;

const MOST_BYTES: usize = 1000;
const MOST_HITS: usize = 3;
/// A hit is shown only if it scores this share of the best one.
const CLOSE_ENOUGH: f32 = 0.8;
const MOST_OBJECTS_SEARCHED: usize = 60;

pub fn search(context: &mut Context, path: &str, query: &str) -> Result<Step> {
    if query.len() > MOST_BYTES {
        return Err(Error::new(Code::TooLarge, format!("A query can be at most {MOST_BYTES} bytes long.")).at("query"));
    }
    let (base, _) = Place::resolve(context.caller, path, &mut context.notes)?;
    let apps: Vec<Access> =
        base.access().map_or_else(|| context.caller.apps().collect(), |access| vec![access.clone()]);
    let intent = Intent::read(query);
    let mut hits: Vec<(f32, &Access, &Target)> = Vec::new();
    for access in &apps {
        let index = access.installed.intents.get_or_init(|| IntentIndex::build(access.app()));
        hits.extend(index.rank(&intent).map(|(score, target)| (score, access, target)));
    }
    hits.sort_by(|a, b| b.0.total_cmp(&a.0));
    let best = hits.first().map_or(0.0, |hit| hit.0);

    let mut screen = Screen::new(base.path(), "Search", "", "Best match first. Put your own values into its call.");
    for (_, access, target) in hits.into_iter().take_while(|hit| hit.0 >= best * CLOSE_ENOUGH).take(MOST_HITS) {
        let hit = access.read(|desk| hit(desk, target, &intent))?;
        screen.absorb(hit);
    }
    if best == 0.0 {
        for access in &apps {
            screen.absorb(access.read(|desk| records_named(desk, &intent.rest(None)))?);
        }
    }
    if screen.ui_narrative.actions.is_empty() && screen.ui_narrative.navigation.is_empty() {
        screen.ui_narrative.state =
            format!("Nothing fits {}. Try other words, or look through the screens.", quote(query));
        apps.iter().take(20).for_each(|access| {
            screen.ui_narrative.navigation.push(crate::answer::Link {
                label: access.app().title.clone(),
                call: links::open(links::app(access.app())),
            })
        });
    }
    Ok(Step::Answer(Answer::Screen(Box::new(screen))))
}

impl Screen {
    /// Takes over another screen's guidance. A second way to do the same thing is left out.
    fn absorb(&mut self, other: Screen) {
        let narrative = other.ui_narrative;
        let is_repeat =
            narrative.actions.iter().any(|new| self.ui_narrative.actions.iter().any(|old| old.label == new.label));
        if !is_repeat {
            self.ui_narrative.actions.extend(narrative.actions);
            narrative.navigation.into_iter().for_each(|link| self.link(link.label, link.call));
            narrative
                .notes
                .into_iter()
                .filter(|note| !self.ui_narrative.notes.contains(note))
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|note| self.note(note));
        }
    }
}

/// The records that some words name: all the words together, or else one that is an id.
struct Named {
    search: String,
    count: u64,
    /// Set where they can mean only one.
    only: Option<Row>,
}

fn named(desk: &Desk, object: &Object, rest: &[&str]) -> Result<Option<Named>> {
    for word in rest.iter().filter(|word| word.contains(|c: char| c.is_ascii_digit())) {
        if let Some(row) =
            desk.get(object, word)?.map_or_else(|| desk.get(object, &word.to_uppercase()), |row| Ok(Some(row)))?
        {
            return Ok(Some(Named { search: (*word).to_owned(), count: 1, only: Some(row) }));
        }
    }
    let search = rest.join(" ");
    let records = Selection { search: words(&search), ..Selection::new(object, None) };
    if !(1..=16).contains(&records.search.len()) {
        return Ok(None);
    }
    let mut rows = desk.rows(records.clone(), 50)?;
    let count = if rows.len() < 50 { rows.len() as u64 } else { desk.count(&records)? };
    rows.retain(|row| count == 1 || count < 50 && fold(row[object.label].text()) == fold(&search));
    let only = rows.pop().filter(|_| rows.is_empty());
    Ok((count > 0).then_some(Named { search, count, only }))
}

impl Named {
    fn link(&self, desk: &Desk, object: &Object, list: &str, screen: &mut Screen) {
        if let Some(row) = &self.only {
            let path = links::record(desk.app(), object, row[ID].text());
            screen.link(format!("{} {}", object.title, object.mention(row)), links::open(path));
        }
        if self.count > 1 {
            let call = Call::new("render_screen", json!({"path": list, "parameters": {"search": self.search}}));
            screen.link(format!("{} with {}", object.counted(self.count), quote(&self.search)), call);
        }
    }
}

fn hit(desk: &Desk, target: &Target, intent: &Intent) -> Result<Screen> {
    let mut place = Place::In(desk.access.clone(), target.spot.clone());
    let mut screen = Screen::default();
    let object = place.object().map(|object| &desk.app().objects[object.id]);
    let named = object.map(|object| named(desk, object, &intent.rest(Some(target)))).transpose()?.flatten();
    let sample = object.map(|object| -> Result<Select> {
        let plan = lists::base_plan(desk.app(), &place, object);
        Ok(Select { sort: plan.sort.clone(), ..Select::records(plan.selection(desk, &mut Notes::default())?, 1) })
    });
    let sample = sample.transpose()?;

    let Some(action) = &target.action else {
        match object.zip(sample) {
            Some((object, sample)) => {
                named.iter().for_each(|named| named.link(desk, object, &place.path(), &mut screen));
                let row = named
                    .and_then(|named| named.only)
                    .map_or_else(|| desk.select(&sample).map(|mut page| page.rows.pop()), |row| Ok(Some(row)))?;
                screen.ui_narrative.actions.push(lists::find_offer(
                    desk,
                    &place,
                    object,
                    row.as_ref(),
                    &JsonMap::new(),
                )?);
            }
            None => screen.link(place.page().map_or("", |page| &page.title), links::open(place.path())),
        }
        return Ok(screen);
    };

    let mut task = place.task(action, &mut Notes::default())?;
    if !task.is_permitted {
        super::record::add_ban(desk, &place, &mut screen);
        screen.link(object.map_or(&desk.app().title, |object| &object.plural), links::open(place.path()));
        return Ok(screen);
    }
    let named = named.filter(|_| task.works_on_record());
    let row = match (named.as_ref().and_then(|named| named.only.clone()), object) {
        (Some(row), Some(object)) if place.page().is_none() => {
            place = Place::In(desk.access.clone(), Spot::Record(object.id, row[ID].text().to_owned()));
            task = place.task(action, &mut Notes::default())?;
            Some(row)
        }
        (Some(row), _) => Some(row),
        // Only a page's author has said that an example record is safe to print.
        (None, _) => sample
            .filter(|_| place.page().is_some() && task.works_on_record())
            .map(|sample| task.sample(desk, &place, &sample))
            .transpose()?
            .flatten(),
    };
    let obstacles =
        if row.is_some() || !task.works_on_record() { task.obstacles(desk, &place, row.as_ref())? } else { Vec::new() };
    if obstacles.is_empty() {
        screen.ui_narrative.actions.push(task.offer(&place, row.as_ref()));
    } else {
        screen.note(format!("Cannot {} now. {}", task.name, obstacles.join(" ")));
        screen.link("See why", links::open(place.path()));
    }
    if let Some((object, named)) = object.zip(named).filter(|(_, named)| named.only.is_none()) {
        named.link(desk, object, &place.path(), &mut screen);
    }
    Ok(screen)
}

/// Where a request names no screen, it may still name records.
fn records_named(desk: &Desk, rest: &[&str]) -> Result<Screen> {
    let (app, mut screen) = (desk.app(), Screen::default());
    for object in app.objects.iter().take(MOST_OBJECTS_SEARCHED) {
        if screen.ui_narrative.navigation.len() < 2 * MOST_HITS {
            named(desk, object, rest)?
                .iter()
                .for_each(|named| named.link(desk, object, &links::list(app, object), &mut screen));
        }
    }
    if app.objects.len() > MOST_OBJECTS_SEARCHED {
        screen.note(format!(
            "Only the records of the first {MOST_OBJECTS_SEARCHED} objects of {} were searched.",
            app.name
        ));
    }
    Ok(screen)
}
