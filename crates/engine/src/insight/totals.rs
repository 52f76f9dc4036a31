//! Planning and running `aggregate_records`.

use docent_model::expr::{Expr, Function, Path, Reduce, Scope};
use docent_model::names::{self, Notes};
use docent_model::query::{Aggregate, Sort};
use docent_model::text::{list_up_to, quote};
use docent_model::{App, Error, Object, Problems, Result, Type};

use super::status_of;
use crate::access::Access;
use crate::answer::Table;
use crate::catalog::Arguments;
use crate::read::{Desk, ListPlan};

const USUAL_LIMIT: usize = 50;
const MOST_KEYS: usize = 8;
const MOST_FIGURES: usize = 32;
const MOST_STATES: usize = 8;

/// A key or a figure, under the text that the caller gave for it.
type Column = (String, Expr);

pub struct TotalsPlan<'a> {
    /// For its filter and its limit.
    records: ListPlan<'a>,
    keys: Vec<Column>,
    figures: Vec<Column>,
    sort: Vec<(usize, bool)>,
    offset: u64,
}

fn is_sum(part: &Expr) -> bool {
    matches!(part, Expr::Call(Function::Total(Reduce::Sum), ..))
}

/// `sum(total) as revenue` goes by `revenue`.
fn columns(
    arguments: &Arguments,
    name: &str,
    most: usize,
    mut read: impl FnMut(&str) -> Result<Expr>,
) -> Result<Vec<Column>> {
    if arguments.list(name).len() > most {
        return Err(Error::invalid(format!("At most {most} are allowed.")));
    }
    let (mut columns, mut problems) = (Vec::<Column>::new(), Problems::default());
    for (index, given) in arguments.texts(name).enumerate() {
        let is_word = |alias: &str| alias.chars().all(|c| c.is_alphanumeric() || c == '_');
        let aliased = given.rsplit_once(" as ").or(given.rsplit_once(" AS ")).filter(|(_, alias)| is_word(alias));
        let (source, name) = aliased.unwrap_or((given, given));
        let expr = problems.keep(&format!("[{index}]"), read(source));
        columns.extend(
            expr.filter(|_| columns.iter().all(|(known, _)| known != name)).map(|expr| (name.to_owned(), expr)),
        );
    }
    problems.finish(Ok(columns))
}

impl<'a> TotalsPlan<'a> {
    pub fn new(access: &Access, object: &'a Object, arguments: &Arguments, notes: &mut Notes) -> Result<Self> {
        let (app, mut problems, mut narrowing) = (access.app(), Problems::default(), arguments.clone());
        let scope = Scope::of(app, object);
        narrowing.0.retain(|name, _| name == "filter" || name == "limit");
        let mut records = ListPlan::new(object, Vec::new(), Vec::new());
        records.limit = USUAL_LIMIT.min(access.identity.limits.most_rows());
        let records = records.with(access, &narrowing, notes);
        let figures = columns(arguments, "metrics", MOST_FIGURES, |source| scope.figure(source, notes));
        let keys = columns(arguments, "groupBy", MOST_KEYS, |source| scope.group_key(source, notes));
        let (figures, keys) = (problems.keep("metrics", figures), problems.keep("groupBy", keys));
        if figures.as_ref().is_some_and(Vec::is_empty) {
            problems.add("metrics", "Name at least one, such as count.");
        }
        let offset = arguments.text("cursor").map(|cursor| cursor.trim().parse::<u32>()).transpose();
        let offset =
            problems.keep("cursor", offset.map_err(|_| Error::invalid("Send `next` unchanged, or leave this out.")));
        let mut plan = Self {
            records: problems.finish(records)?,
            keys: with_labels(app, keys.unwrap_or_default()),
            figures: figures.unwrap_or_default(),
            sort: Vec::new(),
            offset: offset.flatten().unwrap_or_default().into(),
        };
        if arguments.list("sort").len() > MOST_KEYS {
            return Err(Error::invalid(format!("At most {MOST_KEYS} are allowed.")).at("sort"));
        }
        plan.sort = arguments
            .texts("sort")
            .map(|given| plan.sort_key(given).map_err(|e| e.at("sort")))
            .collect::<Result<_>>()?;
        let is_period =
            |key: &Expr| key.kind().is_time() || matches!(key, Expr::Call(_, of, _) if of[0].kind().is_time());
        if plan.sort.is_empty() && !plan.keys.iter().any(|(_, key)| is_period(key)) {
            plan.sort.push((plan.keys.len(), true));
        }
        Ok(plan)
    }

    fn columns(&self) -> impl Iterator<Item = &Column> + Clone {
        self.keys.iter().chain(&self.figures)
    }

