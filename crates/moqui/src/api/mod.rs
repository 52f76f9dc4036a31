//! The service REST APIs as screens: a resource's GET is its data, and its other methods are its actions.

mod swagger;

use std::sync::Arc;

use docent_model::names::{self, Notes};
use docent_model::naming::Taken;
use docent_model::{Code, Error, Json, JsonMap, Problems, Result};
use docent_remote::Response;
use docent_source::site::{Address, Case, Deed, Grid, Line, Sheet, Slot, Way};
use heck::ToTitleCase;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;
pub use swagger::Api;
use swagger::{Operation, Resource, id_in};

use crate::screens::Moqui;
use crate::session::Session;
use crate::submit::Route;
use crate::{address, page, reply};

pub const ROOT: &str = "_api";
/// Moqui has no list of its APIs. These come with it, and components name the rest.
pub const STOCK: [&str; 2] = ["mantle", "moqui"];
const IN_ID: &AsciiSet = &NON_ALPHANUMERIC.remove(b'_').remove(b'-').remove(b'.');

/// The framework's own API manages accounts and reads any record.
pub fn is_for_admins(api: &str) -> bool {
    api == "moqui"
}

pub fn entrance() -> Way {
    Way { label: "Service API".to_owned(), is_menu: true, path: ROOT.to_owned(), ..Way::default() }
}

impl Session {
    pub fn api(&self, name: &str) -> Result<Arc<Api>> {
        self.apis.get_or(name, || {
            let response = self.get(&format!("/rest/service.swagger/{name}.json"), &JsonMap::new())?;
            Ok(Api::read(&reply::successful(response)?.json()))
        })
    }
}

