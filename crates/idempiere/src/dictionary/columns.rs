//! What a row of AD_Column or AD_Process_Para describes.

use std::collections::HashMap;

use docent_model::naming;

use super::{Column, Kind, Mark, Wording};
use crate::backend::Record;

const MOST_EXPLAINING_BYTES: usize = 160;
const SEARCH: i64 = 30;
pub const BUTTON: i64 = 28;
/// Each is shown in a way of its own, and not by a column.
const FIXED_TARGETS: [(i64, &str); 4] =
    [(21, "C_Location"), (25, "C_ValidCombination"), (31, "M_Locator"), (35, "M_AttributeSetInstance")];
/// What iDempiere keeps up itself, whatever the dictionary says.
const KEPT: [&str; 9] = [
    "AD_Client_ID",
    "Created",
    "CreatedBy",
    "Updated",
    "UpdatedBy",
    "Processed",
    "ProcessedOn",
    "Processing",
    "Posted",
];

pub fn wording(record: &Record) -> Wording {
    let help = Some(record.text("Description")).filter(|text| !text.trim().is_empty()).unwrap_or(record.text("Help"));
    Wording { title: naming::line(record.text("Name")), help: naming::line(help) }
}

/// For a window or a process, whose description often only repeats its name: with the first sentences of its help too.
pub fn explained(record: &Record) -> Wording {
    let (Wording { title, help }, more) = (wording(record), naming::line(record.text("Help")));
    let plain = more.split('<').next().unwrap_or_default().trim();
    let ends = plain.match_indices(". ").map(|(end, _)| end).chain([plain.len()]);
    let start = &plain[..ends.take_while(|end| *end <= MOST_EXPLAINING_BYTES).last().unwrap_or_default()];
    let is_news = !help.contains(start.trim_end_matches('.'));
    Wording { title, help: if is_news { format!("{}. {start}", help.trim_end_matches('.')) } else { help } }
}

/// Where each reference to a table leads.
pub struct References(pub HashMap<i64, Kind>);

impl References {
    /// Binaries and buttons have no value to show.
    fn kind(&self, name: &str, record: &Record) -> Option<Kind> {
        let (reference, value) = (record.number("AD_Reference_ID")?, record.number("AD_Reference_Value_ID"));
        let direct =
            |table: &str, end: &str, shows| Kind::Link { table: table.to_owned(), key: format!("{table}{end}"), shows };
        let by_name = || ["_ID", "_UU"].into_iter().find_map(|end| Some(direct(name.strip_suffix(end)?, end, None)));
        Some(match reference {
            10 | 14 | 27 | 34 | 38..=40 => {
                Kind::Text(record.number("FieldLength").and_then(|n| n.try_into().ok()).unwrap_or(0))
            }
            36 => Kind::Text(0),
            11 | 13 | 32 | 33 | 200202 => Kind::Integer,
            12 | 22 | 29 | 37 => Kind::Number,
            15 => Kind::Date,
            16 | 200133 => Kind::Instant,
            20 => Kind::Flag,
            17 | 200012 | 200152 => value.map_or(Kind::Text(0), Kind::List),
            BUTTON if name == "PaymentRule" => Kind::List(value?),
            BUTTON if name == "Record_ID" => Kind::Integer,
            23 | BUTTON => return None,
            19 | 200234 => by_name().unwrap_or(Kind::Other),
            18 | SEARCH | 200233 | 200235 => {
                value.and_then(|value| self.0.get(&value).cloned()).or_else(by_name).unwrap_or(Kind::Other)
            }
            200231 => Kind::Uuid,
            _ => FIXED_TARGETS
                .iter()
                .find(|(id, _)| *id == reference)
                .map_or(Kind::Other, |(_, table)| direct(table, "_ID", Some(String::new()))),
        })
    }

    pub fn column(&self, record: &Record) -> Option<Column> {
        let (name, sql) = (record.text("ColumnName").trim(), record.text("ColumnSQL").trim());
        // SQL that starts so is run only by a window.
        let kind = self.kind(name, record).filter(|_| naming::is_plain(name) && !sql.starts_with('@'))?;
        let kind = if name.ends_with("_UU") && matches!(kind, Kind::Text(_)) { Kind::Uuid } else { kind };
        let default = record.text("DefaultValue").trim().trim_matches('\'').to_owned();
        let mut column = Column { name: name.to_owned(), wording: wording(record), kind, marks: 0, default };
        for (mark, flag) in [
            (Mark::Key, "IsKey"),
            (Mark::Parent, "IsParent"),
            (Mark::Mandatory, "IsMandatory"),
            (Mark::Updatable, "IsUpdateable"),
            (Mark::AlwaysUpdatable, "IsAlwaysUpdateable"),
            (Mark::Identifier, "IsIdentifier"),
            (Mark::Range, "IsRange"),
        ] {
            column.mark(mark, record.flag(flag));
        }
        column.mark(Mark::Virtual, !sql.is_empty());
        column.mark(Mark::Searched, matches!(record.number("AD_Reference_ID"), Some(21 | SEARCH)));
        column.mark(Mark::ReadOnly, KEPT.contains(&name) || !sql.is_empty() || column.kind == Kind::Uuid);
        Some(column)
    }
}
