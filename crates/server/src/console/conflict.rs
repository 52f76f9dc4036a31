//! Keeps two people who edit one record from overwriting each other.
//!
//! A form sends only what its person has changed. That is refused where someone else has changed the same value since
//! the form was opened.

use docent_model::{App, Code, Error, Json, JsonMap, Object, Problems, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Seat;
use super::parts::{items, text};

/// A record as a form first showed it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Opened {
    app: String,
    object: String,
    /// The names of its lists of lines.
    lines: Vec<String>,
    pub record: Json,
}

impl Opened {
    pub async fn new(seat: &Seat, app: &App, object: &Object, id: &Json) -> Result<Self> {
        let lines = object.lines().map(|lines| lines.name.clone()).collect();
        Self { app: app.name.clone(), object: object.name.clone(), lines, record: json!({"id": id}) }.afresh(seat).await
    }

    async fn afresh(&self, seat: &Seat) -> Result<Self> {
        let asked = json!({"app": self.app, "object": self.object, "id": self.record["id"]});
        Ok(Self { record: seat.json("get_record", asked).await?["record"].take(), ..self.clone() })
    }

    /// If `values` would overwrite someone else's: the record as it is now, and an error that names each of them.
    pub async fn overwritten(&self, seat: &Seat, values: &JsonMap) -> Result<Option<(Self, Error)>> {
        let (now, mut problems) = (self.afresh(seat).await?, Problems::default());
        for (name, value) in values {
            let compare = if self.lines.contains(name) { compare_lines } else { compare_value };
            compare(name, value, &self.record[name], &now.record[name], &mut problems);
        }
        Ok(problems.check().err().map(|mut error| {
            error.message =
                "Someone else has changed this record since you opened it. Save again to replace their values."
                    .to_owned();
            (now, error.with_code(Code::Stale))
        }))
    }
}

fn compare_value(place: &str, value: &Json, then: &Json, now: &Json, problems: &mut Problems) {
    if then != now && now != value {
        // A file goes by its name.
        let now = if now.is_null() { "empty".to_owned() } else { text(now.get("name").unwrap_or(now)) };
        problems.add(place, format!("Someone else has made this {now}."));
    }
}

fn compare_lines(place: &str, lines: &Json, then: &Json, now: &Json, problems: &mut Problems) {
    for (index, line) in items(lines).iter().enumerate() {
        let [then, now] = [then, now].map(|lines| items(lines).iter().find(|own| own["id"] == line["id"]));
        let (Some(then), Some(now), Some(values)) = (then, now, line.as_object()) else { continue };
        if values.contains_key("_delete") && then != now {
            problems.add(place, format!("Someone else has changed {}, which you have removed.", text(&line["id"])));
        }
        for (name, value) in values {
            compare_value(&format!("{place}[{index}].{name}"), value, &then[name], &now[name], problems);
        }
    }
}
