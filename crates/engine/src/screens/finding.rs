//! The action that narrows a list: its offer, and what its parameters do to the list's plan.

use docent_model::app::{ID, Member};
use docent_model::definition::Matching;
use docent_model::expr::{Comparison, Expr, Function, Path, Scope, Values};
use docent_model::names::{self, Named, Notes};
use docent_model::text::words;
use docent_model::{App, Call, Error, Json, JsonMap, Object, Problems, Result, Row, Type, Value, read_text};
use serde_json::json;

use super::FIND;
use super::place::Place;
use crate::answer::{Input, Offer};
use crate::catalog::Arguments;
use crate::read::{Desk, ListPlan};
use crate::tools::records::QUERY;

const MOST_PARAMETERS: usize = 100;

/// A parameter is one of the page's own, else one of `list_records`', else a field to match.
pub fn narrowed<'a>(
    desk: &Desk,
    place: &Place,
    mut plan: ListPlan<'a>,
    parameters: &JsonMap,
    notes: &mut Notes,
) -> Result<ListPlan<'a>> {
    let own = place.page().map_or(&[][..], |page| &page.parameters);
    let (object, mut problems, mut query) = (plan.object, Problems::default(), JsonMap::new());
    if parameters.len() > MOST_PARAMETERS {
        return Err(Error::invalid(format!("At most {MOST_PARAMETERS} are allowed.")).at("parameters"));
    }
    for (name, value) in parameters {
        let is_blank = value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty());
        let matched = match names::find(name, own.iter())? {
            Some(parameter) => Ok((parameter.name(), parameter.path.clone(), parameter.matching)),
            None if names::find(name, QUERY.iter())?.is_some() => {
                query.insert(name.clone(), value.clone());
                continue;
            }
            None => match names::find(name, object.members())? {
                Some(Member::Field(id, field)) => Ok((
                    field.name(),
                    Path::to(object, id),
                    if field.kind.is_free_text() { Matching::Contains } else { Matching::Equals },
                )),
                _ => {
                    let known = own.iter().map(Named::name).chain(QUERY.iter().map(Named::name));
                    Err(names::unknown("parameter here", name, known.chain(object.fields.iter().map(Named::name))))
                }
            },
        };
        if let Some((meant, path, matching)) = problems.keep(name, matched).filter(|_| !is_blank) {
            notes.read_as(name, meant);
            problems.keep(meant, narrow(desk.app(), &mut plan, &path, matching, value, notes));
        }
    }
    let (arguments, _) = Arguments::read_some("this screen", &QUERY, query, notes, &mut problems);
    problems.finish(plan.with(&desk.access, &arguments, notes))
}

fn narrow(
    app: &App,
    plan: &mut ListPlan,
    path: &Path,
    matching: Matching,
    value: &Json,
    notes: &mut Notes,
) -> Result<()> {
    let text =
        |value: &Json| value.as_bool().map_or_else(|| read_text(value).map(String::from), |flag| Ok(flag.to_string()));
    let scope = Scope::of(app, plan.object);
    if path.kind.is_json() && path.kind.target().is_none() {
        return Err(Error::invalid(format!("A {} field cannot be matched.", path.kind.name())));
    }
    let condition = match (matching, value) {
        (Matching::Search, _) => return plan.search_for(&text(value)?),
        (Matching::Equals, Json::Array(options)) if (1..=100).contains(&options.len()) => Expr::Or(
            options
                .iter()
                .map(|option| scope.test(path, Comparison::Eq, &text(option)?, notes))
                .collect::<Result<_>>()?,
        ),
        (Matching::Equals, _) => scope.test(path, Comparison::Eq, &text(value)?, notes)?,
        (Matching::AtLeast, _) => scope.test(path, Comparison::Ge, &text(value)?, notes)?,
        (Matching::AtMost, _) => scope.test(path, Comparison::Le, &text(value)?, notes)?,
        (Matching::Contains, _) => {
            let holds = |part: &str| {
                Expr::Call(
                    Function::Contains,
                    vec![Expr::Field(path.clone()), Expr::Literal(part.into())],
                    Type::Boolean,
                )
            };
            Expr::And(
                text(value)?
                    .trim()
                    .splitn(32, char::is_whitespace)
                    .filter(|part| !part.is_empty())
                    .map(holds)
                    .collect(),
            )
        }
    };
    plan.conditions.push(condition);
    Ok(())
}

/// Its call has a value from `sample`, so that it finds something.
pub fn offer(desk: &Desk, place: &Place, object: &Object, sample: Option<&Row>) -> Result<Offer> {
    let (app, own) = (desk.app(), place.page().map_or(&[][..], |page| &page.parameters));
    let kind = |path: &Path| path.identifies().map_or_else(|| path.kind.clone(), Type::Relation);
    let inputs: Vec<Input> = match own {
        [] => QUERY[..3].iter().map(Input::from).collect(),
        own => own
            .iter()
            .map(|parameter| match parameter.matching {
                Matching::Search | Matching::Contains => Input::typed(app, &parameter.name, &Type::Text),
                _ => Input::typed(app, &parameter.name, &kind(&parameter.path)),
            })
            .collect(),
    };
    let inputs = inputs.into_iter().chain(QUERY.iter().take(usize::from(!own.is_empty())).map(Input::from)).collect();
    let word = |value: &Value| words(value.text()).into_iter().find(|word| word.len() < 30).map(Json::from);
    let example = match (own.first(), sample) {
        (Some(parameter), Some(row)) => match (parameter.matching, desk.on(object, row).field(&parameter.path)?) {
            (Matching::Contains, value) => word(&value),
            (Matching::Search, _) => word(&row[object.label]),
            (_, value @ Value::Json(_)) => value.ids().first().map(|id| (*id).into()),
            (_, value) => Some(value.to_json()).filter(|json| !json.is_null() && json.to_string().len() < 80),
        }
        .map(|value| json!({&parameter.name: value})),
        (None, Some(row)) if object.label != ID => word(&row[object.label]).map(|word| json!({"search": word})),
        _ => None,
    };
    let example = example.or_else(|| own.is_empty().then(|| json!({"filter": Scope::of(app, object).example()})));
    let call = Call::new("render_screen", json!({"path": place.path(), "parameters": example}));
    Ok(Offer {
        name: FIND.to_owned(),
        label: format!("Find {}", object.plural.to_lowercase()),
        parameters: inputs,
        call,
    })
}
