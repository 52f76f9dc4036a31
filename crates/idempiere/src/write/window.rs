//! Asking a window what its defaults and callouts make of a record, with `$save=false`.

use docent_model::app::ID;
use docent_model::{Code, FieldId, Json, JsonMap, Result, Row, Type, Value};
use docent_remote::Method;
use serde_json::json;

use super::NEW;
use super::filling::is_changed;
use crate::backend::{Record, refusal};
use crate::define::clause::Clause;
use crate::dictionary::{Kind, Mark, Tab, Window, slug};
use crate::mapping::{Bound, written};
use crate::source::Exchange;

/// A role may lack a window, so a few are tried.
const MOST_TRIED: usize = 3;

impl Exchange {
    /// A plugin from before April 2026 would save. So it is first shown a record without a name, which it cannot.
    pub fn heeds_previews(&self) -> Result<bool> {
        let (session, dictionary) = (self.session()?, self.dictionary());
        if let Some(known) = session.previews.get() {
            return Ok(*known);
        }
        let needs_name = |window: &&Window| {
            let (tab, table) = (&window.tabs[0], &dictionary.tables[&window.tabs[0].table]);
            let name = table.column("Name").filter(|name| name.is(Mark::Mandatory) && name.is(Mark::Displayed));
            !tab.is_read_only && name.is_some_and(|name| name.default.is_empty() && matches!(name.kind, Kind::Text(_)))
        };
        let listed = match session.get("/windows") {
            Err(error) if matches!(error.code, Code::Forbidden | Code::NotFound) => Json::Null,
            listed => listed?,
        };
        let own = listed["windows"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|own| dictionary.windows.get(&own["id"].as_i64()?));
        let mut heeds = false;
        for window in own.filter(needs_name).take(3 * MOST_TRIED) {
            let path = format!("/windows/{}?$save=false", slug(&window.wording.title));
            match session.ask(Method::POST, &path, Some(&json!({})))?.status {
                200 => heeds = true,
                403 | 404 => continue,
                _ => {}
            }
            break;
        }
        Ok(*session.previews.get_or_init(|| heeds))
    }

    /// The requests that would save the record in a window, the usual one first, each with that tab's condition.
    fn window_routes(&self, bound: Bound, row: &Row, is_new: bool) -> Result<Vec<(String, Clause<'_>)>> {
        let (dictionary, mut routes) = (self.dictionary(), Vec::new());
        let clause = |tab: &Tab, of: Bound, row: &Row| {
            Some(Clause::of(dictionary, tab)).filter(|clause| clause.admits(|column| of.value(row, column).clone()))
        };
        let mut windows: Vec<_> = dictionary
            .windows
            .iter()
            .filter(|(_, own)| own.tabs.iter().any(|tab| tab.table == bound.table.name))
            .collect();
        windows.sort_by_key(|(id, window)| {
            (Some(**id) != bound.table.window, !Clause::of(dictionary, &window.tabs[0]).is_whole)
        });
        for (_, window) in windows {
            let (header, start) = (&window.tabs[0], format!("/windows/{}", slug(&window.wording.title)));
            let is_near = |(index, tab): &(usize, &Tab)| {
                tab.table == bound.table.name && !tab.is_read_only && (*index == 0 || tab.above == Some(0))
            };
            let Some((index, tab)) = window.tabs.iter().enumerate().find(is_near) else { continue };
            let Some(own) = clause(tab, bound, row).filter(|_| routes.len() < MOST_TRIED) else { continue };
            let parent = tab.parent.as_ref().map_or("", |(_, link)| bound.value(row, link).text());
            if index > 0 {
                let Ok(headers) = self.of_table(&header.table) else { continue };
                let found = self.record(headers.object.id, parent)?.filter(|_| !parent.starts_with(NEW));
                if found.and_then(|parent| clause(header, headers, &parent)).is_none() {
                    continue;
                }
            }
            let path = match (is_new, index) {
                (true, 0) => start,
                (true, _) => format!("{start}/tabs/{}/{parent}/{}", slug(&header.title), slug(&tab.title)),
                (false, _) => format!("{start}/tabs/{}/{}", slug(&tab.title), row[ID].text()),
            };
            routes.push((format!("{path}?$save=false"), own));
        }
        Ok(routes)
    }

    /// The caller's own values stay as they are. Tells whether a window has answered.
    pub(super) fn fill_from_window(&self, bound: Bound, before: Option<&Row>, row: &mut Row) -> Result<bool> {
        let is_open =
            before.is_none_or(|own| own[ID].text().parse::<u32>().is_ok() && !bound.value(own, "Processed").is_true());
        let routes = if is_open { self.window_routes(bound, row, before.is_none())? } else { Vec::new() };
        if routes.is_empty() || !self.heeds_previews()? {
            return Ok(false);
        }
        let (given, open): (Vec<FieldId>, Vec<FieldId>) =
            (1..row.len()).partition(|&field| is_changed(before, row, field));
        let is_known = |field: &&FieldId| {
            bound.object.fields[**field].kind.target().is_none() || !row[**field].text().starts_with(NEW)
        };
        let sent = given.iter().filter(is_known).filter(|field| self.is_sent(bound, **field));
        let body: JsonMap = sent
            .filter_map(|&field| bound.column(field).map(|own| (own.name.clone(), written(own, &row[field]))))
            .collect();
        for (path, clause) in routes {
            let method = if before.is_some() { Method::PUT } else { Method::POST };
            let response = self.session()?.ask(method, &path, Some(&body.clone().into()))?;
            match response.status {
                200 => {}
                401 | 403 | 404 => continue,
                _ => {
                    let note = format!("Its window could not preview this. {}", refusal(&response, true).message);
                    self.pending.lock().warn(note, false);
                    break;
                }
            }
            let shown = Record::from(response.json());
            for &field in &open {
                let (value, kind) = (bound.read(&shown, field), &bound.object.fields[field].kind);
                // A number in angle brackets is only proposed, and a link of -1 is none.
                let is_real =
                    !value.is_null() && !value.text().starts_with(if kind.target().is_some() { '-' } else { '<' });
                let is_fixed =
                    self.is_sent(bound, field) && bound.column(field).is_some_and(|own| !own.is(Mark::Updatable));
                if is_real && (before.is_none() || !is_fixed && *kind != Type::DateTime) {
                    row[field] = value;
                }
            }
            for (field, value) in clause.equalities().filter_map(|(column, value)| Some((bound.field(column)?, value)))
            {
                if row[field] == Value::Null && before.is_none() {
                    row[field] = value.clone();
                }
            }
            return Ok(true);
        }
        Ok(false)
    }
}
