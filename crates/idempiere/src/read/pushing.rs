//! The part of a filter that a backend can test. A test lets through every record that its filter would.

use docent_model::app::ID;
use docent_model::expr::{Comparison, Expr, Function, Path};
use docent_model::query::Selection;
use docent_model::text::{fold, runs, words};
use docent_model::{Code, Error, Result, Type, Value};
use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp};

use super::Query;
use crate::backend::{Test, is_plain_letter};
use crate::dictionary::{Column, Kind};
use crate::mapping::{Bound, among};

/// These keep a request's line within what a server takes.
pub const MOST_LISTED: usize = 200;
const MOST_ALTERNATIVES: usize = 30;
const MOST_LETTERS: usize = 200;
const MOST_WORD_TESTS: usize = 50;

pub struct Pushed {
    pub test: Test,
    /// Whether it lets nothing else through.
    pub is_exact: bool,
}

const NOTHING: Pushed = Pushed { test: Test::ALWAYS, is_exact: false };

fn exact(test: Test) -> Pushed {
    Pushed { is_exact: test != Test::ALWAYS, test }
}

fn joined(parts: Vec<Pushed>, join: fn(Vec<Test>) -> Test) -> Pushed {
    Pushed {
        is_exact: parts.iter().all(|part| part.is_exact),
        test: join(parts.into_iter().map(|part| part.test).collect()),
    }
}

impl Query<'_> {
    pub(super) fn push(&self, bound: Bound, condition: &Expr) -> Result<Pushed> {
        let each = |parts: &[Expr]| parts.iter().map(|part| self.push(bound, part)).collect::<Result<Vec<_>>>();
        Ok(match condition {
            Expr::And(parts) => joined(each(parts)?, Test::all),
            Expr::Or(parts) if parts.len() <= MOST_ALTERNATIVES => joined(each(parts)?, Test::any),
            Expr::Literal(value) => {
                Pushed { test: if value.is_true() { Test::ALWAYS } else { Test::NEVER }, is_exact: true }
            }
            _ => match own(bound, condition) {
                Some(pushed) => pushed,
                None => {
                    Pushed { test: self.through_relation(bound, condition)?.unwrap_or(Test::ALWAYS), is_exact: false }
                }
            },
        })
    }

    /// A condition on related records, as the few ids of those that may meet it.
    fn through_relation(&self, bound: Bound, condition: &Expr) -> Result<Option<Test>> {
        let (mut inner, object, [own, other]) = match condition {
            Expr::Any { parent, object, link, condition } if parent.local() == Some(ID) => {
                ((**condition).clone(), *object, [ID, *link])
            }
            _ => match condition.paths().first().map(|path| &path.steps[..]) {
                Some([(_, link), (object, _), ..]) => (condition.clone(), *object, [*link, ID]),
                _ => return Ok(None),
            },
        };
        let moved = inner.rewrite(&mut |part| {
            match part {
                Expr::Field(Path { scope: scope @ 1, .. }) if own == ID => *scope = 0,
                Expr::Field(Path { scope: 0, steps, .. }) if own != ID && steps.len() > 1 && steps[0].1 == own => {
                    _ = steps.remove(0)
                }
                part if part.path().is_some() => return Err(Error::invalid("it reads other records too")),
                _ => {}
            }
            Ok(())
        });
        let blank = vec![Value::Null; bound.object.fields.len()];
        let Some(column) = bound.stored(own).filter(|_| moved.is_ok() && !self.is_written(object)) else {
            return Ok(None);
        };
        // What holds with no related record cannot be found among the related ones.
        if own != ID && self.value(condition, &[&blank])?.is_true() {
            return Ok(None);
        }
        let related = self.bound(object);
        let test = self.push(related, &inner)?.test;
        let rows = match self.exchange.rows(
            related,
            test.clone(),
            false,
            if test == Test::ALWAYS { 1 } else { MOST_LISTED + 1 },
        ) {
            Err(error) if error.code == Code::Forbidden => return Ok(None),
            rows => rows?,
        };
        let ids: Vec<&str> = rows.iter().map(|row| row[other].text()).collect();
        Ok((test != Test::ALWAYS && ids.len() <= MOST_LISTED).then(|| among(column, &ids)))
    }
}

