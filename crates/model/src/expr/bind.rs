//! Resolves an expression's names and checks its types.

use jiff::civil::Date;

use super::function::SPELLINGS;
use super::parse::{Fault, Form, Parsed, Syntax};
use super::totals::{Level, total_named};
use super::{Comparison, Expr, Function, Path, Scope};
use crate::app::{ID, Member};
use crate::names::{self, Notes};
use crate::text::quote;
use crate::{Error, Field, FieldId, Json, Object, ObjectId, Result, Type, Value};

pub(super) struct Binder<'a> {
    pub scope: Scope<'a>,
    pub level: Level,
    /// The record, then one child for each enclosing `any`, with its variable.
    pub records: Vec<(Option<String>, &'a Object)>,
    pub notes: &'a mut Notes,
    /// Faults that binding has carried on past.
    pub faults: Vec<Fault>,
    /// Each dotted name with the object that it starts from, and the address and length of its text.
    pub mentions: Vec<(ObjectId, usize, usize)>,
}

pub(super) fn fault(at: usize) -> impl Fn(Error) -> Fault {
    move |error| {
        let mut fault = Fault::new(at, error.message.clone());
        fault.error.unknown.clone_from(&error.unknown);
        fault
    }
}

impl<'a> Binder<'a> {
    pub(super) fn new(scope: Scope<'a>, notes: &'a mut Notes) -> Self {
        let records = scope.object.map(|object| (None, object)).into_iter().collect();
        Self { scope, level: Level::Record, records, notes, faults: Vec::new(), mentions: Vec::new() }
    }

    pub(super) fn condition(&mut self, syntax: &Syntax) -> Parsed<Expr> {
        let expr = self.expr(syntax)?;
        if expr.kind() != Type::Boolean {
            return Err(Fault::new(syntax.at, format!("This is not a condition. Example: {}", self.scope.example())));
        }
        Ok(expr)
    }

    fn conditions(&mut self, items: &[Syntax]) -> Vec<Expr> {
        items.iter().filter_map(|item| self.condition(item).map_err(|fault| self.faults.push(fault)).ok()).collect()
    }

    pub(super) fn expr(&mut self, syntax: &Syntax) -> Parsed<Expr> {
        let at = syntax.at;
        Ok(match &syntax.form {
            Form::Null => Expr::Literal(Value::Null),
            Form::Boolean(value) => Expr::Literal(Value::Boolean(*value)),
            Form::Text(text) => Expr::Literal(text.as_str().into()),
            Form::Number(text) => {
                let kind = match text.as_bytes() {
                    [_, _, _, _, b'-', _, _, b'-', _, _] => Type::Date,
                    [_, _, _, _, b'-', _, _, b'-', ..] => Type::DateTime,
                    _ => Type::Decimal(None),
                };
                self.expr_like(syntax, &kind)?
            }
            Form::Name(name) if self.level == Level::Figure => self.bare_name(at, name)?,
            Form::Name(name) => match self.name(name).map_err(fault(at))? {
                float if self.level == Level::Summand && float.kind() == Type::Float => {
                    Expr::Call(Function::Exact, vec![float], Type::Decimal(None))
                }
                field => field,
            },
            Form::Not(inner) => self.condition(inner)?.negated(),
            Form::And(items) => Expr::And(self.conditions(items)),
            Form::Or(items) => Expr::Or(self.conditions(items)),
            Form::Compare(comparison, left, right)
                if matches!(left.form, Form::Text(_) | Form::Number(_) | Form::Null) =>
            {
                if let (Form::Text(name), Form::Text(_) | Form::Number(_)) = (&left.form, &right.form) {
                    return Err(Fault::new(
                        at,
                        format!("{} is text. Write a field's name without quotes.", quote(name)),
                    ));
                }
                let right = self.expr(right)?;
                self.compare_with(comparison.mirrored(), right, left)?
            }
            Form::Compare(comparison, left, right) => {
                let left = self.expr(left)?;
                self.compare_with(*comparison, left, right)?
            }
            Form::In(item, list) => self.one_of(item, list)?,
            Form::Operator(function, arguments) => self.call(at, "This operator", *function, arguments)?,
            Form::Call(name, arguments) => match (name.to_lowercase().as_str(), arguments.is_empty()) {
                ("now", true) => variable("now()", Type::DateTime),
                ("today", true) => variable("today()", Type::Date),
                _ if let Some(reduce) = total_named(name) => {
                    if self.level != Level::Figure {
                        let message = "Records cannot be totalled here. Test a list with any(LIST), not any(LIST) or any(LIST, CONDITION).";
                        return Err(Fault::new(at, message));
                    }
                    self.total(at, name, reduce, arguments)?
                }
                _ => {
                    let spelling = names::pick("function", name, SPELLINGS.iter(), self.notes).map_err(|error| {
                        let totals = " The totals are count, count_distinct, sum, avg, min and max.";
                        Fault::new(
                            at,
                            [error.message.as_str(), if self.level == Level::Figure { totals } else { "" }].concat(),
                        )
                    })?;
                    self.call(at, name, spelling.1, arguments)?
                }
            },
            Form::Children { .. } if self.level == Level::Figure => {
                return Err(Fault::new(at, "This is about one record. Count it, as in count(any(…))."));
            }
            Form::Children { all, path, variable, condition } => {
                let (parent, object, link) = self.children(path).map_err(fault(at))?;
                self.records.push((variable.map(str::to_owned), &self.scope.app.objects[object]));
                let condition = condition.as_ref().map(|condition| self.condition(condition)).transpose();
                self.records.pop();
                let mut condition = condition?.unwrap_or(Expr::Literal(Value::Boolean(true)));
                if *all {
                    condition = Expr::compare(Comparison::Ne, condition, Expr::Literal(Value::Boolean(true)));
                }
                let any = Expr::Any { parent, object, link, condition: condition.into() };
                if *all { any.negated() } else { any }
            }
        })
    }

