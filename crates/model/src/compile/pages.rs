//! Purpose-built pages: finders, editors and dashboards.

use super::{about, check_names, derived, each, module_of, rules};
use crate::app::{Figure, ID, List, Operation, Page, PageAction, PageParameter};
use crate::definition::{self, Event, Layout, Matching};
use crate::expr::{Path, Scope};
use crate::names::{self, Notes};
use crate::query::Sort;
use crate::text::plural;
use crate::{App, Error, FieldId, Object, Problems, Result, Type};

pub fn add_pages(app: &mut App, written: &definition::App, problems: &mut Problems) {
    // A page can be reached with its module and object left out, so its name must stand alone.
    check_names("pages", written.pages.iter().map(|page| &page.name), problems);
    for page in &written.pages {
        let others = app.modules.iter().map(|module| &module.name).chain(app.objects.iter().map(|object| &object.name));
        if others.into_iter().any(|other| names::key(other) == names::key(&page.name)) {
            problems.add("pages", format!("The name {} belongs to a module or an object.", page.name));
        }
    }
    app.pages = written.pages.iter().filter_map(|written| page(app, written, problems)).collect();
}

fn page(app: &App, written: &definition::Page, problems: &mut Problems) -> Option<Page> {
    let place = |key: &str| format!("pages.{}.{key}", written.name);
    let object_named = |name: &Option<String>| match name.as_ref().or(written.object.as_ref()) {
        Some(name) => app.object(name, &mut Notes::default()),
        None => Err(Error::invalid("Name an object, here or on the page.")),
    };
    let is_form = written.r#type == Layout::Form;
    let is_board = written.r#type == Layout::Board || written.group_by.is_some();
    let shapes_list =
        !written.fields.is_empty() || written.filter.is_some() || !written.sort.is_empty() || written.limit.is_some();
    let needs_object =
        is_form || is_board || shapes_list || !written.parameters.is_empty() || !written.actions.is_empty();
    let object = if needs_object || written.object.is_some() {
        Some(problems.keep(&place("object"), object_named(&None))?)
    } else {
        None
    };
    if shapes_list && !written.lists.is_empty() {
        problems.add(&place("lists"), "With lists, give fields, filter, sort and limit inside each list.");
    }

    let own_list = object.map(|object| definition::List {
        name: plural(&object.name),
        fields: written.fields.clone(),
        filter: written.filter.clone(),
        sort: written.sort.clone(),
        limit: written.limit,
        ..Default::default()
    });
    let lists = if written.lists.is_empty() { own_list.as_slice() } else { &written.lists };
    check_names(&place("lists"), lists.iter().map(|list| &list.name), problems);
    let lists: Vec<List> = (lists.iter())
        .filter_map(|written| {
            let place = place(&format!("lists.{}", written.name));
            let object = problems.keep(&place, object_named(&written.object))?;
            Some(list(app, object, written, &place, problems))
        })
        .collect();
    if object.zip(lists.first()).is_some_and(|(object, list)| object.id != list.object) {
        problems.add(&place("lists"), "The first list shows the page's own object.");
    }

    let figures = (written.metrics.iter().enumerate())
        .filter_map(|(index, written)| {
            let place = place(&format!("metrics[{index}]"));
            let object = problems.keep(&place, object_named(&written.object))?;
            let filter =
                written.filter.as_ref().and_then(|f| rules::condition(Scope::of(app, object), f, &place, problems));
            let (function, field) = derived::split_metric(&written.value);
            let metric = problems.keep(&place, derived::metric(object, function, field))?;
            Some(Figure { label: written.label.clone(), object: object.id, metric, filter })
        })
        .collect();

    check_names(&place("parameters"), written.parameters.iter().map(|parameter| &parameter.name), problems);
    check_names(&place("actions"), written.actions.iter().map(|action| &action.name), problems);
    let parameters = (written.parameters.iter())
        .filter_map(|p| problems.keep(&place(&format!("parameters.{}", p.name)), parameter(app, object?, p)))
        .collect();
    let create = definition::PageAction {
        name: "create".to_owned(),
        label: written.title.clone(),
        fields: written.fields.clone(),
        ..Default::default()
    };
    let actions = if is_form && written.actions.is_empty() { &[create][..] } else { &written.actions };
    let actions = (actions.iter())
        .filter_map(|a| problems.keep(&place(&format!("actions.{}", a.name)), action(object?, a)))
        .collect();
    let board = object.filter(|_| is_board).and_then(|object| problems.keep(&place("groupBy"), board(object, written)));
    Some(Page {
        is_form,
        board,
        about: about(&written.name, &written.title, &written.description, &written.aliases),
        object: object.map(|object| object.id),
        module: module_of(&app.modules, written.module.as_ref()).or(object.and_then(|object| object.module)),
        parameters,
        lists,
        figures,
        actions,
    })
}