/// For a condition on one of the record's own columns.
fn own(bound: Bound, condition: &Expr) -> Option<Pushed> {
    let column = |expr: &Expr| match expr {
        Expr::Field(path) if path.scope == 0 => bound.stored(path.local()?),
        _ => None,
    };
    let flag = |expr: &Expr, flag: bool| Some(exact(Test::is(&column(expr)?.name, Value::Boolean(flag))));
    match condition {
        Expr::Field(_) => flag(condition, true),
        Expr::Not(inner) => match &**inner {
            Expr::Compare(Comparison::Eq, a, b) => own(bound, &Expr::Compare(Comparison::Ne, a.clone(), b.clone())),
            Expr::In(item, values) if values.len() <= MOST_ALTERNATIVES => {
                let column = column(item)?;
                Some(joined(values.iter().map(|value| compare(column, Comparison::Ne, value)).collect(), Test::all))
            }
            other => flag(other, false),
        },
        Expr::In(item, values) if values.len() <= MOST_LISTED => {
            let column = column(item)?;
            if values.iter().all(|value| matches!(value, Value::Text(text) if is_spellable(text))) {
                return Some(exact(among(column, &values.iter().map(Value::text).collect::<Vec<_>>())));
            }
            let each = values.iter().map(|value| compare(column, Comparison::Eq, value));
            (values.len() <= MOST_ALTERNATIVES).then(|| joined(each.collect(), Test::any))
        }
        Expr::Compare(comparison, a, b) => match (&**a, &**b) {
            (Expr::Literal(_), Expr::Field(_) | Expr::Call(..)) => {
                own(bound, &Expr::Compare(comparison.mirrored(), b.clone(), a.clone()))
            }
            (Expr::Field(path), Expr::Literal(Value::Text(id)))
                if path.local() == Some(ID) && bound.column(ID).is_none() =>
            {
                (*comparison == Comparison::Eq).then(|| Pushed { test: bound.by_ids(&[id]), is_exact: false })
            }
            (Expr::Call(function, arguments, _), Expr::Literal(value)) => {
                computed(bound, *function, column(arguments.first()?)?, *comparison, value)
            }
            (field, Expr::Literal(value)) => Some(compare(column(field)?, *comparison, value)),
            _ => None,
        },
        Expr::Call(function, arguments, _) => {
            let [subject, Expr::Literal(Value::Text(part))] = &arguments[..] else { return None };
            let subject = match subject {
                Expr::Call(Function::Lower | Function::Upper, inner, _) => inner.first()?,
                subject => subject,
            };
            let column = column(subject).filter(|column| matches!(column.kind, Kind::Text(_) | Kind::List(_)))?;
            match function {
                Function::Contains | Function::HasWord => {
                    Some(like(column, ["%", part, "%"], *function == Function::Contains))
                }
                Function::StartsWith => Some(like(column, ["", part, "%"], true)),
                Function::EndsWith => Some(like(column, ["%", part, ""], true)),
                _ => None,
            }
        }
        _ => None,
    }
}

fn is_spellable(text: &str) -> bool {
    (1..=MOST_LETTERS).contains(&text.len()) && text.chars().all(is_plain_letter) && text.trim() == text
}

fn compare(column: &Column, comparison: Comparison, value: &Value) -> Pushed {
    use Comparison::*;
    let name = || column.name.clone();
    let plain = |value: Value| Test::Compare(name(), comparison, value);
    let test = match (value, comparison) {
        (Value::Null, Eq | Ne) => return exact(Test::IsNull(name(), comparison == Eq)),
        (Value::Null, _) => Test::NEVER,
        (Value::Text(text), Eq | Ne) if is_spellable(text) || column.holds_numbers() => {
            match (among(column, &[text]), comparison) {
                (Test::Compare(_, _, value), _) => plain(value),
                (test, Eq) => test,
                _ => return NOTHING,
            }
        }
        (Value::Text(text), Eq) if matches!(column.kind, Kind::Text(_) | Kind::List(_)) => {
            return like(column, ["", text, "%"], false);
        }
        (Value::Text(id), _)
            if column.holds_numbers()
                && let Ok(id) = id.parse::<i32>() =>
        {
            plain(Value::Integer(id.into()))
        }
        (Value::Boolean(_), Eq | Ne) => plain(value.clone()),
        (Value::Integer(number), _) if column.kind == Kind::Number || i32::try_from(*number).is_ok() => {
            plain(value.clone())
        }
        (Value::Decimal(_), _) if column.kind == Kind::Number => plain(value.clone()),
        // A date's column may hold a time of day too, and an instant's a part of a second.
        (Value::Date(day), _) if let Ok(next) = day.tomorrow() => {
            span(column, comparison, [value.clone(), Value::Date(next)])
        }
        (Value::DateTime(at), _)
            if at.subsec_nanosecond() == 0
                && let Ok(next) = at.checked_add(SignedDuration::from_secs(1)) =>
        {
            span(column, comparison, [value.clone(), Value::DateTime(next)])
        }
        _ => return NOTHING,
    };
    exact(if comparison == Ne { Test::any([test, Test::IsNull(name(), true)]) } else { test })
}