    /// Reads a literal as a value of `kind`, so that `'5'` can be a number and `5` an id.
    pub(super) fn expr_like(&mut self, syntax: &Syntax, kind: &Type) -> Parsed<Expr> {
        let text = match (&syntax.form, kind) {
            (_, kind) if kind.is_json() || *kind == Type::Null => return self.expr(syntax),
            (Form::Text(text), kind) if kind.is_free_text() => return Ok(Expr::Literal(text.as_str().into())),
            (Form::Text(text) | Form::Number(text), _) => text.as_str(),
            (Form::Name(word), Type::Choice(choices))
                if choices.iter().any(|c| c == word) && self.name(word).is_err() =>
            {
                word
            }
            (Form::Name(word), Type::Boolean) if matches!(&**word, "yes" | "no") && self.name(word).is_err() => word,
            (Form::Name(word), kind) if kind.is_text() && !word.starts_with('$') => {
                let hint =
                    |fault: Fault| Fault::new(fault.at, format!("{} Text goes in 'quotes'.", fault.error.message));
                return self.expr(syntax).map_err(hint);
            }
            _ => return self.expr(syntax),
        };
        let value = kind.read_loosely(&Json::from(text), &self.scope.app.zone, self.notes);
        value.map(Expr::Literal).map_err(fault(syntax.at))
    }

    pub(super) fn alike(at: usize, a: &Type, b: &Type) -> Parsed<()> {
        if a.is_like(b) {
            Ok(())
        } else {
            let example = if a.is_time() { " A date is written like 2026-03-31." } else { "" };
            Err(Fault::new(at, format!("Expected {}, but this is {}.{example}", a.name(), b.name())))
        }
    }

    pub(super) fn compare_with(&mut self, comparison: Comparison, left: Expr, right: &Syntax) -> Parsed<Expr> {
        let kind = left.kind();
        let day_of = |time: Expr| Expr::Call(Function::Date, vec![time], Type::Date);
        if matches!(kind, Type::DateTime | Type::LocalTime)
            && let Form::Text(text) | Form::Number(text) = &right.form
            && let Some(day) = text.trim().parse().ok().filter(|_| text.trim().len() == 10)
        {
            return match left {
                Expr::Field(_) => self.compare_day(comparison, left, day).map_err(fault(right.at)),
                _ => Ok(Expr::compare(comparison, day_of(left), Expr::Literal(Value::Date(day)))),
            };
        }
        if let (Expr::Field(list @ Path { kind: Type::Relations(_), .. }), Comparison::Eq | Comparison::Ne) =
            (&left, comparison)
        {
            let test = match self.expr_like(right, &Type::Id)? {
                Expr::Literal(Value::Null) => Expr::is_empty(list.clone()),
                id => Self::alike(right.at, &Type::Id, &id.kind()).map(|()| Expr::Holds(list.clone(), Box::new(id)))?,
            };
            return Ok(if comparison == Comparison::Eq { test } else { test.negated() });
        }
        let other = self.expr_like(right, &kind)?;
        if kind.is_json() && other.kind() != Type::Null {
            return Err(Fault::new(right.at, format!("A {} field can only be compared with null.", kind.name())));
        }
        Ok(match (&kind, other.kind()) {
            (Type::DateTime | Type::LocalTime, Type::Date) => Expr::compare(comparison, day_of(left), other),
            (Type::Date, Type::DateTime | Type::LocalTime) => Expr::compare(comparison, left, day_of(other)),
            (Type::DateTime, Type::LocalTime) => Expr::compare(comparison, on_the_wall(left), other),
            (Type::LocalTime, Type::DateTime) => Expr::compare(comparison, left, on_the_wall(other)),
            (_, other_kind) => {
                Self::alike(right.at, &kind, &other_kind).map(|()| Expr::compare(comparison, left, other))?
            }
        })
    }

