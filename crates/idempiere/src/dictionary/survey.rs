//! Reading the dictionary's own tables, through either backend.

use std::collections::{HashMap, HashSet};

use docent_model::text::counted;
use docent_model::{Code, Result, Value, naming};
use indexmap::IndexMap;

use super::columns::{BUTTON, References, explained, wording};
use super::secrets::{is_secret_column, is_secret_table};
use super::{Column, Dictionary, Entry, Kind, Mark, Process, Tab, Table, Window};
use crate::backend::{Ask, Backends, Record, Test};

const STANDARD_MENU: i64 = 10;
const MOST_MENU_DEPTH: usize = 12;
const TYPED: &str =
    "ColumnName Name Description AD_Reference_ID AD_Reference_Value_ID FieldLength DefaultValue IsMandatory";

/// The active rows. `columns` starts with a key; those after a `?` in it are missing from older dictionaries.
fn rows(backends: &Backends, table: &str, columns: &str, test: Test) -> Result<Vec<Record>> {
    let ask = |columns: &str| {
        let columns: Vec<&str> = columns.split([' ', '?']).filter(|name| !name.is_empty()).collect();
        let test = Test::all([Test::is("IsActive", Value::Boolean(true)), test.clone()]);
        backends.all(&Ask { table, key: Some(columns[0]), order: vec![(columns[0], false)], columns, test })
    };
    let found = ask(columns).or_else(|error| match columns.split_once('?') {
        Some((older, _)) if error.code == Code::Invalid => ask(older),
        _ => Err(error),
    });
    found.map_err(|mut error| {
        if error.code == Code::Forbidden {
            error.message += " The role must be able to read the dictionary. Otherwise, give --dictionary-url.";
        }
        error
    })
}

/// The records under each value of a column, in the order of their SeqNo.
fn grouped<'a>(records: &'a [Record], column: &str) -> HashMap<i64, Vec<&'a Record>> {
    let mut groups: HashMap<i64, Vec<&Record>> = HashMap::new();
    records.iter().for_each(|record| groups.entry(record.number(column).unwrap_or(0)).or_default().push(record));
    groups.values_mut().for_each(|group| group.sort_by_cached_key(|record| record.number("SeqNo")));
    groups
}

fn under<'a>(groups: &'a HashMap<i64, Vec<&'a Record>>, id: Option<i64>) -> &'a [&'a Record] {
    id.and_then(|id| groups.get(&id)).map_or(&[], Vec::as_slice)
}

fn names<'a>(records: &'a [Record], key: &str, name: &str) -> HashMap<i64, &'a str> {
    records.iter().filter_map(|record| Some((record.number(key)?, record.text(name).trim()))).collect()
}

impl Dictionary {
    pub fn read(backends: &Backends, has_server: bool) -> Result<Self> {
        let all = |table: &str, columns: &str| rows(backends, table, &format!("{table}_ID {columns}"), Test::ALWAYS);
        let tables = all("AD_Table", "TableName Name Description Help IsView IsDeleteable AD_Window_ID")?;
        let flags = "IsKey IsParent IsUpdateable IsAlwaysUpdateable IsIdentifier IsEncrypted";
        let columns = all("AD_Column", &format!("AD_Table_ID {TYPED} {flags} ColumnSQL AD_Process_ID ?IsSecure"))?;
        let tabs = all("AD_Tab", "AD_Window_ID AD_Table_ID Name SeqNo TabLevel AD_Column_ID WhereClause IsReadOnly")?;
        let fields = all("AD_Field", "AD_Tab_ID AD_Column_ID SeqNo IsDisplayed IsReadOnly IsEncrypted ObscureType")?;
        let survey = Survey {
            table_names: names(&tables, "AD_Table_ID", "TableName"),
            column_names: names(&columns, "AD_Column_ID", "ColumnName"),
            fields: grouped(&fields, "AD_Tab_ID"),
            masked: (fields.iter().filter(|field| field.flag("IsEncrypted") || field.get("ObscureType").is_some()))
                .filter_map(|field| field.number("AD_Column_ID"))
                .collect(),
        };
        let links = "AD_Reference_ID AD_Table_ID AD_Key AD_Display IsValueDisplayed";
        let references = survey.references(&rows(backends, "AD_Ref_Table", links, Test::ALWAYS)?);

        let mut dictionary = Self { tenant: backends.tenant, has_server, ..Self::default() };
        let (columns, tabs_by_table) = (grouped(&columns, "AD_Table_ID"), grouped(&tabs, "AD_Table_ID"));
        let (mut secret_tables, mut secret_columns) = (0, 0);
        for record in tables.iter().filter(|record| naming::is_plain(record.text("TableName").trim())) {
            let (id, name) = (record.number("AD_Table_ID"), record.text("TableName").trim());
            if is_secret_table(name) {
                secret_tables += 1;
                continue;
            }
            let (table, secrets) = survey.table(record, under(&columns, id), under(&tabs_by_table, id), &references);
            secret_columns += secrets;
            dictionary.tables.extend((!table.columns.is_empty()).then(|| (name.to_owned(), table)));
        }
        dictionary.left_out = format!("{} and {}", counted(secret_tables, "table"), counted(secret_columns, "column"));
        dictionary.name_what_links_show(&columns, &survey);
        for entry in all("AD_Ref_List", "AD_Reference_ID Value Name")?
            .iter()
            .filter(|entry| !entry.text("Value").trim().is_empty())
        {
            let list = dictionary.lists.entry(entry.number("AD_Reference_ID").unwrap_or(0)).or_default();
            list.insert(entry.text("Value").trim().to_owned(), naming::line(entry.text("Name")));
        }
        let tabs = grouped(&tabs, "AD_Window_ID");
        for record in all("AD_Window", "Name Description Help")? {
            let id = record.number("AD_Window_ID");
            let window = survey.window(&record, under(&tabs, id), &dictionary.tables);
            dictionary.windows.extend(id.zip(window));
        }
        let parameters = all("AD_Process_Para", &format!("AD_Process_ID SeqNo {TYPED} IsRange ?IsEncrypted"))?;
        let parameters = grouped(&parameters, "AD_Process_ID");
        let program = "Classname ProcedureName AD_Workflow_ID";
        for record in all("AD_Process", &format!("Value Name Description Help IsReport {program} ?AD_Form_ID"))? {
            let id = record.number("AD_Process_ID");
            dictionary.processes.extend(id.zip(process(&record, under(&parameters, id), &references)));
        }
        let nodes = rows(
            backends,
            "AD_TreeNodeMM",
            "Node_ID Parent_ID SeqNo",
            Test::is("AD_Tree_ID", Value::Integer(STANDARD_MENU)),
        )?;
        let entries = all("AD_Menu", "Name Description IsSummary Action AD_Window_ID AD_Process_ID")?;
        dictionary.menu = menu(&grouped(&nodes, "Parent_ID"), &grouped(&entries, "AD_Menu_ID"), 0, 0);
        Ok(dictionary)
    }

