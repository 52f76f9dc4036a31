//! Defaults, formulas and roll-ups, and the order in which they are computed.

use std::collections::HashMap;

use super::shape;
use crate::app::{Derived, Numbering, Watcher};
use crate::expr::{Expr, Path, Scope};
use crate::names::{self, Notes};
use crate::query::Metric;
use crate::text::quote;
use crate::{App, Error, FieldId, Object, ObjectId, Problems, Result, Type, definition};

pub fn add_derived(app: &mut App, written: &definition::App, problems: &mut Problems) {
    for (id, object) in written.objects.iter().enumerate() {
        let place = |name: &str| format!("objects.{}.{name}", object.name);
        let relations =
            object.relations.iter().map(|relation| (format!("relations.{}", relation.name), &relation.default_from));
        let properties =
            object.properties.iter().map(|property| (format!("properties.{}", property.name), &property.default_from));
        for (field, (name, source)) in (1..).zip(relations.chain(properties)) {
            let Some(source) = source else { continue };
            let default = value(Scope::of(app, &app.objects[id]), source, &app.objects[id].fields[field].kind);
            app.objects[id].fields[field].default = problems.keep(&format!("{}.defaultFrom", place(&name)), default);
        }
        for (field, property) in (1 + object.relations.len()..).zip(&object.properties) {
            let place = place(&format!("properties.{}", property.name));
            let derived = problems.keep(&place, derived(app, &app.objects[id], field, property));
            let numbering = problems.keep(&place, numbering(Scope::of(app, &app.objects[id]), property));
            let field = &mut app.objects[id].fields[field];
            (field.derived, field.numbering) = (derived.flatten(), numbering.flatten());
            field.source =
                [&property.formula, &property.rollup, &property.filter].into_iter().flatten().cloned().collect();
        }
    }
    let mut order = Order { app, rolls_up: HashMap::new(), derived: Vec::new() };
    for object in &app.objects {
        for field in 0..object.fields.len() {
            let place = format!("objects.{}.properties.{}", object.name, object.fields[field].name);
            problems.keep(&place, order.visit((object.id, field), 0));
        }
    }
    for (object, field, is_rolled_up) in order.derived {
        app.derived.push((object, field));
        let Some(Derived::Formula { expr, rolls_up }) = &mut app.objects[object].fields[field].derived else {
            continue;
        };
        *rolls_up = is_rolled_up;
        let paths: Vec<Path> = expr.paths().into_iter().cloned().collect();
        app.objects[object].formulas.push(field);
        for path in paths {
            for (index, &(watched, field)) in path.steps.iter().enumerate().skip(1) {
                let via = Path { scope: 0, steps: path.steps[..index].to_vec(), kind: Type::Relation(watched) };
                app.objects[watched].watchers.push(Watcher { field, object, via });
            }
        }
    }
}

/// An expression that gives a value from the record and those that it points to.
pub fn value(scope: Scope, source: &str, kind: &Type) -> Result<Expr> {
    let expr = scope.value(source, kind)?;
    if expr.reads_children() {
        return Err(Error::invalid("any and all belong in conditions. Use a rollup here."));
    }
    Ok(expr)
}

fn derived(app: &App, object: &Object, field: FieldId, written: &definition::Property) -> Result<Option<Derived>> {
    let kind = &object.fields[field].kind;
    let has_default = !written.default.is_null();
    let sources = [
        has_default,
        written.default_from.is_some(),
        written.formula.is_some(),
        written.rollup.is_some(),
        written.number_format.is_some(),
    ];
    if sources.iter().filter(|is_given| **is_given).count() > 1 {
        return Err(Error::invalid("Give only one of default, defaultFrom, formula, rollup and numberFormat."));
    }
    if written.filter.is_some() && written.rollup.is_none() {
        return Err(Error::invalid("Only a rollup has a filter."));
    }
    if let Some(source) = &written.formula {
        let expr =
            value(Scope::of(app, object), source, kind).and_then(timeless).map_err(|error| error.at("formula"))?;
        return Ok(Some(Derived::Formula { expr, rolls_up: false }));
    }
    let Some(source) = &written.rollup else { return Ok(None) };
    let (children, metric) = rollup(app, object, source, kind).map_err(|error| error.at("rollup"))?;
    let child = &app.objects[object.children[children].object];
    let filter = written.filter.as_ref().map(|source| {
        let filter = Scope::of(app, child).condition(source, &mut Notes::default()).and_then(timeless)?;
        if filter.reads_children() || filter.paths().iter().any(|path| path.local().is_none()) {
            return Err(Error::invalid(format!(
                "This can read only the fields of {0}. Add a formula to {0}.",
                child.name
            )));
        }
        Ok(filter)
    });
    Ok(Some(Derived::Rollup { children, metric, filter: filter.transpose().map_err(|error| error.at("filter"))? }))
}