fn board(object: &Object, written: &definition::Page) -> Result<FieldId> {
    let is_choice = |field: &FieldId| matches!(object.fields[*field].kind, Type::Choice(_));
    let field = match &written.group_by {
        Some(name) => Some(object.field(name, &mut Notes::default())?),
        None => object.state.or_else(|| (0..object.fields.len()).find(is_choice)),
    };
    field.filter(is_choice).ok_or_else(|| Error::invalid("A board is grouped by a choice property."))
}

fn list(app: &App, object: &Object, written: &definition::List, place: &str, problems: &mut Problems) -> List {
    let columns = each(place, &written.fields, problems, |name, notes| Path::parse(app, object, name, notes));
    let sort = each(place, &written.sort, problems, |name, notes| Sort::parse(app, object, name, notes));
    if written.limit.is_some_and(|limit| !(1..=1000).contains(&limit)) {
        problems.add(place, "A limit is between 1 and 1000.");
    }
    List {
        about: about(&written.name, &written.title, "", &[]),
        object: object.id,
        columns: if columns.is_empty() { object.columns.clone() } else { columns },
        filter: written
            .filter
            .as_ref()
            .and_then(|filter| rules::condition(Scope::of(app, object), filter, place, problems)),
        filter_text: written.filter.clone(),
        sort: if sort.is_empty() { object.sort.clone() } else { sort },
        limit: written.limit.map(|limit| limit as usize),
    }
}

fn parameter(app: &App, object: &Object, written: &definition::PageParameter) -> Result<PageParameter> {
    let path = match written.r#match {
        Some(Matching::Search) => Path::to(object, ID),
        _ => Path::parse(app, object, written.field.as_ref().unwrap_or(&written.name), &mut Notes::default())?,
    };
    let matching =
        written.r#match.unwrap_or(if path.kind.is_free_text() { Matching::Contains } else { Matching::Equals });
    if path.kind.is_json() && path.kind.target().is_none() || matching == Matching::Contains && !path.kind.is_text() {
        return Err(Error::invalid(format!("A {} cannot be matched this way.", path.kind.name())));
    }
    Ok(PageParameter { about: about(&written.name, &None, "", &written.aliases), path, matching })
}

fn action(object: &Object, written: &definition::PageAction) -> Result<PageAction> {
    let wanted = written.run.as_ref().unwrap_or(&written.name);
    let (_, runs) = (object.operations().find(|(name, _)| name == wanted)).ok_or_else(|| {
        names::unknown(&format!("action of {}", object.name), wanted, object.operations().map(|(name, _)| name))
    })?;
    let fields = written.fields.iter().map(|name| match object.field(name, &mut Notes::default())? {
        field if object.is_writable(field) && matches!(runs, Operation::Write(Event::Create | Event::Update)) => {
            Ok(field)
        }
        _ => Err(Error::invalid(format!("{wanted} cannot write {name}."))),
    });
    let fields: Vec<FieldId> = fields.collect::<Result<_>>()?;
    let mut left_out =
        (1..object.fields.len()).filter(|field| object.fields[*field].is_needed() && !fields.contains(field));
    if let Some(field) = left_out.find(|_| runs == Operation::Write(Event::Create) && !fields.is_empty()) {
        return Err(Error::invalid(format!(
            "A new {} needs {}, so it must be among the fields.",
            object.name, object.fields[field].name
        )));
    }
    Ok(PageAction {
        about: about(&written.name, &written.label, "", &[]),
        runs,
        id: written.id.clone().unwrap_or_else(|| "id".to_owned()),
        fields,
    })
}
