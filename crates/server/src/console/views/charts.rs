//! Charts of totals: on a dashboard, on an object's page of insights, and in the copilot's cards.

use docent_engine::answer::Table;
use docent_model::app::{self, ID};
use docent_model::names::Notes;
use docent_model::query::Metric;
use docent_model::{App, Json, Object, Result, Row, Type};
use maud::{Markup, html};
use serde_json::json;

use super::grid::{Column, Grid, number};
use crate::console::controls::{Controls, choice, input, required, titled};
use crate::console::parts::{embedded, text};
use crate::console::{Page, Seat, address};

const MOST_BARS: usize = 12;
const PERIODS: [&str; 5] = ["day(", "week(", "month(", "quarter(", "year("];

fn is_period(group: &str) -> bool {
    PERIODS.iter().any(|period| group.starts_with(period))
}

/// The first metric of each group: as columns over time, and otherwise as bars. Both are tables to a screen reader.
pub fn chart(grid: Grid, table: &Table, metrics: usize) -> Option<Markup> {
    let columns = grid.columns(&table.columns);
    let (keys, [metric, ..]) = columns.split_at_checked(columns.len().checked_sub(metrics)?)? else { return None };
    let is_timeline = is_period(keys.first()?.name);
    let mut rows: Vec<&Row> = table.rows.iter().take(if is_timeline { 2 * MOST_BARS } else { MOST_BARS }).collect();
    if is_timeline {
        rows.sort_by_key(|row| row[0].to_string());
    }
    let size = |row: &Row| row[metric.index].to_float().unwrap_or_default().abs();
    let largest = rows.iter().map(|row| size(row)).fold(f64::MIN_POSITIVE, f64::max);
    let label = |row: &Row| {
        let part = |key: &Column| {
            Some(&row[key.label.unwrap_or(key.index)])
                .filter(|value| !value.is_null())
                .map_or("None".to_owned(), ToString::to_string)
        };
        keys.iter().map(part).collect::<Vec<_>>().join(", ")
    };
    (metric.kind.is_number() && !rows.is_empty()).then(|| {
        html! {
            dl.chart.timeline[is_timeline] {
                @for row in rows {
                    @let share = size(row) / largest * 100.0;
                    div title={ (label(row)) ": " (row[metric.index]) } {
                        dt { (label(row)) }
                        dd {
                            svg aria-hidden="true" {
                                @if is_timeline { rect rx="3" width="100%" y={ (format!("{:.1}", 100.0 - share)) "%" } height="110%" {} }
                                @else { rect rx="3" height="100%" width={ (format!("{share:.1}")) "%" } {} }
                            }
                            @if row[metric.index].is_null() { span { "–" } } @else { (number(&row[metric.index])) }
                        }
                    }
                }
            }
        }
    })
}

fn totals(app: &App, object: &Object, metric: &str, group: &str, filter: Option<&str>) -> Markup {
    let mut query =
        json!({"app": app.name, "object": object.name, "metrics": [metric], "groupBy": [group], "filter": filter});
    if is_period(group) {
        let dated = format!("{group} ne null");
        query["filter"] = filter.map_or(dated.clone(), |filter| format!("({filter}) and {dated}")).into();
        (query["sort"], query["limit"]) = (json!([format!("-{group}")]), MOST_BARS.into());
    }
    embedded(&address::with("/console/answers/aggregate_records", &query))
}

/// For the objects that a dashboard's figures are of: how many are in each state, and how much came in each month.
pub fn of_dashboard(app: &App, page: &app::Page) -> Markup {
    let mut objects: Vec<usize> = page.figures.iter().map(|figure| figure.object).collect();
    objects.sort_unstable();
    objects.dedup();
    html! {
        div.pairs {
            @for object in objects.into_iter().take(2).map(|object| &app.objects[object]) {
                @let choice = object.fields.iter().position(|field| matches!(field.kind, Type::Choice(_)));
                @if let Some(field) = object.state.or(choice).map(|field| &object.fields[field]) {
                    section.card { h2 { (object.plural) " by " (field.title.to_lowercase()) } (totals(app, object, "count", &field.name, None)) }
                }
                @if let Some(time) = object.fields.iter().filter(|field| field.kind.is_time()).min_by_key(|field| !field.required) {
                    @let summed = page.figures.iter().find_map(|figure| match figure.metric {
                        Metric::Sum(field) if figure.object == object.id => Some(&object.fields[field]),
                        _ => None,
                    });
                    section.card {
                        h2 {
                            @if let Some(field) = summed { (field.title) " of all " (object.plural.to_lowercase()) } @else { (object.plural) }
                            " by month " span.quiet { "(" (time.title.to_lowercase()) ")" }
                        }
                        (totals(app, object, &summed.map_or("count".to_owned(), |field| format!("sum({})", field.name)), &format!("month({})", time.name), None))
                    }
                }
            }
        }
    }
}

pub async fn insights(seat: &Seat) -> Result<Page> {
    let [app, object] = seat.segments();
    let rights = seat.rights(&app)?;
    let app = &rights.view().app;
    let object = app.object(&object, &mut Notes::default())?;
    let fields = || object.fields.iter().skip(ID + 1).filter(|field| !field.kind.is_json());
    let numbers = fields().filter(|field| field.kind.is_number());
    let metrics = numbers.flat_map(|field| ["sum", "avg", "max"].map(|how| format!("{how}({})", field.name)));
    let mut grouped: Vec<_> = fields().filter(|field| !field.kind.is_number()).collect();
    grouped.sort_by_key(|field| (!matches!(field.kind, Type::Choice(_)), field.kind.is_free_text()));
    let groups = grouped.iter().flat_map(|field| match field.kind.is_time() {
        true => ["month", "week", "year"].map(|period| format!("{period}({})", field.name)).to_vec(),
        false => vec![field.name.clone()],
    });
    let groups: Vec<String> = groups.chain(["id".to_owned()]).collect();
    let mut values = json!({"metric": "count", "group": groups[0]});
    seat.parameters().into_iter().for_each(|(name, value)| values[name] = value);
    let inputs = [
        titled("Show", required(choice("metric", ["count".to_owned()].into_iter().chain(metrics), ""))),
        titled("By", required(choice("group", groups, ""))),
        input("filter", "text", ""),
    ];
    let about = |tool: &str| {
        embedded(&address::with(&format!("/console/answers/{tool}"), &json!({"app": app.name, "object": object.name})))
    };
    let content = html! {
        form.card.find data-find { (Controls::default().fields(&inputs, &Json::Null, &values)) button.main { "Draw" } }
        section.card { (totals(app, object, &text(&values["metric"]), &text(&values["group"]), values["filter"].as_str())) }
        div.split {
            section.card { h2 { "Fields" } (about("profile_object_data")) }
            section.card { h2 { "Useful filters" } (about("suggest_filters")) }
        }
    };
    let trail = vec![(object.plural.clone(), address::list(app, object))];
    let page = Page::new(&format!("Insights into {}", object.plural.to_lowercase()), "", content);
    Ok(Page { trail, object: Some(object.name.clone()), rights: Some(rights.clone()), ..page })
}