fn numbering(scope: Scope, written: &definition::Property) -> Result<Option<Numbering>> {
    let when = written.number_when.as_ref().map(|source| value(scope, source, &Type::Boolean));
    let when = when.transpose().map_err(|error| error.at("numberWhen"))?;
    match &written.number_format {
        Some(_) if written.required && when.is_some() => {
            Err(Error::invalid("A number that waits for numberWhen cannot be required."))
        }
        Some(format) => {
            Ok(Some(Numbering { format: shape::id_format(format).map_err(|error| error.at("numberFormat"))?, when }))
        }
        None if when.is_some() => Err(Error::invalid("numberWhen needs a numberFormat.")),
        None => Ok(None),
    }
}

fn timeless(expr: Expr) -> Result<Expr> {
    if expr.has(|part| matches!(part, Expr::Variable(..))) {
        return Err(Error::invalid(
            "A stored result cannot depend on the clock or the user. Use defaultFrom or a filter.",
        ));
    }
    Ok(expr)
}

/// Splits `sum(lines.amount)` into `sum` and `lines.amount`.
pub fn split_metric(source: &str) -> (&str, &str) {
    let call = source.trim().strip_suffix(')').and_then(|call| call.split_once('('));
    call.map_or((source.trim(), ""), |(function, argument)| (function.trim(), argument.trim()))
}

pub fn metric(object: &Object, function: &str, field: &str) -> Result<Metric> {
    let field_that = |fits: fn(&Type) -> bool| {
        let id = object.field(field, &mut Notes::default())?;
        let kind = &object.fields[id].kind;
        if fits(kind) { Ok(id) } else { Err(Error::invalid(format!("{function} cannot take a {}.", kind.name()))) }
    };
    let is_ordered = |kind: &Type| kind.is_number() || kind.is_time();
    match function.to_lowercase().as_str() {
        "count" if matches!(field, "" | "*") => Ok(Metric::Count),
        "sum" => field_that(Type::is_number).map(Metric::Sum),
        "min" => field_that(is_ordered).map(Metric::Min),
        "max" => field_that(is_ordered).map(Metric::Max),
        _ => {
            Err(Error::invalid(format!("Expected count, or sum, min or max of a field, but got {}.", quote(function))))
        }
    }
}

fn rollup(app: &App, object: &Object, source: &str, kind: &Type) -> Result<(usize, Metric)> {
    let (function, argument) = split_metric(source);
    let (list, field) = argument.split_once('.').unwrap_or((argument, ""));
    let children = (object.children.iter().position(|children| children.name == list)).ok_or_else(|| {
        names::unknown(&format!("list of {}", object.name), list, object.children.iter().map(|c| &c.name))
    })?;
    let child = &app.objects[object.children[children].object];
    let metric = metric(child, function, field)?;
    let result = metric.field().map_or(&Type::Integer, |field| &child.fields[field].kind);
    match (result, kind) {
        (Type::Decimal(from), Type::Decimal(to)) if from <= to => Ok((children, metric)),
        (Type::Integer, Type::Decimal(_)) => Ok((children, metric)),
        _ if result == kind => Ok((children, metric)),
        (Type::Decimal(Some(scale)), _) => {
            Err(Error::invalid(format!("This needs type decimal with scale {scale} or more.")))
        }
        _ => Err(Error::invalid(format!("This needs type {}.", result.name()))),
    }
}

/// A depth-first walk over what each derived field reads.
struct Order<'a> {
    app: &'a App,
    /// For each field seen, whether a roll-up feeds it; `None` while it is being walked.
    rolls_up: HashMap<(ObjectId, FieldId), Option<bool>>,
    derived: Vec<(ObjectId, FieldId, bool)>,
}

impl Order<'_> {
    fn visit(&mut self, key: (ObjectId, FieldId), depth: usize) -> Result<bool> {
        let object = &self.app.objects[key.0];
        let Some(derived) = &object.fields[key.1].derived else { return Ok(false) };
        match self.rolls_up.get(&key) {
            Some(Some(known)) => return Ok(*known),
            None if depth < 64 => self.rolls_up.insert(key, None),
            _ => return Err(Error::invalid("This is computed from itself, or through over 64 other fields.")),
        };
        let mut rolls_up = matches!(derived, Derived::Rollup { .. });
        let inputs = derived.inputs(object);
        let walked = inputs.into_iter().try_for_each(|input| self.visit(input, depth + 1).map(|fed| rolls_up |= fed));
        self.rolls_up.insert(key, Some(rolls_up));
        self.derived.push((key.0, key.1, rolls_up));
        walked.map(|()| rolls_up)
    }
}
