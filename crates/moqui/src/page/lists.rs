//! A page's lists. They are read from the markup, since Moqui's JSON for a list leaves out what is shown as a link.

use docent_model::JsonMap;
use docent_source::site::{Grid, Line, Way};
use heck::ToLowerCamelCase;
use indexmap::IndexMap;

use super::controls::{self, is_button};
use super::{forms, way};
use crate::element::Element;

#[derive(Default)]
pub struct Lists {
    pub grids: Vec<Grid>,
    /// A row's cells, by the id of each form that is in it or that it has a button of.
    pub rows: IndexMap<String, JsonMap>,
    /// The links in rows, but for each row's first.
    pub ways: Vec<Way>,
}

pub fn is_list(element: &Element) -> bool {
    element.has_class("q-table") && element.attribute("id").ends_with("_table")
}

/// Sets a grid's place in its whole list, and the way to its next page.
pub fn paginate(grid: &mut Grid, count: Option<u64>, (index, size): (u64, u64)) {
    (grid.total, grid.offset) = (count, index.saturating_mul(size));
    let has_more = count.is_some_and(|count| grid.offset.saturating_add(size) < count);
    grid.next = has_more.then(|| JsonMap::from_iter([("pageIndex".to_owned(), index.saturating_add(1).into())]));
}

impl Lists {
    /// `around` are the values of the form that holds the whole list, if one does.
    pub fn add(&mut self, table: &Element, around: &JsonMap, is_aside: bool) {
        let id = table.attribute("id").trim_end_matches("_table");
        let section = |class: &'static str| table.children.iter().filter(move |child| child.has_class(class));
        let headings = section("thead").flat_map(|head| head.outermost(&|element| element.has_class("th")));
        let titles = |heading: &Element| {
            let titles = heading.outermost(&|element| element.has_class("form-title")).into_iter();
            titles.map(|title| controls::text(title, &JsonMap::new()).to_lower_camel_case()).collect()
        };
        let titles: Vec<Vec<String>> = headings.map(titles).collect();
        let mut grid = Grid { name: id.to_owned(), is_aside, ..Grid::default() };
        let rows = section("tbody")
            .flat_map(|body| &body.children)
            .filter(|row| row.has_class("tr") && !row.has_class("last"));
        for (index, row) in rows.enumerate() {
            let own = row.named("m-form").next().and_then(forms::values);
            let cells = cells(row, forms::without_index(id).0, &titles, own.as_ref().unwrap_or(around));
            let buttons =
                row.descendants().filter(|element| is_button(element)).filter_map(|button| button.get("form"));
            for form in buttons.map(str::to_owned).chain([format!("{id}_{index}")]) {
                self.rows.insert(form, cells.clone());
            }
            let mut ways = row.descendants().filter_map(way);
            let way = ways.next();
            let keys = way.iter().flat_map(|way| way.parameters.clone());
            // A column of the same name may show the key's label.
            let mut whole: JsonMap = keys.collect();
            for (name, value) in cells {
                let is_taken = whole.get(&name).is_some_and(|key| *key != value);
                whole.insert(if is_taken { format!("{name}Shown") } else { name }, value);
            }
            let is_other = |other: &Way| {
                way.as_ref().is_none_or(|way| (&way.path, &way.parameters) != (&other.path, &other.parameters))
            };
            self.ways.extend(ways.filter(is_other));
            grid.lines.push(Line { cells: whole, way });
        }
        if let Some(pager) = table.descendants().find(|element| element.name == "m-form-paginate") {
            let paging = controls::literal_of(pager, ":paginate");
            let [count, index, size] = ["count", "pageIndex", "pageSize"].map(|key| paging[key].as_u64());
            paginate(&mut grid, count, index.zip(size).unwrap_or_default());
        }
        self.grids.push(grid);
    }
}

/// A column holds several fields. Each is called by its own name where the markup tells that, or else by its title.
fn cells(row: &Element, list: &str, titles: &[Vec<String>], values: &JsonMap) -> JsonMap {
    let mut cells = JsonMap::new();
    let mut add = |name: String, text: String| match cells.get_mut(&name) {
        _ if text.is_empty() || name.ends_with("Button") => {}
        Some(known) => *known = format!("{}; {text}", known.as_str().unwrap_or_default()).into(),
        None => _ = cells.insert(name, text.into()),
    };
    for (index, column) in row.outermost(&|element| element.has_class("td")).into_iter().enumerate() {
        let titles = titles.get(index).map_or(&[][..], Vec::as_slice);
        let fields = column.outermost(&|element| element.has_class("form-group"));
        for (position, field) in fields.iter().enumerate() {
            let title =
                titles.get(if titles.len() == fields.len() { position } else { 0 }).filter(|title| !title.is_empty());
            let name = field_name(field, list).or(title.cloned()).unwrap_or_else(|| format!("column{}", index + 1));
            add(name, controls::text(field, values));
        }
    }
    for below in row.outermost(&|element| element.has_class("form-list-sub-row-cell")) {
        below
            .outermost(&|element| element.name == "tr")
            .iter()
            .for_each(|line| add("details".to_owned(), controls::text(line, values)));
    }
    cells
}

fn field_name(field: &Element, list: &str) -> Option<String> {
    let name = |element| match (Element::attribute(element, "id"), controls::name(element)) {
        // A link's id is `List_field_row_transition`.
        (id, _) if element.name == "m-link" => id.strip_prefix(list)?.strip_prefix('_')?.split('_').next(),
        (_, "") => controls::interpolated(&element.text),
        (_, name) => Some(name),
    };
    let shown = field.outermost(&|element| element.name == "m-container-dialog" || name_is_told(element));
    shown.into_iter().find_map(name).map(|name| forms::without_index(name).0.to_owned())
}

fn name_is_told(element: &Element) -> bool {
    matches!(&*element.name, "m-link" | "m-display")
        || element.has("v-model")
        || controls::interpolated(&element.text).is_some()
}
