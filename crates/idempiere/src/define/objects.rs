//! An object for each table, with fields under the columns' own names.

use std::collections::{HashMap, HashSet};

use docent_model::naming::Taken;
use docent_model::{Json, names};
use serde_json::json;

use super::{TABLES, actions, typed};
use crate::dictionary::{Column, Dictionary, Kind, Mark, Tab, Table};

/// Where words that name no screen are looked for first.
const FIRST: [&str; 4] = ["C_BPartner", "M_Product", "C_Order", "C_Invoice"];
const LINES: [&str; 4] = ["Line", "Tax", "_Location", "_Para"];
/// iDempiere fills these from a sequence.
const NUMBERED: [&str; 2] = ["DocumentNo", "Value"];
const LABELS: [&str; 5] = ["TableName", "ColumnName", "DocumentNo", "Name", "Value"];
/// What a list shows, as far as its table has it.
const TELLING: &str = "TableName ColumnName DocumentNo Line Value Name TabLevel AD_Table_ID AD_Reference_ID IsMandatory IsRange \
    IsReport DateOrdered DateInvoiced DateTrx MovementDate M_Product_ID QtyEntered PriceEntered LineNetAmt TaxAmt \
    C_BPartner_ID DocStatus GrandTotal PayAmt IsCustomer IsVendor C_Location_ID Address1 City Postal";
/// A line repeats these from its header.
const OF_HEADER: [&str; 3] = ["DateOrdered", "DateInvoiced", "C_BPartner_ID"];
const MOST_LISTED: usize = 6;

pub fn objects(dictionary: &Dictionary) -> Vec<Json> {
    let mut tabs: HashMap<&str, Vec<&Tab>> = HashMap::new();
    for tab in dictionary.windows.values().flat_map(|window| &window.tabs) {
        tabs.entry(&tab.table).or_default().push(tab);
    }
    let designer = Designer { dictionary, tabs };
    let (mut tables, mut taken): (Vec<&Table>, _) = (dictionary.tables.values().collect(), Taken::default());
    tables.sort_by_key(|table| (FIRST.iter().position(|name| *name == table.name).unwrap_or(FIRST.len()), &table.name));
    tables.into_iter().map(|table| designer.object(table, taken.claim(&table.name))).collect()
}

fn label(table: &Table) -> Option<&Column> {
    let texts = || table.columns.iter().filter(|column| matches!(column.kind, Kind::Text(_)) && !column.is(Mark::Key));
    let named = |names: &[&str]| names.iter().find_map(|name| texts().find(|column| column.name == *name));
    let own = if table.name.starts_with("AD_") && table.column("Name").is_some() { &LABELS[..] } else { &LABELS[2..] };
    named(own).or_else(|| texts().find(|column| column.is(Mark::Identifier)))
}

/// The key is the record's id, unless it is a parent's too.
fn is_field(table: &Table, column: &Column) -> bool {
    let is_id = names::key(&column.name) == "id" || table.key() == Some(&column.name) && !column.is(Mark::Parent);
    !is_id || matches!(column.kind, Kind::Text(_)) && column.is(Mark::Key)
}

/// iDempiere can fill most of what is mandatory, in ways that its dictionary does not tell.
fn is_required(column: &Column) -> bool {
    let is_unguessable = match column.kind {
        Kind::Text(_) => !NUMBERED.contains(&column.name.as_str()),
        Kind::Link { .. } => column.is(Mark::Parent) || column.is(Mark::Searched),
        Kind::List(_) | Kind::Date => true,
        _ => false,
    };
    column.is(Mark::Mandatory) && !column.is(Mark::ReadOnly) && column.default.is_empty() && is_unguessable
}

struct Designer<'a> {
    dictionary: &'a Dictionary,
    /// By their table.
    tabs: HashMap<&'a str, Vec<&'a Tab>>,
}

impl<'a> Designer<'a> {
    fn tabs(&self, table: &Table) -> &[&'a Tab] {
        self.tabs.get(table.name.as_str()).map_or(&[], Vec::as_slice)
    }

