//! What a change to an app does to the data of one object or field.

use docent_model::text::{counted, list_up_to, token};
use docent_model::{Json, Type, Value};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

const MOST_LISTED: usize = 1000;
const MOST_SHOWN: usize = 10;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Impact {
    pub object: String,
    pub field: Option<String>,
    pub message: String,
    pub kept: u64,
    /// How many values or records are altered or deleted.
    pub lost: u64,
    /// The first of the records whose values are altered.
    pub records: Vec<Alteration>,
    /// Stands for every alteration, so that a commit can tell whether it would make others than its preview showed.
    pub digest: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Alteration {
    pub id: String,
    pub before: Json,
    pub after: Json,
}

impl Impact {
    pub fn new(object: &str, field: Option<&str>, message: impl Into<String>) -> Self {
        Self { object: object.to_owned(), field: field.map(str::to_owned), message: message.into(), ..Self::default() }
    }

    /// Every value or record goes, however many there are by the time of the commit.
    pub fn dropping(object: &str, field: Option<&str>, lost: u64) -> Self {
        let message = match (lost, field) {
            (0, _) => "It holds no data.".to_owned(),
            (_, Some(_)) => format!("Every value is deleted: {} one.", have(lost)),
            (_, None) => format!("Every record is deleted: {lost} in all."),
        };
        Self {
            lost,
            digest: if lost > 0 { "all".to_owned() } else { String::new() },
            ..Self::new(object, field, message)
        }
    }

    /// `altered` holds each record's id, old value and new value.
    pub fn carrying(
        object: &str,
        field: &str,
        kinds: [&Type; 2],
        (kept, filled): (u64, u64),
        altered: &[(String, Value, Value)],
    ) -> Self {
        let mut parts = vec![format!("{} value", keep(kept))];
        parts.extend((filled > 0).then(|| format!("{} with no value get one", counted(filled, "record"))));
        let show = |(id, old, new): &(String, Value, Value)| {
            format!("{} {} → {}", token(id), old.show(kinds[0], 60), new.show(kinds[1], 60))
        };
        parts.extend(
            (!altered.is_empty())
                .then(|| format!("{} altered: {}", altered.len(), list_up_to(altered.iter().map(show), MOST_SHOWN))),
        );
        let alteration = |(id, old, new): &(String, Value, Value)| Alteration {
            id: id.clone(),
            before: old.to_json(),
            after: new.to_json(),
        };
        let hash = altered
            .iter()
            .fold(Sha256::new(), |hash, (id, old, new)| hash.chain_update(format!("{id}\0{old}\0{new}\0")));
        Self {
            kept,
            lost: altered.len() as u64,
            records: altered.iter().take(MOST_LISTED).map(alteration).collect(),
            digest: if altered.is_empty() { String::new() } else { crate::context::hex(&hash.finalize()[..12]) },
            ..Self::new(object, Some(field), format!("{}.", parts.join("; ")))
        }
    }

    /// `lead`, or `lead.value`.
    pub fn name(&self) -> String {
        self.field.as_ref().map_or_else(|| self.object.clone(), |field| format!("{}.{field}", self.object))
    }
}

/// `312 records keep their`.
pub fn keep(count: u64) -> String {
    format!("{} {}", counted(count, "record"), if count == 1 { "keeps its" } else { "keep their" })
}

fn have(count: u64) -> String {
    format!("{} {}", counted(count, "record"), if count == 1 { "has" } else { "have" })
}