    /// A direct link is shown by all of its table's identifiers, secret ones too.
    fn name_what_links_show(&mut self, columns: &HashMap<i64, Vec<&Record>>, survey: &Survey) {
        let only = |(table, columns): (&i64, &Vec<&Record>)| match columns
            .iter()
            .filter(|column| column.flag("IsIdentifier"))
            .collect::<Vec<_>>()[..]
        {
            [only] => Some((*survey.table_names.get(table)?, only.text("ColumnName").to_owned())),
            _ => None,
        };
        let identifiers: HashMap<&str, String> = columns.iter().filter_map(only).collect();
        for column in self.tables.values_mut().flat_map(|table| &mut table.columns) {
            if let Kind::Link { table, shows: shows @ None, .. } = &mut column.kind {
                *shows = identifiers.get(table.as_str()).cloned();
            }
        }
    }
}

struct Survey<'a> {
    table_names: HashMap<i64, &'a str>,
    column_names: HashMap<i64, &'a str>,
    /// By tab.
    fields: HashMap<i64, Vec<&'a Record>>,
    /// The columns that some window does not show in the clear.
    masked: HashSet<i64>,
}

impl Survey<'_> {
    fn references(&self, records: &[Record]) -> References {
        let link = |record: &Record| {
            let column = |name: &str| self.column_names.get(&record.number(name)?).map(|name| (*name).to_owned());
            let table = (*self.table_names.get(&record.number("AD_Table_ID")?)?).to_owned();
            let shows = column("AD_Display").filter(|_| !record.flag("IsValueDisplayed")).or(Some(String::new()));
            Some((record.number("AD_Reference_ID")?, Kind::Link { table, key: column("AD_Key")?, shows }))
        };
        References(records.iter().filter_map(link).collect())
    }

    /// With how many secrets it leaves out.
    fn table(&self, record: &Record, columns: &[&Record], tabs: &[&Record], references: &References) -> (Table, u64) {
        let window = record.number("AD_Window_ID");
        let home = tabs.iter().min_by_key(|tab| (tab.number("AD_Window_ID") != window, tab.flag("IsReadOnly")));
        let fields = under(&self.fields, home.and_then(|tab| tab.number("AD_Tab_ID")));
        let (mut placed, mut secrets, mut buttons): (Vec<(usize, Column)>, _, _) = (Vec::new(), 0, Vec::new());
        for record in columns {
            let id = record.number("AD_Column_ID");
            let place = fields.iter().position(|field| field.number("AD_Column_ID") == id && field.flag("IsDisplayed"));
            if record.number("AD_Reference_ID") == Some(BUTTON) && record.text("ColumnName") != "DocAction" {
                buttons.extend(place.and(record.number("AD_Process_ID")));
            }
            let Some(mut column) = references.column(record) else { continue };
            let is_marked =
                record.flag("IsEncrypted") || record.flag("IsSecure") || id.is_some_and(|id| self.masked.contains(&id));
            if is_marked || is_secret_column(&column.name, &column.kind) {
                secrets += 1;
                continue;
            }
            column.mark(Mark::Displayed, place.is_some());
            let is_shown_only =
                place.is_some_and(|place| fields[place].flag("IsReadOnly")) && !column.is(Mark::Updatable);
            column.mark(Mark::ReadOnly, is_shown_only && !column.is(Mark::Parent) && column.name != "AD_Org_ID");
            placed.push((place.unwrap_or(usize::MAX), column));
        }
        placed.sort_by_key(|(place, _)| *place);
        let keyed = |flag: &str| -> Vec<String> {
            let keys = columns.iter().filter(|column| column.flag(flag));
            keys.map(|column| column.text("ColumnName").trim().to_owned()).collect()
        };
        let mut table = Table {
            name: record.text("TableName").trim().to_owned(),
            wording: wording(record),
            is_view: record.flag("IsView"),
            is_deletable: record.flag("IsDeleteable"),
            is_document: false,
            window,
            keys: Some(keyed("IsKey")).filter(|keys| !keys.is_empty()).unwrap_or_else(|| keyed("IsParent")),
            columns: placed.into_iter().map(|(_, column)| column).collect(),
            buttons,
        };
        // Nothing holds a view to its keys.
        if table.is_view || table.keys.iter().any(|key| table.column(key).is_none()) {
            table.keys.clear();
        }
        table.is_document = table.key().is_some()
            && columns.iter().any(|column| column.text("ColumnName") == "DocAction")
            && table.column("DocStatus").is_some_and(|status| matches!(status.kind, Kind::List(_)));
        (table, secrets)
    }

    fn window(&self, record: &Record, records: &[&Record], tables: &IndexMap<String, Table>) -> Option<Window> {
        let (mut tabs, mut levels): (Vec<Tab>, Vec<Option<i64>>) = Default::default();
        for (index, record) in records.iter().enumerate() {
            let name = record.number("AD_Table_ID").and_then(|id| self.table_names.get(&id));
            let Some(table) = name.and_then(|name| tables.get(*name)) else {
                if index == 0 {
                    return None;
                }
                continue;
            };
            let above = levels.iter().rposition(|level| *level < record.number("TabLevel"));
            let named = record.number("AD_Column_ID").and_then(|id| self.column_names.get(&id));
            let parent = above.and_then(|above| {
                let links = table.columns.iter().filter(|column| column.links_to(&tabs[above].table));
                let link =
                    links.min_by_key(|column| (named != Some(&column.name.as_str()), !column.is(Mark::Parent)))?;
                Some((tabs[above].table.clone(), link.name.clone()))
            });
            levels.push(record.number("TabLevel"));
            tabs.push(Tab {
                title: naming::line(record.text("Name")),
                table: table.name.clone(),
                parent,
                above,
                clause: record.text("WhereClause").trim().to_owned(),
                is_read_only: record.flag("IsReadOnly"),
            });
        }
        (!tabs.is_empty()).then(|| Window { wording: explained(record), tabs })
    }
}