    /// The column by which a window shows the table below one of that name. Most links are no such thing.
    fn link_below(&self, table: &'a Table, parent: &str) -> Option<&'a Column> {
        let is_shown = !["_Acct", "_Trl"].iter().any(|end| table.name.ends_with(end)) && table.name != parent;
        let mut links = self.tabs(table).iter().filter_map(|tab| tab.parent.as_ref()).filter(|(of, _)| of == parent);
        let link = table.column(&links.next().filter(|_| is_shown)?.1)?;
        let target = self.dictionary.target(link)?;
        (is_field(table, link) && target.columns.iter().all(|own| names::key(&own.name) != names::key(&table.name)))
            .then_some(link)
    }

    fn owner(&self, table: &'a Table) -> Option<&'a Column> {
        let is_owner = |link: &&Column| {
            self.dictionary.target(link).is_some_and(|owner| {
                table.name.strip_prefix(owner.name.trim_end_matches("Hdr")).is_some_and(|end| LINES.contains(&end))
                    && self.link_below(table, &owner.name).is_some_and(|own| own.name == link.name)
            })
        };
        table.columns.iter().filter(|column| column.is(Mark::Parent)).find(is_owner)
    }

    fn object(&self, table: &'a Table, name: String) -> Json {
        let (mut relations, mut properties, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        let columns: Vec<&Column> = table
            .columns
            .iter()
            .filter(|column| is_field(table, column) && seen.insert(names::key(&column.name)))
            .collect();
        let owner = self.owner(table).map(|link| &link.name);
        let states = table.column("DocStatus").filter(|_| table.is_document).and_then(|status| match status.kind {
            Kind::List(list) => self.dictionary.lists.get(&list).filter(|states| states.contains_key("DR")),
            _ => None,
        });
        for &column in &columns {
            let (mut field, target) = (typed(self.dictionary, column), self.dictionary.target(column));
            if let Some(target) = target {
                let is_below = self.link_below(table, &target.name).is_some_and(|link| link.name == column.name);
                let inverse = if is_below { &table.name } else { "none" };
                field = json!({"name": column.name, "to": target.name, "title": field["title"], "description": field["description"], "inverse": inverse});
                field["owner"] = (owner == Some(&column.name)).into();
            }
            let is_state = states.is_some() && column.name == "DocStatus";
            field["column"] = column.name.as_str().into();
            field["required"] = (is_required(column) && !is_state && !table.is_view).into();
            field["readOnly"] = (column.is(Mark::ReadOnly) || column.kind == Kind::Other).into();
            field["default"] = is_state.then_some("DR").into();
            if target.is_some() { &mut relations } else { &mut properties }.push(field);
        }
        let (tabs, is_header) = (self.tabs(table), self.tabs(table).iter().any(|tab| tab.above.is_none()));
        let order = ["Line", "SeqNo"].into_iter().find(|name| owner.is_some() && table.column(name).is_some());
        json!({
            "name": name, "table": table.name, "module": TABLES, "title": table.wording.title, "description": table.wording.sentence(),
            "label": label(table).map(|column| &column.name),
            "readOnly": table.keys.is_empty() || !tabs.is_empty() && tabs.iter().all(|tab| tab.is_read_only),
            "relations": relations, "properties": properties,
            "columns": self.listed(table, &columns, owner),
            "sort": Vec::from_iter(order.or(states.map(|_| "-id"))),
            "state": states.map(|_| "DocStatus"),
            "locks": self.locks(table, &columns),
            "actions": actions::of_table(self.dictionary, table, states, is_header),
        })
    }

    fn listed(&self, table: &Table, columns: &[&Column], owner: Option<&String>) -> Vec<String> {
        let is_brief = |column: &&&Column| {
            !matches!(column.kind, Kind::Text(0 | 256..) | Kind::Other | Kind::Uuid | Kind::Flag)
                && !["AD_Client_ID", "AD_Org_ID", "Description", "Created", "CreatedBy", "Updated", "UpdatedBy"]
                    .contains(&column.name.as_str())
        };
        let telling = TELLING.split_whitespace().filter_map(|name| columns.iter().find(|column| column.name == name));
        let telling = telling.filter(|column| owner.is_none() || !OF_HEADER.contains(&column.name.as_str()));
        let keys = columns.iter().filter(|column| column.is(Mark::Identifier) || column.is(Mark::Parent));
        let (mut listed, mut seen) = (vec!["id".to_owned()], HashSet::new());
        let mut add = |column: &&Column, listed: &mut Vec<String>| {
            let label = self.dictionary.target(column).and_then(label);
            let path = label.map_or_else(|| column.name.clone(), |label| format!("{}.{}", column.name, label.name));
            listed.extend(
                (listed.len() < MOST_LISTED && owner != Some(&column.name) && seen.insert(column.name.clone()))
                    .then_some(path),
            );
        };
        telling.chain(keys.filter(is_brief)).for_each(|column| add(column, &mut listed));
        if listed.len() < MOST_LISTED - 1 {
            columns.iter().filter(is_brief).for_each(|column| add(column, &mut listed));
        }
        let has_active = !table.is_document && owner.is_none() && table.column("IsActive").is_some();
        listed.into_iter().chain(has_active.then(|| "IsActive".to_owned())).collect()
    }

    /// What iDempiere would refuse. A lock on the id alone stands only in the way of deleting.
    fn locks(&self, table: &'a Table, columns: &[&Column]) -> Vec<Json> {
        if table.keys.is_empty() {
            return Vec::new();
        }
        let lock = |when: &str, reason: &str| json!({"when": when, "reason": reason});
        let is_addressed = table.key().is_some_and(|key| key.ends_with("_ID"))
            || table.column(&format!("{}_UU", table.name)).is_some();
        let is_shared =
            self.dictionary.tenant != 0 && table.name != "AD_Client" && table.column("AD_Client_ID").is_some();
        let kept = json!({"when": "true", "reason": "iDempiere deletes none of these. Set IsActive to false instead.", "fields": ["id"]});
        let locks = [
            is_shared.then(|| lock("AD_Client_ID eq 0", "It belongs to the System tenant.")),
            self.once_processed(table, columns),
            (!is_addressed && self.owner(table).is_none())
                .then(|| lock("true", "iDempiere's API finds a row only by a number or a UUID, and this has neither.")),
            (!table.is_deletable && self.owner(table).is_none()).then_some(kept),
        ];
        locks.into_iter().flatten().collect()
    }

    fn once_processed(&self, table: &Table, columns: &[&Column]) -> Option<Json> {
        table.column("Processed").filter(|column| column.kind == Kind::Flag)?;
        let fixed = columns.iter().filter(|column| !column.is(Mark::AlwaysUpdatable) && !column.is(Mark::ReadOnly));
        let lines = LINES
            .iter()
            .filter_map(|end| self.dictionary.tables.get(&format!("{}{end}", table.name.trim_end_matches("Hdr"))));
        let lines = lines.filter(|lines| self.owner(lines).is_some_and(|link| link.links_to(&table.name)));
        let fields: Vec<&String> = fixed.map(|column| &column.name).chain(lines.map(|lines| &lines.name)).collect();
        Some(json!({"when": "Processed eq true", "reason": "It is processed.", "fields": fields}))
    }
}
