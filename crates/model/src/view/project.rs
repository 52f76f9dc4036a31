//! The app that is left when what a role may not see is taken out.
//!
//! It is only ever read from, so it has no scripts or formulas. It keeps the guards and locks that the role could judge
//! for itself: to show the outcome of any other would tell of hidden data.

use std::collections::BTreeSet;

use super::sight::Sight;
use super::translate::{Ids, Translator};
use crate::app::{Action, Children, Figure, ID, List, Lock, Module, Numbering, Page, PageAction, PageParameter, Rule};
use crate::expr::{Expr, Path};
use crate::{App, Field, FieldId, Object, Type};

struct Projection<'a> {
    sight: &'a Sight<'a>,
    ids: &'a Ids,
    /// It has its fields, and nothing that refers to them yet.
    shape: &'a App,
}

pub fn app(sight: &Sight, ids: &Ids) -> App {
    let whole = sight.app;
    let seen = || whole.objects.iter().filter(|object| ids.objects[object.id].is_some());
    let shape = App { objects: seen().map(|object| shape(sight, ids, object)).collect(), ..App::absent("") };
    let projection = Projection { sight, ids, shape: &shape };
    let mut objects: Vec<Object> = seen().map(|object| projection.object(object)).collect();
    let mut pages: Vec<Page> = whole.pages.iter().filter_map(|page| projection.page(page)).collect();

    let mut actions: Vec<Action> = whole.actions.iter().map(|action| projection.action(action, true)).collect();
    let mut places: Vec<&mut usize> = objects.iter_mut().filter_map(|object| object.module.as_mut()).collect();
    places.extend(pages.iter_mut().filter_map(|page| page.module.as_mut()));
    for action in &mut actions {
        action.module = action.module.filter(|_| sight.actions.contains(&action.name));
    }
    places.extend(actions.iter_mut().filter_map(|action| action.module.as_mut()));
    let with_parents = |module: usize| std::iter::successors(Some(module), |module| whole.modules[*module].parent);
    let used: Vec<usize> =
        BTreeSet::from_iter(places.iter().flat_map(|module| with_parents(**module))).into_iter().collect();
    let place_of = |module: usize| used.binary_search(&module).unwrap_or_default();
    places.into_iter().for_each(|module| *module = place_of(*module));
    let module = |Module { about, parent }: &Module| Module { about: about.clone(), parent: parent.map(place_of) };
    App {
        about: whole.about.clone(),
        version: whole.version,
        zone: whole.zone.clone(),
        modules: used.iter().map(|&index| module(&whole.modules[index])).collect(),
        actions,
        objects,
        pages,
        ..App::absent("")
    }
}

fn shape(sight: &Sight, ids: &Ids, object: &Object) -> Object {
    let fields = object.fields.iter().enumerate().filter(|(id, _)| ids.has(object.id, *id)).map(|(_, whole)| {
        let is_out_of_reach = whole.kind.target().is_some_and(|target| !sight.grants[target].reads);
        let is_link = object.owner.is_some_and(|link| object.fields[link].name == whole.name);
        let is_closed = whole.derived.is_some() || sight.is_read_only(object, &whole.name);
        Field { read_only: whole.read_only || is_closed || is_out_of_reach && !is_link, ..field(ids, whole) }
    });
    Object { fields: fields.collect(), ..Object::default() }
}

fn field(ids: &Ids, whole: &Field) -> Field {
    let is_computed = whole.default.is_some() && whole.literal_default().is_none();
    Field {
        kind: ids.kind(&whole.kind),
        required: whole.required && !is_computed,
        default: whole.default.clone().filter(|_| !is_computed),
        derived: None,
        source: String::new(),
        numbering: whole.numbering.as_ref().map(|numbering| Numbering { format: numbering.format.clone(), when: None }),
        ..whole.clone()
    }
}

