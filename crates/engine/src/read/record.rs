//! One record with its owned lines.

use docent_model::app::{Children, ID, Member};
use docent_model::expr::{Path, Values};
use docent_model::names::Notes;
use docent_model::query::{Columns, Select, Selection};
use docent_model::{App, Error, Object, Problems, Result, Row};

use super::Desk;
use crate::answer::{Record, Table};

const MOST_LINES: usize = 100_000;
const MOST_FIELDS: usize = 500;

pub struct RecordPlan<'a> {
    object: &'a Object,
    columns: Vec<Path>,
    lines: Vec<(&'a Children, Vec<Path>)>,
}

fn every_field(object: &Object) -> impl Iterator<Item = Path> {
    (0..object.fields.len()).map(|field| Path::to(object, field))
}

/// A line's link to its owner goes without saying.
fn line_fields(app: &App, lines: &Children) -> Vec<Path> {
    every_field(&app.objects[lines.object]).filter(|path| path.local() != Some(lines.link)).collect()
}

impl<'a> RecordPlan<'a> {
    pub fn whole(app: &App, object: &'a Object) -> Self {
        let lines = object.lines().map(|lines| (lines, line_fields(app, lines))).collect();
        Self { object, columns: every_field(object).collect(), lines }
    }

    /// As a screen shows it: each relation with its record's label beside it.
    pub fn labelled(app: &App, object: &'a Object) -> Self {
        let label = |paths: Vec<Path>| {
            paths.into_iter().flat_map(|path| [Some(path.clone()), path.label(app)]).flatten().collect()
        };
        let whole = Self::whole(app, object);
        Self {
            object,
            columns: label(whole.columns),
            lines: whole.lines.into_iter().map(|(l, paths)| (l, label(paths))).collect(),
        }
    }

    /// The same, for objects so wide that a line can show only what its lists do.
    pub fn in_brief(app: &App, object: &'a Object) -> Self {
        let lines = object.lines().map(|lines| (lines, app.objects[lines.object].columns.clone())).collect();
        Self { lines, ..Self::labelled(app, object) }
    }

    /// With only the named fields, if any are named: `total`, `customer.name`, `lines`, `lines.quantity`.
    pub fn new<'n>(
        app: &App,
        object: &'a Object,
        names: impl Iterator<Item = &'n str>,
        notes: &mut Notes,
    ) -> Result<Self> {
        let names: Vec<&str> = names.collect();
        if matches!(names[..], [] | ["*"]) {
            return Ok(Self::whole(app, object));
        }
        if names.len() > MOST_FIELDS {
            return Err(Error::invalid(format!("At most {MOST_FIELDS} are allowed.")));
        }
        let mut plan = Self { object, columns: Vec::new(), lines: Vec::new() };
        let mut problems = Problems::default();
        names.into_iter().for_each(|name| _ = problems.keep("", plan.add(app, name, notes)));
        problems.finish(Ok(plan))
    }

    fn add(&mut self, app: &App, name: &str, notes: &mut Notes) -> Result<()> {
        let (first, rest) = name.split_once('.').map_or((name, None), |(first, rest)| (first, Some(rest)));
        let (columns, added) = match self.object.member(first, notes)? {
            Member::Children(lines) if lines.owned => {
                let added = match rest {
                    Some(rest) => vec![Path::parse(app, &app.objects[lines.object], rest, notes)?],
                    None => line_fields(app, lines),
                };
                let known = self.lines.iter().position(|(known, _)| known.name == lines.name);
                let index = known.unwrap_or(self.lines.len());
                self.lines.extend(known.is_none().then(|| (lines, Vec::new())));
                (&mut self.lines[index].1, added)
            }
            _ => (&mut self.columns, vec![Path::parse(app, self.object, name, notes)?]),
        };
        for path in added {
            if !columns.contains(&path) {
                columns.push(path);
            }
        }
        Ok(())
    }

    pub fn run(&self, desk: &Desk, row: Row) -> Result<Record> {
        let app = desk.app();
        let headings = |paths: &[Path]| paths.iter().map(|path| (path.name(app), path.kind.clone())).collect();
        let lines = self.lines.iter().map(|(lines, columns)| {
            let from = Selection::by(&app.objects[lines.object], lines.link, row[ID].text());
            let sort = app.objects[lines.object].sort.clone();
            let rows = desk.all(Select {
                columns: Columns::These(columns.clone()),
                sort,
                ..Select::records(from, MOST_LINES)
            })?;
            Ok((lines.name.clone(), Table { columns: headings(columns), rows, ..Table::default() }))
        });
        let values = self.columns.iter().map(|path| desk.on(self.object, &row).field(path));
        Ok(Record {
            columns: headings(&self.columns),
            row: values.collect::<Result<_>>()?,
            lines: lines.collect::<Result<_>>()?,
        })
    }
}
