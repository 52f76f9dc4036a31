//! State machines, validations, locks, hooks and actions.

use super::{about, check_names, derived, each, module_of, shape};
use crate::app::{Action, Hook, Lock, Reversal, Rule, Script};
use crate::expr::{Expr, Scope};
use crate::names::{self, Named, Notes};
use crate::{App, Error, FieldId, Object, Problems, Result, Type, definition};

pub fn add_rules(app: &mut App, written: &definition::App, problems: &mut Problems) {
    for (id, object) in written.objects.iter().enumerate() {
        let place = |key: &str| format!("objects.{}.{key}", object.name);
        let state =
            object.state.as_ref().and_then(|name| problems.keep(&place("state"), state(&app.objects[id], name)));
        app.objects[id].state = state;

        let scope = Scope::of(app, &app.objects[id]);
        let validations = rules(scope, &object.validations, &place("validations"), problems);
        let locks = locks(scope, &app.objects[id], &object.locks, &place("locks"), problems);
        let hooks = hooks(scope, &object.hooks, &place("hooks"), problems);
        let actions = actions(scope, &object.actions, &place("actions"), problems);
        let object = &mut app.objects[id];
        (object.validations, object.locks, object.hooks, object.actions) = (validations, locks, hooks, actions);
    }
    app.actions =
        actions(Scope { app, object: None, parameters: &[], given: None }, &written.actions, "actions", problems);
}

fn state(object: &Object, name: &str) -> Result<FieldId> {
    let field = object.field(name, &mut Notes::default())?;
    match &object.fields[field] {
        crate::Field { kind: Type::Choice(_), default: Some(Expr::Literal(_)), .. } => Ok(field),
        _ => Err(Error::invalid("A state is a choice property whose default is the first state.")),
    }
}

pub fn condition(scope: Scope, source: &str, place: &str, problems: &mut Problems) -> Option<Expr> {
    problems.keep(place, scope.condition(source, &mut Notes::default()))
}

pub fn reason(text: &str, place: &str, problems: &mut Problems) -> String {
    if text.trim().is_empty() {
        problems.add(place, "Give a reason: it is what a refused caller reads.");
    }
    text.trim().to_owned()
}

fn rules(scope: Scope, written: &[definition::Rule], place: &str, problems: &mut Problems) -> Vec<Rule> {
    let rule = |(index, rule): (usize, &definition::Rule)| {
        let reason = reason(&rule.reason, &format!("{place}[{index}]"), problems);
        Some(Rule { check: condition(scope, &rule.check, &format!("{place}[{index}].check"), problems)?, reason })
    };
    written.iter().enumerate().filter_map(rule).collect()
}

fn locks(
    scope: Scope,
    object: &Object,
    written: &[definition::Lock],
    place: &str,
    problems: &mut Problems,
) -> Vec<Lock> {
    let lock = |(index, lock): (usize, &definition::Lock)| {
        let place = format!("{place}[{index}]");
        let fields = each(&format!("{place}.fields"), &lock.fields, problems, |name, notes| {
            object.member(name, notes).map(|member| member.name().to_owned())
        });
        let reason = reason(&lock.reason, &place, problems);
        Some(Lock { when: condition(scope, &lock.when, &format!("{place}.when"), problems)?, reason, fields })
    };
    written.iter().enumerate().filter_map(lock).collect()
}

fn hooks(scope: Scope, written: &[definition::Hook], place: &str, problems: &mut Problems) -> Vec<Hook> {
    let hook = |(index, hook): (usize, &definition::Hook)| {
        let place = format!("{place}[{index}]");
        if hook.before.is_empty() && hook.after.is_empty() {
            problems.add(&place, "Say when it runs, as in before: [create, update] or after: [delete].");
        }
        let when = hook
            .when
            .as_ref()
            .and_then(|source| problems.keep(&format!("{place}.when"), derived::value(scope, source, &Type::Boolean)));
        let script = Script { place: format!("{place}.script"), source: hook.script.clone() };
        Hook { before: hook.before.clone(), after: hook.after.clone(), when, script }
    };
    written.iter().enumerate().map(hook).collect()
}

fn actions(scope: Scope, written: &[definition::Action], place: &str, problems: &mut Problems) -> Vec<Action> {
    let built_in = definition::Event::ALL.map(|event| event.name().to_owned());
    check_names(place, built_in.iter().chain(written.iter().map(|action| &action.name)), problems);
    let action = |own: &definition::Action| {
        let place = format!("{place}.{}", own.name);
        let undo = problems.keep(&format!("{place}.undo"), reversal(own, written)).unwrap_or(Reversal::None);
        action(scope, own, undo, &place, problems)
    };
    written.iter().map(action).collect()
}