impl Projection<'_> {
    fn translator(&self) -> Translator<'_> {
        Translator::new(self.ids, self.shape)
    }

    fn judged(&self, check: &Expr) -> Option<Expr> {
        self.translator().expr(check).filter(|_| self.sight.can_judge(check))
    }

    fn rules(&self, rules: &[Rule]) -> Vec<Rule> {
        let rule = |rule: &Rule| Some(Rule { check: self.judged(&rule.check)?, reason: rule.reason.clone() });
        rules.iter().filter_map(rule).collect()
    }

    /// Where a related record's label is hidden, the relation stands in for it. A list is never left without columns.
    fn columns(&self, object: &Object, columns: &[Path]) -> Vec<Path> {
        let mut seen = Vec::new();
        for column in columns {
            let relation = Path::to(object, column.steps[0].1);
            let stand_in = Some(&relation).filter(|relation| relation.label(self.sight.app).as_ref() == Some(column));
            let column = self.translator().path(column).or_else(|| self.translator().path(stand_in?));
            seen.extend(column.filter(|column| !seen.contains(column)));
        }
        if seen.is_empty() { self.translator().path(&Path::to(object, ID)).into_iter().collect() } else { seen }
    }

    fn object(&self, whole: &Object) -> Object {
        let (id, field) = (self.ids.objects[whole.id].unwrap_or_default(), |field| self.ids.field(whole.id, field));
        let fields = self.shape.objects[id].fields.clone();
        let children =
            whole.children.iter().filter(|list| !self.sight.is_hidden(whole, &list.name)).filter_map(|list| {
                let (object, link) = self.ids.objects[list.object].zip(self.ids.field(list.object, list.link))?;
                Some(Children { name: list.name.clone(), object, link, ..*list })
            });
        let lock = |lock: &Lock| {
            Some(Lock { when: self.judged(&lock.when)?, reason: lock.reason.clone(), fields: lock.fields.clone() })
        };
        let state = whole.state.and_then(field);
        Object {
            id,
            about: whole.about.clone(),
            plural: whole.plural.clone(),
            module: whole.module,
            label: field(whole.label).unwrap_or(ID),
            id_format: whole.id_format.clone(),
            read_only: whole.read_only,
            table: whole.table.clone(),
            needs_id: whole.needs_id,
            owner: whole.owner.and_then(field).filter(|&link| matches!(fields[link].kind, Type::Relation(_))),
            children: children.collect(),
            columns: self.columns(whole, &whole.columns),
            sort: whole.sort.iter().filter_map(|sort| self.translator().sort(sort)).collect(),
            state,
            validations: self.rules(&whole.validations),
            locks: whole.locks.iter().filter_map(lock).collect(),
            actions: whole.actions.iter().map(|action| self.action(action, state.is_some())).collect(),
            fields,
            ..Object::default()
        }
    }

    /// Every action keeps its place in its list, whether or not the role may run it.
    fn action(&self, whole: &Action, has_state: bool) -> Action {
        Action {
            about: whole.about.clone(),
            read_only: whole.read_only,
            internal: whole.internal,
            parameters: whole.parameters.iter().map(|parameter| field(self.ids, parameter)).collect(),
            from: if has_state { whole.from.clone() } else { Vec::new() },
            to: whole.to.clone().filter(|_| has_state),
            guards: self.rules(&whole.guards),
            set: Vec::new(),
            script: None,
            call: whole.call.clone(),
            module: whole.module,
            undo: whole.undo.clone(),
        }
    }

    /// The outer `None` is a filter that reads what is hidden.
    fn filter(&self, filter: &Option<Expr>) -> Option<Option<Expr>> {
        filter.as_ref().map_or(Some(None), |filter| self.translator().expr(filter).map(Some))
    }

    fn list(&self, whole: &List) -> Option<List> {
        Some(List {
            about: whole.about.clone(),
            object: self.ids.objects[whole.object]?,
            columns: self.columns(&self.sight.app.objects[whole.object], &whole.columns),
            filter: self.filter(&whole.filter)?,
            filter_text: whole.filter_text.clone(),
            sort: whole.sort.iter().filter_map(|sort| self.translator().sort(sort)).collect(),
            limit: whole.limit,
        })
    }

    fn figure(&self, whole: &Figure) -> Option<Figure> {
        Some(Figure {
            label: whole.label.clone(),
            object: self.ids.objects[whole.object].filter(|_| self.sight.grants[whole.object].reads)?,
            metric: self.translator().metric(whole.object, whole.metric)?,
            filter: self.filter(&whole.filter)?,
        })
    }

    fn page(&self, whole: &Page) -> Option<Page> {
        let field = |field: FieldId| self.ids.field(whole.object?, field);
        let parameter = |whole: &PageParameter| {
            Some(PageParameter { about: whole.about.clone(), path: self.translator().path(&whole.path)?, ..*whole })
        };
        let action = |whole: &PageAction| {
            let fields: Vec<FieldId> = whole.fields.iter().filter_map(|&id| field(id)).collect();
            (fields.is_empty() == whole.fields.is_empty()).then(|| PageAction {
                about: whole.about.clone(),
                runs: whole.runs,
                id: whole.id.clone(),
                fields,
            })
        };
        let page = Page {
            about: whole.about.clone(),
            object: whole.object.and_then(|object| self.ids.objects[object]),
            board: whole.board.and_then(field),
            parameters: whole.parameters.iter().filter_map(parameter).collect(),
            lists: whole.lists.iter().filter_map(|list| self.list(list)).collect(),
            figures: whole.figures.iter().filter_map(|figure| self.figure(figure)).collect(),
            actions: whole.actions.iter().filter_map(action).collect(),
            ..*whole
        };
        let has_subject = match whole.object.and(whole.lists.first()) {
            Some(own) => self.list(own).is_some() && (!whole.is_form || !page.actions.is_empty()),
            None => !page.lists.is_empty() || !page.figures.is_empty(),
        };
        has_subject.then_some(page)
    }
}
