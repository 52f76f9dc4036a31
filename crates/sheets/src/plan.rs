//! What an import would do.

use docent_model::{App, Json, Problems, Result};

use crate::check::BadCells;
use crate::load::Load;
use crate::options::{Options, Settings};
use crate::read::Input;
use crate::route::{self, Target};
use crate::{check, existing, infer};

const MOST_LISTED_LINES: usize = 400;
const MOST_LISTED_NOTES: usize = 100;

pub struct Plan {
    /// The definitions of the new objects, in the order of their loads.
    pub objects: Vec<Json>,
    /// Each after those that it refers to, as far as cycles allow.
    pub loads: Vec<Load>,
    /// What the files alone show to be wrong. Whoever loads them adds what the app refuses, and then fails with all.
    pub bad: BadCells,
    notes: Vec<String>,
}

impl Plan {
    /// Reads every row.
    pub fn new(inputs: &[Input], app: &App, options: &Options) -> Result<Plan> {
        let settings = Settings::new(options)?;
        let (mut notes, mut problems) = (Vec::new(), Problems::default());
        let (mut loads, mut fresh) = (Vec::new(), Vec::new());
        for (target, survey) in route::tables(inputs, app, &settings, &mut notes)? {
            match target {
                Target::New(wording) => fresh.push((wording, survey)),
                Target::Existing(object) => match existing::load(survey, object, app, &settings) {
                    Ok((load, reports)) => {
                        let targets = load.feeds.iter().filter_map(|feed| feed.reader.kind.target());
                        let targets = targets.map(|target| app.objects[target].name.clone()).collect();
                        loads.push(Step { load, targets, is_sound: false });
                        notes.extend(reports);
                    }
                    Err(error) => problems.push(error),
                },
            }
        }
        let new = problems.finish(infer::objects(fresh, app, &settings))?;
        loads.extend(new.steps);
        notes.extend(new.notes);
        let (mut steps, mut objects) = (in_order(loads), new.definitions);
        let bad = check::check(&mut steps, &new.ids)?;
        objects.sort_by_cached_key(|object| steps.iter().position(|step| object["name"] == *step.load.object));
        let loads =
            steps.into_iter().enumerate().map(|(at, step)| Load { has_bad_cells: bad.has_any_in(at), ..step.load });
        Ok(Plan { objects, loads: loads.collect(), bad, notes })
    }

    /// The plan for a person or a model. What it leaves out, it counts.
    pub fn text(&self) -> String {
        let mut lines = Vec::new();
        for (index, load) in self.loads.iter().enumerate() {
            if lines.len() > MOST_LISTED_LINES {
                let rest = self.loads[index..].iter().map(|load| format!("{} ({} rows)", load.object, load.rows));
                lines.push(format!("Not shown in full: {}.", docent_model::text::list(rest)));
                break;
            }
            lines.extend(load.lines());
        }
        lines.extend((!self.notes.is_empty()).then(|| "Notes:".to_owned()));
        lines.extend(self.notes().iter().map(|note| format!("- {note}")));
        lines.join("\n")
    }

    /// What was left out or read as empty, a sentence each.
    pub fn notes(&self) -> Vec<String> {
        let more = self.notes.len().saturating_sub(MOST_LISTED_NOTES);
        let more = (more > 0).then(|| format!("{more} more notes are left out; import fewer files to see them."));
        self.notes.iter().take(MOST_LISTED_NOTES).cloned().chain(more).collect()
    }
}

impl std::fmt::Debug for Plan {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.text())
    }
}

pub(crate) struct Step {
    pub load: Load,
    /// The objects that it refers to.
    pub targets: Vec<String>,
    /// The survey has shown that no row is bad, which saves a pass.
    pub is_sound: bool,
}

fn in_order(mut steps: Vec<Step>) -> Vec<Step> {
    let mut loads = Vec::new();
    while !steps.is_empty() {
        let awaited = |at: &usize| {
            let Step { load, targets, .. } = &steps[*at];
            steps.iter().position(|other| other.load.object != load.object && targets.contains(&other.load.object))
        };
        // Following what each waits for ends at one that is free, or inside a cycle.
        let next = std::iter::successors(Some(0), awaited).take(steps.len() + 1).last().unwrap_or_default();
        loads.push(steps.remove(next));
    }
    loads
}