/// Compares with all that lies from `start` up to `end`.
fn span(column: &Column, comparison: Comparison, [start, end]: [Value; 2]) -> Test {
    use Comparison::*;
    let test = |comparison: Comparison, value: &Value| Test::Compare(column.name.clone(), comparison, value.clone());
    match comparison {
        Eq => Test::all([test(Ge, &start), test(Lt, &end)]),
        Ne => Test::any([test(Lt, &start), test(Ge, &end)]),
        Lt | Ge => test(comparison, &start),
        Le => test(Lt, &end),
        Gt => test(Ge, &end),
    }
}

fn computed(
    bound: Bound,
    function: Function,
    column: &Column,
    comparison: Comparison,
    value: &Value,
) -> Option<Pushed> {
    let days = match (function, value) {
        (Function::Lower | Function::Upper, Value::Text(text))
            if comparison == Comparison::Eq && matches!(column.kind, Kind::Text(_)) =>
        {
            return Some(like(column, ["", text, "%"], false));
        }
        (Function::Year, Value::Integer(year @ 1..9999)) => {
            [Date::new(*year as i16, 1, 1).ok()?, Date::new(*year as i16 + 1, 1, 1).ok()?]
        }
        (Function::Date, Value::Date(day)) => [*day, day.tomorrow().ok()?],
        _ => return None,
    };
    let edge = |day: Date| match column.kind {
        Kind::Date => Some(Value::Date(day)),
        _ => bound
            .zone
            .to_timestamp(day.into())
            .ok()
            .filter(|at: &Timestamp| at.subsec_nanosecond() == 0)
            .map(Value::DateTime),
    };
    (comparison != Comparison::Ne).then_some(exact(span(column, comparison, [edge(days[0])?, edge(days[1])?])))
}

/// What a filter cannot spell becomes a wildcard, and so does an accented letter, which Docent reads as a plain one.
fn like(column: &Column, [before, text, after]: [&str; 3], may_be_exact: bool) -> Pushed {
    let letter = |letter: char| match letter.to_lowercase().to_string() {
        _ if !is_plain_letter(letter) || matches!(letter, '%' | '_') => "_".to_owned(),
        lower if fold(&lower) != lower => "%".to_owned(),
        lower => lower,
    };
    let pattern: String = text.chars().take(MOST_LETTERS).map(letter).collect();
    if pattern.trim_matches(['%', ' ']).is_empty() || text.chars().count() > MOST_LETTERS && after.is_empty() {
        return NOTHING;
    }
    let is_exact = may_be_exact && is_spellable(text) && !pattern.contains(['%', '_']);
    let spaced = |edge: &str| edge.replace(' ', "_");
    let pattern = if pattern.trim() == pattern { pattern } else { spaced(&pattern) };
    Pushed { test: Test::Like(column.name.clone(), format!("{before}{pattern}{after}")), is_exact }
}

/// For the longest words, the records that have each somewhere in their text.
pub fn search(bound: Bound, from: &Selection) -> Test {
    let fields =
        || bound.object.searched().filter_map(|field| Some((&bound.object.fields[field].kind, bound.stored(field)?)));
    let mut wanted: Vec<&String> = from.search.iter().collect();
    wanted.sort_by_key(|word| std::cmp::Reverse(word.len()));
    wanted.truncate((MOST_WORD_TESTS / fields().count().max(1)).max(1));
    let anywhere = |word: &String| {
        let spelt = runs(&from.spelling).find(|run| fold(run) == *word).unwrap_or(word);
        let keys =
            bound.table.keys.iter().filter_map(|key| bound.table.column(key)).filter(|_| bound.column(ID).is_none());
        Test::any(keys.map(|key| among(key, &[word])).chain(fields().map(|(kind, column)| {
            match (kind, &column.kind) {
                (Type::Choice(codes), _) => {
                    let codes =
                        codes.iter().filter(|code| words(code).iter().any(|own| own.starts_with(word.as_str())));
                    among(column, &codes.map(String::as_str).collect::<Vec<_>>())
                }
                (_, Kind::Text(_)) => like(column, ["%", spelt, "%"], false).test,
                _ => among(column, &[word]),
            }
        })))
    };
    Test::all(wanted.into_iter().map(anywhere))
}