impl Moqui<'_> {
    /// `segments` follow the root.
    pub fn locate_in_api(&self, segments: &[&str], parameters: &JsonMap, notes: &mut Notes) -> Result<Address> {
        let Some((name, segments)) = segments.split_first() else {
            return Ok(Address { path: ROOT.to_owned(), ..Address::default() });
        };
        let not_found = |error: Error| error.with_code(Code::NotFound).at("path");
        let name = names::pick("API", name, self.atlas.apis.keys(), notes).map_err(not_found)?;
        let (api, mut path, mut action) = (self.session.api(name)?, String::new(), None);
        for (index, segment) in segments.iter().enumerate() {
            let children: Vec<&str> = children(&api, &path).map(|(child, _)| address::last(child)).collect();
            let is_action =
                api.resources.get(&path).is_some_and(|own| own.writes.iter().any(|write| write.name() == *segment));
            match names::find(segment, children.iter())? {
                _ if is_action && index + 1 == segments.len() => action = Some((*segment).to_owned()),
                Some(child) => path = format!("{path}/{child}").trim_start_matches('/').to_owned(),
                None => return Err(not_found(names::unknown("resource here", segment, children.iter()))),
            }
        }
        let ids = api.resources.get(&path).into_iter().flat_map(Resource::ids);
        let subject = address::given(ids, parameters);
        let place = format!("{name}/{path}");
        Ok(Address { path: whole_path(name, &path), place, action, subject, is_for_admins: is_for_admins(name) })
    }

    pub fn api_sheet(&self, address: &Address, view: &JsonMap, notes: &mut Notes) -> Result<Sheet> {
        let mut sheet = Sheet { path: address.path.clone(), subject: address.subject.clone(), ..Sheet::default() };
        let Some((name, path)) = address.place.split_once('/') else {
            let ways = self.atlas.apis.keys().map(|name| way(name, "", name, JsonMap::new())).collect();
            return Ok(Sheet {
                title: entrance().label,
                description: "Moqui's services, by REST.".to_owned(),
                ways,
                ..sheet
            });
        };
        let api = self.session.api(name)?;
        let resource =
            api.resources.get(path).ok_or_else(|| Error::new(Code::NotFound, "The API has no such resource."))?;
        sheet.title = if path.is_empty() { api.title.clone() } else { path.to_title_case() };
        let above = api.resources.get(address::parent(path)).filter(|_| !path.is_empty());
        let within = |resource: &Resource| {
            sheet.subject.clone().into_iter().filter(|(id, _)| resource.ids().any(|own| own == id)).collect()
        };
        sheet.ways = above.map(|above| way(name, address::parent(path), "Up", within(above))).into_iter().collect();
        let needs: Vec<String> =
            resource.ids().filter(|id| !sheet.subject.contains_key(*id)).map(str::to_owned).collect();
        if !needs.is_empty() {
            return Ok(Sheet { needs: Some(needs), ..sheet });
        }

        let url = url(name, resource, &sheet.subject)?;
        let filters = resource.reading.iter().flat_map(|reading| &reading.slots);
        let mut problems = Problems::default();
        for (given, value) in view {
            let is_modifier = ["_op", "_ic", "_not", "_from", "_thru"]
                .iter()
                .filter_map(|end| given.strip_suffix(end))
                .any(|name| filters.clone().any(|slot| slot.name == name));
            let name = if is_modifier {
                Ok(given)
            } else {
                names::pick("parameter of this resource", given, filters.clone(), notes).map(|slot| &slot.name)
            };
            sheet.view.extend(problems.keep(given, name).map(|name| (name.clone(), value.clone())));
        }
        problems.check()?;
        let in_force = |slot: &Slot| Slot {
            value: sheet.view.get(&slot.name).cloned().unwrap_or_default(),
            is_required: false,
            ..slot.clone()
        };
        sheet.filters =
            filters.filter(|slot| !matches!(&*slot.name, "pageIndex" | "orderByField")).map(in_force).collect();
        let mut record = JsonMap::new();
        if let Some(reading) = &resource.reading {
            sheet.description = docent_model::naming::line(&reading.description);
            let first_page =
                reading.slots.iter().any(|slot| slot.name == "pageIndex").then(|| ("pageIndex".to_owned(), json!(0)));
            match self.session.get(&url, &first_page.into_iter().chain(sheet.view.clone()).collect())? {
                response if response.is_success() => record = add_data(&mut sheet, address::last(path), &response),
                // It may want a parameter, which the sheet goes on to offer.
                response if response.status == 400 => sheet.notes.push(reply::failure(&response).message.clone()),
                response => return Err(reply::failure(&response)),
            }
        }
        for (child, below) in children(&api, path) {
            let label = below.reading.iter().chain(&below.writes).map(|operation| operation.summary.clone()).next();
            sheet.ways.push(way(
                name,
                child,
                &label.unwrap_or_else(|| address::last(child).to_owned()),
                sheet.subject.clone(),
            ));
            let Some(id) = id_in(address::last(&below.template)) else { continue };
            for line in sheet.grids.iter_mut().take(1).flat_map(|grid| &mut grid.lines) {
                // A list of bare ids has them under `value`.
                let Some(value) = line.cells.get(id).or(line.cells.get("value")) else { continue };
                let parameters = sheet.subject.clone().into_iter().chain([(id.to_owned(), value.clone())]).collect();
                line.way = Some(Way { is_menu: false, ..way(name, child, &address::text(value), parameters) });
            }
        }
        let (route, mut taken) = (Route { screen: address.place.clone(), url, ..Route::default() }, Taken::default());
        sheet.deeds =
            resource.writes.iter().map(|write| deed(write, &mut taken, &route, &sheet.subject, &record)).collect();
        Ok(sheet)
    }
}

fn children<'a>(api: &'a Api, path: &'a str) -> impl Iterator<Item = (&'a String, &'a Resource)> {
    api.resources.iter().filter(move |(own, _)| !own.is_empty() && address::parent(own) == path)
}

fn whole_path(api: &str, path: &str) -> String {
    format!("{ROOT}/{api}/{path}").trim_end_matches('/').to_owned()
}

fn way(api: &str, path: &str, label: &str, parameters: JsonMap) -> Way {
    Way {
        label: label.to_owned(),
        is_menu: true,
        is_for_admins: is_for_admins(api),
        path: whole_path(api, path),
        parameters,
    }
}

fn url(api: &str, resource: &Resource, ids: &JsonMap) -> Result<String> {
    let segment = |segment: &str| match id_in(segment).and_then(|id| Some((id, address::text(ids.get(id)?)))) {
        Some((id, value)) if value.contains('/') || value.trim_matches('.').is_empty() => {
            Err(Error::invalid("This cannot be an id in a URL.").at(id))
        }
        Some((_, value)) => Ok(utf8_percent_encode(&value, IN_ID).to_string()),
        None => Ok(segment.to_owned()),
    };
    Ok(format!("/rest/s1/{api}/{}", resource.template.split('/').map(segment).collect::<Result<Vec<_>>>()?.join("/")))
}