/// One that opens a form cannot run over REST, and a secret parameter would stand in the audit trail.
fn process(record: &Record, parameters: &[&Record], references: &References) -> Option<Process> {
    let parameter = |record: &&Record| {
        references.column(record).filter(|own| !record.flag("IsEncrypted") && !is_secret_column(&own.name, &own.kind))
    };
    let has = |column: &str| record.get(column).is_some_and(|value| value != "");
    let is_report = record.flag("IsReport");
    Some(Process {
        value: record.text("Value").to_owned(),
        wording: explained(record),
        is_report,
        only_reads: is_report && !["Classname", "ProcedureName", "AD_Workflow_ID"].into_iter().any(has),
        parameters: parameters.iter().map(parameter).collect::<Option<_>>()?,
    })
    // A document's workflow is run by its actions.
    .filter(|_| !has("AD_Form_ID") && !has("AD_Workflow_ID"))
}

fn menu(
    nodes: &HashMap<i64, Vec<&Record>>,
    entries: &HashMap<i64, Vec<&Record>>,
    parent: i64,
    depth: usize,
) -> Vec<Entry> {
    let entry = |node: &&Record| {
        let id = node.number("Node_ID").filter(|id| *id != parent && depth < MOST_MENU_DEPTH)?;
        let record = under(entries, Some(id)).first()?;
        match record.text("Action") {
            _ if record.flag("IsSummary") => Some(Entry::Folder(wording(record), menu(nodes, entries, id, depth + 1))),
            "W" => record.number("AD_Window_ID").map(Entry::Window),
            "P" | "R" => record.number("AD_Process_ID").map(Entry::Process),
            _ => None,
        }
    };
    under(nodes, Some(parent)).iter().filter_map(entry).collect()
}
