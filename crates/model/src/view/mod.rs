//! An app as one role sees it: a smaller app, in which what is hidden does not exist.
//!
//! Whatever reads names, draws screens or suggests works on that app, and so cannot tell of anything else. Its queries
//! are put into the whole app's terms here, with the role's row filters.

mod project;
mod sight;
mod translate;

use std::sync::Arc;

pub use sight::Grant;
use sight::Sight;
use translate::{Ids, Translator};

use crate::app::Action;
use crate::expr::{Expr, Path, Values};
use crate::query::{Aggregate, Columns, Select, Selection};
use crate::role::{Permission, Role};
use crate::{App, Error, Object, Result};

pub struct View {
    pub role: String,
    pub app: Arc<App>,
    /// Whether the role may write anything at all.
    pub writes: bool,
    /// The role's permission for whatever has none of its own.
    pub otherwise: Permission,
    whole: Arc<App>,
    /// For each of the whole app's objects.
    grants: Vec<Grant>,
    /// The app's own actions that may be run.
    actions: Vec<String>,
    /// From the whole app to this one, and back. There are none where the two are the same.
    ids: Option<(Ids, Ids)>,
}

impl View {
    pub fn new(whole: &Arc<App>, role: &Role) -> Self {
        let sight = Sight::of(whole, role);
        let ids = sight.is_narrowed().then(|| Ids::both_ways(&sight));
        let app = ids.as_ref().map_or_else(|| Arc::clone(whole), |(inward, _)| Arc::new(project::app(&sight, inward)));
        let acts = |actions: &[Action], open: &[String]| actions.iter().any(|a| !a.read_only && open.contains(&a.name));
        let mut grants = whole.objects.iter().zip(&sight.grants);
        let writes = !role.otherwise.writes.is_empty()
            || acts(&whole.actions, &sight.actions)
            || grants.any(|(object, grant)| !grant.writes.is_empty() || acts(&object.actions, &grant.actions));
        let Sight { grants, actions, .. } = sight;
        Self {
            role: role.name.clone(),
            app,
            writes,
            otherwise: role.otherwise.clone(),
            whole: Arc::clone(whole),
            grants,
            actions,
            ids,
        }
    }

    pub fn is_whole(&self) -> bool {
        self.ids.is_none()
    }

    /// An object of the whole app as the role sees it, if it does.
    pub fn seen<'a>(&'a self, whole: &Object) -> Option<&'a Object> {
        let id = self.ids.as_ref().map_or(Some(whole.id), |(inward, _)| inward.objects[whole.id]);
        id.map(|id| &self.app.objects[id])
    }

    /// The whole app's object behind one that the role sees.
    pub fn behind(&self, seen: &Object) -> &Object {
        let id = self.ids.as_ref().and_then(|(_, outward)| outward.objects[seen.id]);
        &self.whole.objects[id.unwrap_or(seen.id)]
    }

    pub fn grant(&self, seen: &Object) -> &Grant {
        &self.grants[self.behind(seen).id]
    }

    /// The actions that may be run: an object's, or the app's own.
    pub fn actions(&self, seen: Option<&Object>) -> &[String] {
        seen.map_or(&self.actions, |object| &self.grant(object).actions)
    }

    /// `values` fills in the variables of the row filters.
    pub fn select(&self, select: &Select, values: &dyn Values) -> Result<Select> {
        let Some(mut translator) = self.outward() else { return Ok(select.clone()) };
        let object = &self.app.objects[select.from.object];
        let columns = match &select.columns {
            Columns::These(paths) => paths.iter().map(|path| translator.path(path)).collect::<Option<_>>(),
            _ => (0..object.fields.len()).map(|field| translator.path(&Path::to(object, field))).collect(),
        };
        let sort = select.sort.iter().map(|sort| translator.sort(sort)).collect::<Option<_>>();
        let (columns, sort) = columns.zip(sort).ok_or_else(untranslated)?;
        let from = self.selection(&select.from, translator, values)?;
        Ok(Select { from, columns: Columns::These(columns), sort, limit: select.limit, cursor: select.cursor.clone() })
    }

    pub fn aggregate(&self, query: Aggregate, values: &dyn Values) -> Result<Aggregate> {
        let Some(mut translator) = self.outward() else { return Ok(query) };
        let [keys, figures] = [&query.keys, &query.figures]
            .map(|all| all.iter().map(|expr| translator.expr(expr)).collect::<Option<_>>().ok_or_else(untranslated));
        Ok(Aggregate {
            from: self.selection(&query.from, translator, values)?,
            keys: keys?,
            figures: figures?,
            ..query
        })
    }

    fn outward(&self) -> Option<Translator<'_>> {
        self.ids.as_ref().map(|(_, outward)| Translator::new(outward, &self.whole))
    }

    fn selection(&self, seen: &Selection, mut translator: Translator, values: &dyn Values) -> Result<Selection> {
        let object = self.behind(&self.app.objects[seen.object]);
        let filter = seen.filter.as_ref().map(|filter| translator.expr(filter).ok_or_else(untranslated)).transpose()?;
        translator.reach(object.id);
        let mut records = Selection {
            search: seen.search.clone(),
            spelling: seen.spelling.clone(),
            ..Selection::new(object, filter)
        };
        for &object in &translator.reached {
            let rows = self.grants[object].readable();
            records.within.extend(rows.map(|rows| rows.filled(values)).transpose()?.map(|rows| (object, rows)));
        }
        // The text index holds the words of hidden fields too, so each match is checked against those in sight.
        let is_seen = |field: &usize| self.ids.as_ref().is_none_or(|(inward, _)| inward.has(object.id, *field));
        if !seen.search.is_empty() && !object.searched().all(|field| is_seen(&field)) {
            for word in &seen.search {
                records = records.and(Expr::has_word(object, object.searched().filter(is_seen), word));
            }
        }
        Ok(records)
    }
}

fn untranslated() -> Error {
    Error::internal("a query names what its app does not have")
}
