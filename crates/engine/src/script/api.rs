//! The functions that a script can call. `docs/scripts.md` describes them.

use std::sync::Arc;

use docent_model::expr::{Expr, Function, Path, Scope};
use docent_model::names::{self, Notes};
use docent_model::query::{Select, Selection, Sort};
use docent_model::text::token;
use docent_model::{Json, JsonMap, Object, Problems, Result, Row, Type, Value, expected};
use rhai::{Array, Dynamic, EvalAltResult, FuncRegistration, Module, NativeCallContext};

use super::{Host, values};
use crate::write::{Hand, Session};

/// A function's arguments, as JSON. One that was left out is null.
struct Given([Json; 4]);

type Implementation = fn(&Arc<Session>, Given) -> Result<Dynamic>;

/// Each function with the fewest and the most arguments that it takes.
const FUNCTIONS: &[(&str, usize, usize, Implementation)] = &[
    ("get", 2, 2, get),
    ("find", 1, 4, find),
    ("count", 1, 3, count),
    ("create", 2, 2, create),
    ("update", 3, 3, update),
    ("increment", 3, 3, increment),
    ("delete", 2, 2, delete),
    ("run", 3, 4, run),
    ("now", 0, 0, |session, _| Ok(session.desk.time().to_string().into())),
    ("today", 0, 0, |session, _| Ok(session.desk.today().to_string().into())),
    ("add_days", 2, 2, |session, given| on_times(session, Function::AddDays, given)),
    ("days_between", 2, 2, |session, given| on_times(session, Function::DaysBetween, given)),
];

pub fn names() -> impl Iterator<Item = &'static str> {
    FUNCTIONS.iter().map(|(name, ..)| *name).chain(["number"])
}

pub fn takes_object(function: &str) -> bool {
    names().take_while(|name| *name != "now").any(|name| name == function)
}

type Outcome = Result<Dynamic, Box<EvalAltResult>>;

pub fn module() -> Module {
    let mut module = Module::new();
    for &(name, fewest, most, implementation) in FUNCTIONS {
        let call = move |context: NativeCallContext, given: &[Dynamic]| call(&context, name, implementation, given);
        // The first argument's type tells these from Rhai's own `get` and `find` on maps, lists and text.
        for arity in fewest..=most {
            let function = FuncRegistration::new(name).with_volatility(true);
            _ = match arity {
                0 => function.set_into_module(&mut module, move |c: NativeCallContext| call(c, &[])),
                1 => function.set_into_module(&mut module, move |c: NativeCallContext, a: &str| call(c, &[a.into()])),
                2 => function.set_into_module(&mut module, move |c: NativeCallContext, a: &str, b: Dynamic| {
                    call(c, &[a.into(), b])
                }),
                3 => function
                    .set_into_module(&mut module, move |c: NativeCallContext, a: &str, b: Dynamic, d: Dynamic| {
                        call(c, &[a.into(), b, d])
                    }),
                _ => function.set_into_module(
                    &mut module,
                    move |c: NativeCallContext, a: &str, b: Dynamic, d: Dynamic, e: Dynamic| {
                        call(c, &[a.into(), b, d, e])
                    },
                ),
            };
        }
    }
    module.set_native_fn("number", |number: rust_decimal::Decimal| -> Outcome {
        Ok(Dynamic::from(values::Number(number)))
    });
    module.set_native_fn("number", |number: i64| -> Outcome { Ok(number.into()) });
    module.set_native_fn("to_string", |number: &mut values::Number| -> Outcome {
        Ok(number.0.normalize().to_string().into())
    });
    // Rhai's own `sleep` is beyond the reach of the time limit.
    module.set_native_fn("sleep", |_: i64| -> Outcome {
        Err(EvalAltResult::ErrorFunctionNotFound("sleep".into(), rhai::Position::NONE).into())
    });
    module
}

fn call(context: &NativeCallContext, name: &str, implementation: Implementation, arguments: &[Dynamic]) -> Outcome {
    let stop = || Box::new(EvalAltResult::ErrorTerminated(Dynamic::UNIT, context.call_position()));
    let host = context.tag().and_then(|tag| tag.read_lock::<Host>()).ok_or_else(stop)?.clone();
    let mut given = Given(Default::default());
    let read = given
        .0
        .iter_mut()
        .zip(arguments)
        .try_for_each(|(slot, argument)| values::to_json(argument).map(|json| *slot = json));
    read.and_then(|()| implementation(&host.session, given)).map_err(|error| {
        let (line, object) =
            (context.call_position().line().unwrap_or_default(), arguments.first().map(Dynamic::to_string));
        let error = host.session.blame(error, &format!("{name} {} (line {line})", token(&object.unwrap_or_default())));
        host.failure.lock().get_or_insert(error);
        stop()
    })
}

