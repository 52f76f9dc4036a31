//! Keeps the screen of a very wide object within its budget. What is cut is named, and is one call away.

use docent_model::Call;
use docent_model::text::list_up_to;
use serde_json::json;

use super::place::Place;
use super::site::{BUDGET, weight};
use crate::access::Access;
use crate::answer::{Input, Screen};

#[derive(Clone, Copy)]
enum Part {
    /// The optional parameters that each action names.
    Parameters,
    /// Forms beside the data.
    Forms,
    /// The optional fields of a form that is the whole screen.
    Fields,
    Lines,
    Links,
    Values,
}

/// Each part with how much of it stays, what is missed least first.
const CUTS: [(Part, usize); 17] = [
    (Part::Parameters, 8),
    (Part::Fields, 26),
    (Part::Forms, 1),
    (Part::Lines, 10),
    (Part::Parameters, 4),
    (Part::Forms, 0),
    (Part::Fields, 22),
    (Part::Links, 10),
    (Part::Fields, 16),
    (Part::Parameters, 0),
    (Part::Lines, 5),
    (Part::Fields, 10),
    (Part::Links, 5),
    (Part::Values, 60),
    (Part::Fields, 4),
    (Part::Values, 35),
    (Part::Values, 10),
];
/// So many are made in an ERP even within the budget, since most of its fields are hardly ever given.
const ALWAYS_IN_ERP: usize = 2;
const MOST_NAMED_BYTES: usize = 700;

/// As many of the names as come to under `bytes`, and how many more there are.
pub fn list_within(names: &[String], bytes: usize) -> String {
    let sums = names.iter().scan(0, |sum, name| {
        *sum += name.len();
        Some(*sum)
    });
    list_up_to(names, sums.take_while(|sum| *sum < bytes).count())
}

/// Gives the names of those that go.
fn trim(inputs: &mut Vec<Input>, most: usize) -> Vec<String> {
    let (mut room, mut gone) = (0..most, Vec::new());
    inputs.retain_mut(|input| {
        let is_lines = !input.fields.is_empty() && most > 0;
        trim(&mut input.fields, most * 2 / 3);
        let stays = input.required || is_lines || room.next().is_some();
        gone.extend((!stays).then(|| input.name.clone()));
        stays
    });
    gone
}

pub fn fit(screen: &mut Screen, place: &Place, is_form: bool) {
    let (own_notes, mut unlisted, mut is_brief) = (screen.ui_narrative.notes.len(), Vec::new(), false);
    let always = if place.access().is_some_and(Access::is_erp) { ALWAYS_IN_ERP } else { 0 };
    for (index, (part, most)) in CUTS.into_iter().enumerate() {
        if index >= always && weight(&screen.text()) <= BUDGET {
            break;
        }
        let narrative = &mut screen.ui_narrative;
        match (part, &mut screen.record) {
            (Part::Parameters, _) if !is_form => {
                narrative
                    .actions
                    .iter_mut()
                    .for_each(|offer| is_brief |= !trim(&mut offer.parameters, most).is_empty());
            }
            (Part::Forms, _) if !is_form => screen.forms.truncate(most),
            (Part::Fields, _) if is_form => {
                screen.forms.iter_mut().for_each(|form| _ = unlisted.splice(..0, trim(&mut form.fields, most)));
            }
            (Part::Lines, Some(record)) => record.lines.iter_mut().for_each(|(_, lines)| lines.cut_to(most)),
            (Part::Links, Some(_)) if narrative.navigation.len() > most => {
                _ = narrative.navigation.drain(..narrative.navigation.len() - most)
            }
            (Part::Values, Some(record)) if record.row.len() > most => {
                record.row.truncate(most);
                unlisted
                    .splice(..0, record.columns.drain(most..).map(|(name, _)| name).filter(|name| !name.contains('.')));
            }
            _ => continue,
        }
        narrative.notes.truncate(own_notes);
        narrative.notes.extend(is_brief.then(|| "An action's form has more parameters.".to_owned()));
        if !unlisted.is_empty() {
            narrative.notes.push(format!("It also has: {}.", list_within(&unlisted, MOST_NAMED_BYTES)));
        }
    }
    let Some((access, object)) = place.access().zip(place.object()).filter(|_| !unlisted.is_empty()) else { return };
    let (app, id) = (&access.app().name, screen.record.as_ref().and_then(|record| record.row.first()));
    let call = Call::new(
        if id.is_some() { "get_record" } else { "describe_app" },
        json!({"app": app, "object": object.name, "id": id}),
    );
    screen.link("Every field", call);
}