fn reversal(action: &definition::Action, beside: &[definition::Action]) -> Result<Reversal> {
    let Some(given) = &action.undo else { return Ok(Reversal::Restore) };
    let others = beside.iter().filter(|other| !other.read_only && other.name != action.name);
    let choices = ["restore", "none"].into_iter().chain(others.clone().map(|other| other.name.as_str()));
    let name = names::pick("way to undo", given, choices, &mut Notes::default())?;
    let is_given = |name: &str| action.parameters.iter().any(|parameter| parameter.name == name);
    let is_lacking =
        |p: &&definition::Property| p.required && p.default.is_null() && p.default_from.is_none() && !is_given(&p.name);
    match (name, others.filter(|other| other.name == name).flat_map(|other| &other.parameters).find(is_lacking)) {
        ("restore", _) => Ok(Reversal::Restore),
        ("none", _) => Ok(Reversal::None),
        (_, Some(lacking)) => {
            Err(Error::invalid(format!("{name} needs {}, which is no parameter of this action.", lacking.name)))
        }
        _ => Ok(Reversal::Compensate(name.to_owned())),
    }
}

fn action(scope: Scope, written: &definition::Action, undo: Reversal, place: &str, problems: &mut Problems) -> Action {
    let parameters = parameters(scope, &written.parameters, &format!("{place}.parameters"), problems);
    let scope = Scope { parameters: &parameters, ..scope };
    let mut states = |key: &str, names: &[String]| {
        each(&format!("{place}.{key}"), names, problems, |name, notes| {
            match scope.object.and_then(|object| Some(&object.fields[object.state?].kind)) {
                Some(Type::Choice(states)) => names::pick("state", name, states.iter(), notes).cloned(),
                _ => Err(Error::invalid("from and to need an object that names its state property in state.")),
            }
        })
    };
    let (from, to) = (states("from", &written.from), states("to", written.to.as_slice()).pop());
    let set = (written.set.iter())
        .filter_map(|(name, source)| problems.keep(&format!("{place}.set.{name}"), assignment(scope, name, source)))
        .collect();
    if written.read_only && (written.to.is_some() || !written.set.is_empty()) {
        problems.add(place, "A readOnly action cannot have to or set.");
    }
    if written.call.is_some() && written.script.is_some() {
        problems.add(place, "An action has a call or a script, not both.");
    }
    if written.module.is_some() && scope.object.is_some() {
        problems.add(place, "Only an action of the app has a module.");
    }
    let guards = rules(scope, &written.guards, &format!("{place}.guards"), problems);
    let script = written.script.clone().map(|source| Script { place: format!("{place}.script"), source });
    let module = module_of(&scope.app.modules, written.module.as_ref());
    let about = about(&written.name, &written.label, &written.description, &written.aliases);
    Action {
        about,
        read_only: written.read_only,
        internal: written.internal,
        parameters,
        from,
        to,
        guards,
        set,
        script,
        call: written.call.clone(),
        module,
        undo,
    }
}

fn parameters(
    scope: Scope,
    written: &[definition::Property],
    place: &str,
    problems: &mut Problems,
) -> Vec<crate::Field> {
    // On a screen, `id` names the record that the action runs on.
    let taken = scope.object.map(|_| "id".to_owned());
    check_names(place, taken.iter().chain(written.iter().map(|parameter| &parameter.name)), problems);
    let parameter = |written: &definition::Property| {
        let place = format!("{place}.{}", written.name);
        let mut field = shape::field(scope.app, written, &place, problems);
        if written.unique || written.index || written.read_only || written.formula.is_some() || written.rollup.is_some()
        {
            problems.add(&place, "A parameter has no unique, index, readOnly, formula or rollup.");
        }
        if written.number_format.is_some() || written.filter.is_some() {
            problems.add(&place, "A parameter has no numberFormat or filter.");
        }
        if let Type::Relation(_) = field.kind {
            field.about.aliases.push(format!("{}_id", written.name));
        }
        if let Some(source) = &written.default_from {
            field.default = problems.keep(&format!("{place}.defaultFrom"), derived::value(scope, source, &field.kind));
        }
        field
    };
    written.iter().map(parameter).collect()
}

fn assignment(scope: Scope, name: &str, source: &str) -> Result<(FieldId, Expr)> {
    let object = scope.object.ok_or_else(|| Error::invalid("Only an object's action can set fields."))?;
    let field = object.field(name, &mut Notes::default())?;
    if field == crate::app::ID
        || object.state == Some(field)
        || object.fields[field].derived.is_some()
        || object.fields[field].numbering.is_some()
    {
        return Err(Error::invalid("An id, a state, a formula, a rollup or a number cannot be set."));
    }
    Ok((field, derived::value(scope, source, &object.fields[field].kind)?))
}