    /// Against an instant, a date stands for that whole day in the app's time zone.
    fn compare_day(&self, comparison: Comparison, instant: Expr, day: Date) -> Result<Expr> {
        let start_of = |comparison, day: Option<Date>| {
            let start = day.and_then(|day| match instant.kind() {
                Type::LocalTime => Some(Value::LocalTime(day.into())),
                _ => self.scope.app.zone.to_timestamp(day.into()).ok().map(Value::DateTime),
            });
            let start = start.ok_or_else(|| Error::invalid("This date is out of range."))?;
            Ok(Expr::compare(comparison, instant.clone(), Expr::Literal(start)))
        };
        let (day, next_day) = (Some(day), day.tomorrow().ok());
        match comparison {
            Comparison::Lt | Comparison::Ge => start_of(comparison, day),
            Comparison::Le => start_of(Comparison::Lt, next_day),
            Comparison::Gt => start_of(Comparison::Ge, next_day),
            Comparison::Eq | Comparison::Ne => {
                let within = Expr::And(vec![start_of(Comparison::Ge, day)?, start_of(Comparison::Lt, next_day)?]);
                Ok(if comparison == Comparison::Eq { within } else { within.negated() })
            }
        }
    }

    /// Plain values stay one list, which an index can serve; any other entry is its own comparison.
    fn one_of(&mut self, item: &Syntax, list: &[Syntax]) -> Parsed<Expr> {
        let subject = self.expr(item)?;
        let mut size = 0;
        subject.visit(&mut |_| size += 1);
        let (mut values, mut tests) = (Vec::new(), Vec::new());
        for entry in list {
            match self.compare_with(Comparison::Eq, subject.clone(), entry) {
                Ok(Expr::Compare(Comparison::Eq, left, right)) if left.kind() == subject.kind() => match *right {
                    Expr::Literal(value) if !value.is_null() => values.push(value),
                    right => tests.push(Expr::compare(Comparison::Eq, *left, right)),
                },
                Ok(test) => tests.push(test),
                Err(fault) => self.faults.push(fault),
            }
            if size > 16 || tests.len() > 100 {
                return Err(Fault::new(item.at, "in takes a field on its left and plain values on its right."));
            }
        }
        if !values.is_empty() || tests.is_empty() {
            tests.push(Expr::In(Box::new(subject), values));
        }
        Ok(if tests.len() == 1 { tests.remove(0) } else { Expr::Or(tests) })
    }

    pub(super) fn call(&mut self, at: usize, name: &str, function: Function, arguments: &[Syntax]) -> Parsed<Expr> {
        let tests_text =
            matches!(function, Function::Contains | Function::StartsWith | Function::EndsWith | Function::Like);
        if tests_text && let [Syntax { form: Form::Text(name), .. }, Syntax { form: Form::Text(_), .. }] = arguments {
            return Err(Fault::new(at, format!("{} is text. Write a field's name without quotes.", quote(name))));
        }
        let bind = |argument| if tests_text { self.expr_like(argument, &Type::Text) } else { self.expr(argument) };
        let arguments = arguments.iter().map(bind).collect::<Parsed<Vec<_>>>()?;
        let kinds: Vec<Type> = arguments.iter().map(Expr::kind).collect();
        let kind = function.result(&kinds).map_err(|takes| {
            Fault::new(
                at,
                format!("{name} takes {takes}, but got: {}.", crate::text::list(kinds.iter().map(Type::name))),
            )
        })?;
        // An id is not what a person means by `contains(customer, 'ada')`.
        if tests_text && let Expr::Field(path @ Path { kind: Type::Relation(object), .. }) = &arguments[0] {
            let (object, path) = (&self.scope.app.objects[*object], path.name(self.scope.app));
            if object.label != ID {
                self.notes.add(format!("{path} is an id; its label is {path}.{}.", object.fields[object.label].name));
            }
        }
        Ok(Expr::Call(function, arguments, kind))
    }

