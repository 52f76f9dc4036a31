//! Which columns refer to a new object's records. Small numbers fit any ids, so they need a name that agrees.

use docent_model::Result;

use super::{Draft, Link};
use crate::cell::is_digits;
use crate::naming::{Heading, is_same_noun};
use crate::options::Settings;

/// Endings such as those of `shipVia` and `reportsTo`.
const PREPOSITIONS: &str = "via by to";
const SUPERIORS: &str = "parent manager supervisor boss reports mgr";
const ROLES: &str = "owner assignee assigned author rep salesperson manager supervisor approver by";
const PEOPLE: &str = "employee user staff person member agent";

/// Why a column may refer to an object, the strongest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Clue {
    /// It has the object's very name, or that of its id column.
    Named,
    /// Its name ends in the object's.
    Qualified,
    Hinted,
    /// Its values are too particular to fit by chance.
    Values,
}

pub fn find(drafts: &mut [Draft], settings: &Settings) -> Result<()> {
    for index in 0..drafts.len() {
        let draft = &drafts[index];
        let is_free = |c: &usize| draft.id != Some(*c) && settings.type_of(draft.survey.name(*c)).is_none();
        let columns = draft.survey.columns.iter().copied().filter(is_free);
        let guesses: Vec<_> = columns.filter_map(|column| Some((column, guess(drafts, index, column)?))).collect();
        if guesses.is_empty() {
            continue;
        }
        // For each guess, the cells that are ids of its target, placeholders that are, and other values.
        let mut counts = vec![[0_u64; 3]; guesses.len()];
        draft.survey.table.each(|_, part, line| {
            for ((column, (_, target)), count) in guesses.iter().zip(&mut counts) {
                let cell = part.cell(line, *column);
                if !cell.is_void() && !cell.id().is_empty() {
                    match (holds(&drafts[*target], cell.id()), cell.is_placeholder()) {
                        (true, is_placeholder) => count[usize::from(is_placeholder)] += 1,
                        (false, is_placeholder) => count[2] += u64::from(!is_placeholder),
                    }
                }
            }
            Ok(())
        })?;
        for ((column, (clue, target)), [found, lookalikes, missing]) in guesses.into_iter().zip(counts) {
            let (name, draft) = (drafts[target].name.clone(), &mut drafts[index]);
            let is_named_id = clue <= Clue::Qualified && draft.heading(column).identified().is_some();
            // Where the name leaves no doubt, a few strays are mistakes to report.
            if missing == 0 || is_named_id && found > missing {
                let is_sound = missing == 0 && lookalikes == 0;
                draft.links.push(Link { column, target, is_sound, drops_placeholders: lookalikes == 0 });
            } else if clue <= Clue::Hinted && (is_named_id || found > missing) {
                draft.survey.note(column, &format!("no relation to {name}, which lacks {missing} of its values"));
            }
        }
    }
    Ok(())
}

fn holds(target: &Draft, id: &str) -> bool {
    target.id.is_some_and(|column| target.survey.profiles[column].holds_id(id))
}

/// The one object with the strongest clue.
fn guess(drafts: &[Draft], index: usize, column: usize) -> Option<(Clue, usize)> {
    let clue = |target: usize| Some((clue(&drafts[index], column, &drafts[target], target == index)?, target));
    let mut clues: Vec<(Clue, usize)> = (0..drafts.len()).filter_map(clue).collect();
    // A manager is one of the same object's records, if it can be.
    clues.sort_by_key(|(clue, target)| (*clue, *target != index));
    match clues[..] {
        [(a, target), (b, _), ..] if a == b && target != index => None,
        _ => clues.first().copied(),
    }
}

fn clue(draft: &Draft, column: usize, target: &Draft, is_self: bool) -> Option<Clue> {
    let (heading, profile, id) = (draft.heading(column), &draft.survey.profiles[column], target.id?);
    let ids = profile.sampled_ids();
    if profile.has_nested || ids.clone().next().is_none() {
        return None;
    }
    let identified = heading.identified();
    let stem = identified.clone().unwrap_or_else(|| heading.words().join("_"));
    let own = target.heading(id).identified().filter(|own| !own.is_empty());
    let nouns = || [Some(&target.name), own.as_ref()].into_iter().flatten();
    let fits = ids.clone().all(|id| holds(target, id));
    let is_numeric = ids.clone().any(is_digits);
    // A plural, such as `orders` among customers, is a count.
    let is_meant =
        |noun: &String| noun.replace('_', "") == stem.replace('_', "") || !is_numeric && is_same_noun(noun, &stem);
    if nouns().any(is_meant) && !is_self {
        return Some(Clue::Named);
    }
    let is_measure = heading.has("per count total qty quantity amount price max min avg days");
    if nouns().any(|noun| stem.ends_with(&format!("_{noun}"))) && !is_measure {
        return Some(Clue::Qualified);
    }
    let refers = heading.ends("id") || heading.ends(PREPOSITIONS);
    let shares_root = || heading.words().iter().any(|word| word.len() > 3 && target.name.starts_with(word.as_str()));
    let is_role = |words| !is_measure && (heading.ends(words) || refers && heading.has(words));
    let is_hinted = match is_self {
        true => is_role(SUPERIORS),
        false => refers && shares_root() || is_role(ROLES) && Heading::new(&target.name).ends(PEOPLE),
    };
    let is_particular = |id: &str| id.len() > 2 && !id.parse::<f64>().is_ok_and(|_| !refers || id.len() < 5);
    let covers_all = heading.ends("via") && ids.clone().count() as u64 == target.survey.rows;
    match fits {
        true if is_hinted => Some(Clue::Hinted),
        // A copy of the id column refers to nothing.
        true if is_self && ids.clone().eq(draft.survey.profiles[id].sampled_ids()) => None,
        true if ids.clone().all(is_particular) && ids.count() > 1 || covers_all => Some(Clue::Values),
        _ => None,
    }
}
