//! What keeps a caller from a wrong conclusion: why a list is empty, which lines fail a guard, which records look alike.

use docent_model::app::ID;
use docent_model::expr::{Comparison, Expr, Path, Values};
use docent_model::names::{self, Notes};
use docent_model::query::{Columns, Select, Selection};
use docent_model::text::{list_up_to, quote, token, words};
use docent_model::{Code, Json, JsonMap, Object, Result, Row, Type, Value};

use super::Desk;
use super::conditions::Subject;
use super::lookup::{beginning_like, folded_equals};

const MOST_SHOWN: usize = 3;
const MOST_COMPARED: usize = 100;
/// The likeness from which two labels may be one thing entered twice.
const TWIN: f64 = 0.88;

impl Desk {
    /// Notes the nearby queries that do find something.
    pub fn explain_nothing(&self, records: &Selection, notes: &mut Notes) -> Result<()> {
        let (app, object) = (self.app(), &self.app().objects[records.object]);
        let finds = |records: Selection| self.rows(records, 1).map(|mut rows| rows.pop());
        let singular: Vec<String> = records
            .search
            .iter()
            .map(|word| word.strip_suffix('s').filter(|stem| stem.len() > 2).unwrap_or(word).to_owned())
            .collect();
        if singular != records.search && finds(Selection { search: singular.clone(), ..records.clone() })?.is_some() {
            notes.add(format!("The search {} does find some.", quote(&singular.join(" "))));
        }
        for (field, target) in self.telling_relations(object).filter(|_| !records.search.is_empty()) {
            if let Some(row) = self.if_in_reach(finds(Selection::new(target, None).searching(&records.spelling)))? {
                let filter = quote(&format!("{} eq {}", field.name, docent_model::expr::text_literal(row[ID].text())));
                let own = format!("A search looks only at each {}'s own text.", object.noun());
                notes.add(format!(
                    "{own} It fits the {} {}: try the filter {filter}.",
                    target.noun(),
                    target.mention(&row)
                ));
            }
        }
        let mut exact = None;
        records.filter.iter().for_each(|filter| {
            filter.visit(&mut |part| {
                if let Expr::Compare(Comparison::Eq, left, right) = part
                    && let (Expr::Field(path), Expr::Literal(Value::Text(text))) = (&**left, &**right)
                    && path.scope == 0
                    && path.kind.is_free_text()
                {
                    exact = Some((path, text));
                }
            });
        });
        let Some((path, text)) = exact else { return Ok(()) };
        let (holder, field) = path.steps[path.steps.len() - 1];
        let holder = &app.objects[holder];
        let alike = Selection::new(holder, folded_equals(Path::to(holder, field), text)).searching(text);
        if let Some(row) = finds(alike)?.filter(|row| row[field].text() != text) {
            notes.add(format!(
                "eq is exact, and the {} is spelt {}.",
                holder.fields[field].name,
                quote(row[field].text())
            ));
        }
        Ok(())
    }

    /// A hint is not worth failing for, where an ERP keeps a table from this account or is half down.
    pub fn if_in_reach<T: Default>(&self, found: Result<T>) -> Result<T> {
        found.or_else(|error| match error.code {
            Code::Forbidden | Code::TooLarge | Code::Unavailable if self.access.is_erp() => Ok(T::default()),
            _ => Err(error),
        })
    }

    /// Existing records that a new one, with these values, may be a second entry of.
    pub fn look_alikes(&self, object: &Object, values: &JsonMap) -> Result<Vec<String>> {
        let mut found = indexmap::IndexSet::new();
        let telling = object
            .searched()
            .filter(|&field| field != ID && (field == object.label || object.fields[field].kind == Type::Email));
        for field in
            telling.filter(|&field| object.fields[field].derived.is_none() && object.fields[field].numbering.is_none())
        {
            let Some(given) = values.get(&object.fields[field].name).and_then(Json::as_str) else { continue };
            let digits = |text: &str| text.chars().filter(char::is_ascii_digit).collect::<String>();
            let is_twin = |other: &str| {
                let (a, b) = (words(given).concat(), words(other).concat());
                a == b || field == object.label && digits(&a) == digits(&b) && names::likeness(&a, &b) >= TWIN
            };
            if let Some(records) = beginning_like(object, given, 3) {
                let rows = self.if_in_reach(self.rows(records, MOST_COMPARED))?;
                found.extend(rows.iter().filter(|row| is_twin(row[field].text())).map(|row| object.mention(row)));
            }
        }
        Ok(found.into_iter().collect())
    }

    /// `customer.name "Ada", total 12.00`.
    pub fn describe(&self, paths: &[Path], row: &Row) -> String {
        let shown = paths.iter().zip(row).filter(|(path, value)| path.local() != Some(ID) && !value.is_null());
        shown
            .map(|(path, value)| format!("{} {}", path.name(self.app()), value.show(&path.kind, 60)))
            .collect::<Vec<_>>()
            .join(", ")
    }
}

impl Subject<'_> {
    /// For a check that every child must pass, the children that do not.
    pub(super) fn culprits(&self, desk: &Desk, check: &Expr) -> Result<Option<String>> {
        let Expr::Not(any) = check else { return Ok(None) };
        let Expr::Any { parent, object, link, condition } = &**any else { return Ok(None) };
        if condition.reads_children() || *link == ID {
            return Ok(None);
        }
        // The condition is taken out of its `any`, so the child becomes the record.
        let mut condition = condition.filled(self)?;
        condition.rewrite(&mut |part| {
            match part {
                Expr::Field(path) if path.scope == 0 => *part = Expr::Literal(self.field(path)?),
                Expr::Field(path) => path.scope = 0,
                _ => {}
            }
            Ok(())
        })?;
        let child = &desk.app().objects[*object];
        let mut paths = vec![Path::to(child, ID)];
        for path in condition.paths() {
            let relation = Path::to(child, path.steps[0].1).label(desk.app()).filter(|_| path.steps.len() > 1);
            relation
                .into_iter()
                .chain([path.clone()])
                .for_each(|path| paths.extend((!paths.contains(&path)).then_some(path)));
        }
        let from = Selection::by(child, *link, self.field(parent)?.text()).and(condition.clone());
        let page =
            desk.select(&Select { columns: Columns::These(paths.clone()), ..Select::records(from, MOST_COMPARED) })?;
        let shown = page.rows.iter().map(|row| format!("{} ({})", token(row[0].text()), desk.describe(&paths, row)));
        Ok(Some(format!(" See {}.", list_up_to(shown, MOST_SHOWN))))
    }
}