    /// A column by its text or, where only one has it inside, by a field's name.
    fn sort_key(&self, given: &str) -> Result<(usize, bool)> {
        let (name, descending) = Sort::direction(given);
        let plain = |text: &str| text.replace(['_', ' '], "").replace("(*)", "").replace("()", "").to_lowercase();
        let matching = |test: &dyn Fn(&str) -> bool| -> Vec<usize> {
            self.columns().enumerate().filter(|(_, (own, _))| test(&plain(own))).map(|(index, _)| index).collect()
        };
        match (
            &matching(&|own| own == plain(name))[..],
            &matching(&|own| own.ends_with(&format!("({})", plain(name))))[..],
        ) {
            ([index, ..], _) | ([], [index]) => Ok((*index, descending)),
            _ => Err(names::unknown("metric or group", name, self.columns().map(|(name, _)| name))),
        }
    }

    pub fn run(&self, desk: &Desk, notes: &mut Notes) -> Result<Table> {
        let filled =
            |columns: &[Column]| columns.iter().map(|(_, e)| e.filled(&desk.subject(None))).collect::<Result<_>>();
        let query = Aggregate {
            from: self.records.selection(desk, notes)?,
            keys: filled(&self.keys)?,
            figures: filled(&self.figures)?,
            sort: self.sort.clone(),
            limit: self.records.limit,
            offset: self.offset,
        };
        let groups = desk.aggregate(query.clone())?;
        if groups.rows.is_empty() && self.offset == 0 {
            desk.explain_nothing(&query.from, notes)?;
        }
        self.note_mixed_states(desk, query, notes)?;
        let end = self.offset + groups.rows.len() as u64;
        Ok(Table {
            is_uncut: false,
            columns: self.columns().map(|(name, expr)| (name.clone(), expr.kind())).collect(),
            rows: groups.rows,
            offset: self.offset,
            next: (end < groups.total).then(|| end.to_string()),
            total: Some(groups.total).filter(|_| !self.keys.is_empty()),
            can_count: true,
        })
    }

    /// A sum of posted and cancelled invoices is seldom what was meant, unless the call speaks of their status.
    fn note_mixed_states(&self, desk: &Desk, query: Aggregate, notes: &mut Notes) -> Result<()> {
        let (app, object) = (desk.app(), self.records.object);
        let Some(index) = query.figures.iter().position(|figure| figure.has(is_sum)) else { return Ok(()) };
        let is_mentioned = |(object, field)| {
            let mut all = query.from.filter.iter().chain(&query.keys).chain(&query.figures);
            all.any(|expr| expr.paths().iter().any(|path| path.steps.last() == Some(&(object, field))))
        };
        query.figures[index].visit(&mut |part| {
            if let Expr::Over { object, total, .. } = part
                && let Some(status) = status_of(&app.objects[*object]).filter(|_| total.has(is_sum))
                && !is_mentioned((*object, status))
            {
                let child = &app.objects[*object];
                let (records, status) = (child.plural.to_lowercase(), &child.fields[status].name);
                notes.add(format!(
                    "This adds up {records} of every {status}. To filter them, aggregate {}.",
                    child.name
                ));
            }
        });
        let Some(status) = status_path(app, object).filter(|path| !is_mentioned(path.steps[path.steps.len() - 1]))
        else {
            return Ok(());
        };
        let (keys, figures) = (vec![Expr::Field(status.clone())], vec![query.figures[index].clone()]);
        let split =
            desk.aggregate(Aggregate { keys, figures, sort: vec![(1, true)], limit: MOST_STATES, offset: 0, ..query })?;
        if split.total > 1 {
            let shares = split.rows.iter().map(|row| format!("{} {}", row[0].show(&status.kind, 40), row[1]));
            let more = if split.total > MOST_STATES as u64 { ", and more" } else { "" };
            let (figure, status) = (quote(&self.figures[index].0), status.name(app));
            notes.add(format!(
                "{figure} mixes each {status}: {}{more}. Filter or group by it.",
                list_up_to(shares, MOST_STATES)
            ));
        }
        Ok(())
    }
}

/// The record's own status or, for a line, that of the document that it belongs to.
fn status_path(app: &App, object: &Object) -> Option<Path> {
    status_of(object).map(|field| Path::to(object, field)).or_else(|| {
        let is_named_after = |other: &Object| names::key(&object.name).starts_with(&names::key(&other.name));
        object.fields.iter().enumerate().find_map(|(link, field)| {
            let Type::Relation(target) = field.kind else { return None };
            let above =
                Some(&app.objects[target]).filter(|above| object.owner == Some(link) || is_named_after(above))?;
            let mut path = Path::to(above, status_of(above)?);
            path.steps.insert(0, (object.id, link));
            Some(path)
        })
    })
}

/// A group of one related record also gets that record's label.
fn with_labels(app: &App, keys: Vec<Column>) -> Vec<Column> {
    let label = |key: &Expr| {
        let Expr::Field(path) = key else { return None };
        let own = app.objects.get(path.identifies()?).filter(|_| path.steps.len() == 1 && path.kind == Type::Id);
        let label = own.map(|own| Path::to(own, own.label)).or_else(|| path.label(app))?;
        let is_given = keys.iter().any(|(_, other)| matches!(other, Expr::Field(other) if *other == label));
        (!is_given).then(|| (label.name(app), Expr::Field(label)))
    };
    keys.iter().flat_map(|key| [Some(key.clone()), label(&key.1)]).flatten().collect()
}