impl Given {
    fn object<'a>(&self, session: &'a Session) -> Result<&'a Object> {
        session.app().object(self.0[0].as_str().unwrap_or_default(), &mut Notes::default())
    }

    fn record<'a>(&self, session: &'a Session) -> Result<(&'a Object, Row)> {
        let object = self.object(session)?;
        Ok((object, session.find(object, &docent_model::read_text(&self.0[1])?, Hand::Script)?))
    }

    fn map(&self, index: usize) -> Result<JsonMap> {
        match &self.0[index] {
            Json::Null => Ok(JsonMap::new()),
            Json::Object(map) => Ok(map.clone()),
            other => Err(expected("a map like #{field: value}", other)),
        }
    }

    /// A map of values to match, or a filter and the values of its `$names`.
    fn selection(&self, session: &Session) -> Result<Selection> {
        let (app, object, notes) = (session.app(), self.object(session)?, &mut Notes::default());
        if let Json::String(filter) = &self.0[1] {
            let filter = Scope { given: Some(&self.map(2)?), ..Scope::of(app, object) }.condition(filter, notes)?;
            return Ok(Selection::new(object, filter.filled(&session.desk.subject(None))?));
        }
        self.map(1)?.iter().try_fold(Selection::new(object, None), |records, (name, json)| {
            let field = object.field(name, notes)?;
            Ok(records.and(match object.fields[field].kind.read_loosely(json, &app.zone, notes)? {
                Value::Null => Expr::is_empty(Path::to(object, field)),
                value => Expr::equals(object, field, value),
            }))
        })
    }
}

fn read_back(session: &Session, object: &Object, id: &str) -> Result<Dynamic> {
    session.desk.get(object, id)?.map_or(Ok(Dynamic::UNIT), |row| values::with_lines(&session.desk, object, &row))
}

fn get(session: &Arc<Session>, given: Given) -> Result<Dynamic> {
    match &given.0[1] {
        Json::Null => Ok(Dynamic::UNIT),
        id => read_back(session, given.object(session)?, &docent_model::read_text(id)?),
    }
}

fn find(session: &Arc<Session>, given: Given) -> Result<Dynamic> {
    let object = given.object(session)?;
    let keys = given.0[2..].iter().filter_map(Json::as_str).flat_map(|keys| keys.split(','));
    let sort = keys.map(|key| Sort::parse(session.app(), object, key, &mut Notes::default())).collect::<Result<_>>()?;
    let select = Select { sort, ..Select::records(given.selection(session)?, values::MOST_RECORDS) };
    let rows = session.in_script_time(|| session.desk.all(select))?;
    Ok(rows.iter().map(|row| values::with_lines(&session.desk, object, row)).collect::<Result<Array>>()?.into())
}

fn count(session: &Arc<Session>, given: Given) -> Result<Dynamic> {
    let records = given.selection(session)?;
    Ok(session.in_script_time(|| session.desk.count(&records))?.cast_signed().into())
}

fn create(session: &Arc<Session>, given: Given) -> Result<Dynamic> {
    let object = given.object(session)?;
    read_back(session, object, &session.create(object, &given.map(1)?, Hand::Script)?)
}

fn update(session: &Arc<Session>, given: Given) -> Result<Dynamic> {
    let (object, row) = given.record(session)?;
    session.update(object, &row, &given.map(2)?, Hand::Script).map(|()| Dynamic::UNIT)
}

fn increment(session: &Arc<Session>, given: Given) -> Result<Dynamic> {
    let (object, row) = given.record(session)?;
    session.increment(object, &row, &given.map(2)?).map(|()| Dynamic::UNIT)
}

fn delete(session: &Arc<Session>, given: Given) -> Result<Dynamic> {
    let (object, row) = given.record(session)?;
    session.delete(object, &row, Hand::Script).map(|()| Dynamic::UNIT)
}

fn run(session: &Arc<Session>, given: Given) -> Result<Dynamic> {
    let (object, row) = given.record(session)?;
    let (what, name) = (format!("action of {}", object.name), docent_model::read_text(&given.0[2])?);
    let action = names::pick(&what, &name, object.actions.iter(), &mut Notes::default())?;
    let output = session.act(action, Some((object, &row)), &given.map(3)?, Hand::Script, Problems::default())?;
    Ok(output.value.unwrap_or_default())
}

fn on_times(session: &Session, function: Function, given: Given) -> Result<Dynamic> {
    let zone = &session.app().zone;
    let read = |json: &Json| {
        let kind = json.as_str().map_or(Type::Integer, |text| match text.len() {
            ..=10 => Type::Date,
            _ if text.parse::<jiff::Timestamp>().is_ok() => Type::DateTime,
            _ => Type::LocalTime,
        });
        kind.read(json, zone, &mut Notes::default())
    };
    Ok(values::value(&function.apply(&[read(&given.0[0])?, read(&given.0[1])?], zone)?))
}