    pub(super) fn name(&mut self, dotted: &str) -> Result<Expr> {
        let Some(dotted) = dotted.strip_prefix('$') else {
            let (scope, object, rest) = self.record_of(dotted)?;
            self.mention(object.id, rest);
            return Ok(Expr::Field(Path {
                scope,
                ..Path::parse(self.scope.app, object, rest.unwrap_or("id"), self.notes)?
            }));
        };
        let mut names = dotted.split(['.', '/']);
        let name = names.next().unwrap_or_default();
        let single = self.scope.parameters.iter().filter(|parameter| !parameter.list);
        let kind = match single.clone().find(|parameter| parameter.name == name) {
            Some(parameter) => parameter.kind.clone(),
            None if name == "user" => Type::Text,
            None => return Err(names::unknown("variable", name, single.map(|p| p.name.as_str()).chain(["user"]))),
        };
        kind.target().into_iter().for_each(|object| self.mention(object, dotted.get(name.len() + 1..)));
        let start = Path { scope: 0, steps: Vec::new(), kind };
        let path = names.try_fold(start, |path, name| path.then(self.scope.app, name, self.notes))?;
        Ok(Expr::Variable(name.to_owned(), path))
    }

    fn mention(&mut self, object: ObjectId, dotted: Option<&str>) {
        self.mentions.extend(dotted.map(|dotted| (object, dotted.as_ptr().addr(), dotted.len())));
    }

    /// The record that a path starts from, and the rest of the path.
    ///
    /// A path starts at the variable that it names, or else at the innermost record that has its first name and no variable.
    fn record_of<'p>(&self, dotted: &'p str) -> Result<(usize, &'a Object, Option<&'p str>)> {
        let (first, rest) = dotted.split_once(['.', '/']).map_or((dotted, None), |(first, rest)| (first, Some(rest)));
        if let Some(scope) = self.records.iter().rposition(|(variable, _)| variable.as_deref() == Some(first)) {
            return Ok((scope, self.records[scope].1, rest));
        }
        let mut unnamed = self.records.iter().enumerate().rev().filter(|(_, (variable, _))| variable.is_none());
        let innermost = unnamed.clone().next();
        let owner = unnamed.find(|(_, (_, object))| object.member(first, &mut Notes::default()).is_ok());
        let (scope, (_, object)) = owner.or(innermost).ok_or_else(|| {
            Error::invalid(format!(
                "There is no record here, so {} is no field. Parameters start with $.",
                quote(first)
            ))
        })?;
        Ok((scope, object, Some(dotted)))
    }

    /// What [`Expr::Any`] needs to know of the list that `dotted` names: its parent, its object and its link.
    pub(super) fn children(&mut self, dotted: &str) -> Result<(Path, ObjectId, FieldId)> {
        let (scope, start, rest) = self.record_of(dotted)?;
        self.mention(start.id, rest);
        let rest = rest.unwrap_or_default();
        let (via, name) = rest.rsplit_once(['.', '/']).unwrap_or(("id", rest));
        let parent = Path { scope, ..Path::parse(self.scope.app, start, via, self.notes)? };
        let object = parent.identifies().ok_or_else(|| Error::invalid(format!("{} is not a relation.", quote(via))))?;
        let object = &self.scope.app.objects[object];
        match names::find(name, object.members())? {
            Some(Member::Children(children)) => {
                self.notes.read_as(name, &children.name);
                Ok((parent, children.object, children.link))
            }
            Some(Member::Field(_, Field { kind: Type::Relations(target), .. })) => {
                Ok((Path { scope, ..Path::parse(self.scope.app, start, rest, self.notes)? }, *target, ID))
            }
            _ => {
                Err(names::unknown(&format!("list of {}", object.name), name, object.children.iter().map(|c| &c.name)))
            }
        }
    }
}

pub(super) fn on_the_wall(instant: Expr) -> Expr {
    Expr::Call(Function::Local, vec![instant], Type::LocalTime)
}

fn variable(name: &str, kind: Type) -> Expr {
    Expr::Variable(name.to_owned(), Path { scope: 0, steps: Vec::new(), kind })
}
