//! Keeps two people who edit one record from overwriting each other.
//!
//! A form sends only what its person has changed. That is refused where someone else has changed the same value since
//! the form was opened.

use docent_model::{Code, Error, Json, JsonMap, Problems, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Seat;
use super::parts::{items, text};

/// A record as a form first showed it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Opened {
    app: String,
    object: String,
    pub record: Json,
}

impl Opened {
    pub async fn read(seat: &Seat, app: &str, object: &str, id: &Json) -> Result<Self> {
        let record = seat.json("get_record", json!({"app": app, "object": object, "id": id})).await?["record"].take();
        Ok(Self { app: app.to_owned(), object: object.to_owned(), record })
    }

    /// If `values` would overwrite someone else's: the record as it is now, and an error that names each of them.
    pub async fn overwritten(&self, seat: &Seat, values: &JsonMap) -> Result<Option<(Self, Error)>> {
        let now = Self::read(seat, &self.app, &self.object, &self.record["id"]).await?;
        let mut problems = Problems::default();
        compare("", values, &self.record, &now.record, &mut problems);
        Ok(problems.check().err().map(|mut error| {
            error.message =
                "Someone else has changed this record since you opened it. Save again to replace their values."
                    .to_owned();
            (now, error.with_code(Code::Stale))
        }))
    }
}

fn compare(place: &str, values: &JsonMap, then: &Json, now: &Json, problems: &mut Problems) {
    for (name, value) in values {
        let (then, now, place) = (&then[name], &now[name], format!("{place}{name}"));
        if items(then).first().is_some_and(|line| line.get("id").is_some()) {
            compare_lines(&place, items(value), then, now, problems);
        } else if then != now && now != value && !items(value).iter().any(Json::is_object) {
            let now = if now.is_null() { "empty".to_owned() } else { text(now.get("name").unwrap_or(now)) };
            problems.add(&place, format!("Someone else has made this {now}."));
        }
    }
}

fn compare_lines(place: &str, lines: &[Json], then: &Json, now: &Json, problems: &mut Problems) {
    for (index, line) in lines.iter().enumerate() {
        let [then, now] = [then, now].map(|lines| items(lines).iter().find(|own| own["id"] == line["id"]));
        let (Some(then), Some(now), Some(values)) = (then, now, line.as_object()) else { continue };
        if values.contains_key("_delete") && then != now {
            problems.add(place, format!("Someone else has changed {}, which you have removed.", text(&line["id"])));
        }
        compare(&format!("{place}[{index}]."), values, then, now, problems);
    }
}