/// `record` is what the resource's GET gave.
fn deed(write: &Operation, taken: &mut Taken, route: &Route, ids: &JsonMap, record: &JsonMap) -> Deed {
    let is_edit = write.method == "PATCH" && write.slots.iter().any(|slot| record.contains_key(&slot.name));
    let present = |slot: &Slot| record.get(&slot.name).filter(|_| is_edit).map(|value| address::text(value).into());
    // A form of nothing but extras may be sent empty, as a step such as placing an order is.
    let is_step = !is_edit
        && !ids.is_empty()
        && (write.method == "DELETE" || write.method == "POST" && !write.summary.starts_with("create"));
    let slot = |slot: &Slot| Slot { value: present(slot).unwrap_or_default(), is_extra: is_step, ..slot.clone() };
    let route = json!(Route { method: Some(write.method.clone()), sends_only_changes: true, ..route.clone() });
    Deed {
        name: taken.claim(&write.name()),
        aliases: vec![write.method.clone()],
        label: write.summary.to_title_case(),
        remark: docent_model::naming::line(&write.description),
        is_edit,
        cases: vec![Case {
            slots: write.slots.iter().map(slot).collect(),
            fixed: ids.clone(),
            shown: JsonMap::new(),
            route,
        }],
    }
}

/// An answer's lists become grids and the rest facts. Gives the answer, where it is one record.
fn add_data(sheet: &mut Sheet, name: &str, response: &Response) -> JsonMap {
    let Json::Object(answer) = response.json() else {
        sheet.grids.push(paged_grid(name, response));
        return JsonMap::new();
    };
    let is_paging = |key: &str| {
        answer.iter().any(|(list, value)| {
            value.is_array() && key.strip_prefix(list).is_some_and(|end| end == "Count" || end.starts_with("Page"))
        })
    };
    for (key, value) in answer.iter().filter(|(key, _)| !is_paging(key)) {
        match value {
            Json::Array(rows) if rows.is_empty() && !answer.contains_key(&format!("{key}Count")) => {}
            Json::Array(rows) => {
                let number = |end: &str| answer.get(&format!("{key}{end}")).and_then(Json::as_u64);
                sheet.grids.push(grid(key, rows, ["Count", "PageIndex", "PageSize"].map(number)));
            }
            Json::Object(inner) => {
                sheet.facts.extend(cells(inner).into_iter().map(|(name, value)| (format!("{key}.{name}"), value)))
            }
            _ => sheet.facts.extend(cells(&JsonMap::from_iter([(key.clone(), value.clone())]))),
        }
    }
    answer
}

/// For an answer that is a list, with its paging in headers.
pub fn paged_grid(name: &str, response: &Response) -> Grid {
    let number = |header: &str| response.header(header)?.parse().ok();
    grid(
        name,
        response.json().as_array().map_or(&[], Vec::as_slice),
        ["x-total-count", "x-page-index", "x-page-size"].map(number),
    )
}

fn grid(name: &str, rows: &[Json], [count, index, size]: [Option<u64>; 3]) -> Grid {
    let cells =
        |row: &Json| row.as_object().map_or_else(|| JsonMap::from_iter([("value".to_owned(), row.clone())]), cells);
    let lines = rows.iter().map(|row| Line { cells: cells(row), way: None }).collect();
    let mut grid = Grid { name: name.to_owned(), lines, ..Grid::default() };
    page::paginate(&mut grid, count, (index.unwrap_or_default(), size.unwrap_or(rows.len() as u64)));
    grid
}

/// A record's values, with its times, which come as milliseconds, in ISO 8601.
pub fn cells(record: &JsonMap) -> JsonMap {
    let cell = |(name, value): (&String, &Json)| {
        let is_time = ["Date", "Time", "Stamp", "date"].iter().any(|end| name.ends_with(end));
        let time = value.as_i64().filter(|milliseconds| is_time && *milliseconds > 1 << 32);
        let time = time.and_then(|milliseconds| jiff::Timestamp::from_millisecond(milliseconds).ok());
        (name.clone(), time.map_or_else(|| value.clone(), |time| time.to_string().into()))
    };
    record.iter().filter(|(name, value)| !value.is_null() && *name != "_entity").map(cell).collect()
}
