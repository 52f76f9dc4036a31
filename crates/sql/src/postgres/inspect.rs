//! Reading a PostgreSQL database's catalog. A partition is seen only through its parent.

use std::collections::{BTreeMap, HashSet};

use docent_model::definition::{Event, OnDelete};
use docent_model::text::{quote, token};
use docent_model::{Code, Error, Result, Type, Value};
use jiff::tz::TimeZoneDatabase;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::attached::{Column, Filled, Form, Layout, Reference, Table};
use crate::database::Connection;

const SERVER: &str =
    "SELECT current_setting('server_version_num')::int AS version, current_setting('TimeZone') AS zone,
  getdatabaseencoding()='UTF8' AND EXISTS (SELECT FROM pg_collation WHERE collname='und-x-icu') AS has_icu";

/// Not the system's, an extension's or those of a Docent store.
const TABLES: &str = r"SELECT c.oid::bigint AS id, n.nspname AS schema, c.relname AS name, c.relkind::text AS kind,
  c.relhassubclass AS has_parts, coalesce(obj_description(c.oid,'pg_class'),'') AS comment,
  has_schema_privilege(n.oid,'USAGE') AND has_any_column_privilege(c.oid,'SELECT') AS is_readable
  FROM pg_class c JOIN pg_namespace n ON n.oid=c.relnamespace
  WHERE c.relkind IN ('r','p','v','m','f') AND NOT c.relispartition AND n.nspname !~ '^(pg_|information_schema$|docent$|app\.)'
  AND NOT EXISTS (SELECT FROM pg_depend WHERE classid='pg_class'::regclass AND objid=c.oid AND deptype='e')";

/// A domain counts as the type that it is built on.
const COLUMNS: &str = "WITH RECURSIVE base(id,type,modifier,required,has_default) AS (
    SELECT oid,oid,-1,false,false FROM pg_type WHERE typtype NOT IN ('d','c') AND typcategory<>'A'
    UNION ALL SELECT t.oid,b.type,greatest(t.typtypmod,b.modifier),t.typnotnull OR b.required,t.typdefault IS NOT NULL OR b.has_default
    FROM pg_type t JOIN base b ON t.typbasetype=b.id)
  SELECT a.attrelid::bigint AS of, a.attname AS name, t.typname AS type, t.typcategory::text AS category,
  greatest(a.atttypmod,b.modifier) AS modifier, a.attnotnull OR coalesce(b.required,false) AS required,
  CASE WHEN a.attgenerated<>'' THEN 'Always' WHEN a.attidentity<>'' OR pg_get_expr(d.adbin,d.adrelid) LIKE 'nextval(%' THEN 'BySequence'
    WHEN a.atthasdef OR b.has_default THEN 'ByDefault' ELSE 'Never' END AS filled,
  coalesce(c.description,'') AS comment,
  CASE WHEN t.typtype='e' THEN ARRAY(SELECT enumlabel FROM pg_enum WHERE enumtypid=t.oid ORDER BY enumsortorder) END AS choices
  FROM pg_attribute a JOIN pg_class r ON r.oid=a.attrelid LEFT JOIN base b ON b.id=a.atttypid JOIN pg_type t ON t.oid=coalesce(b.type,a.atttypid)
  LEFT JOIN pg_attrdef d ON (d.adrelid,d.adnum)=(a.attrelid,a.attnum)
  LEFT JOIN pg_description c ON (c.objoid,c.classoid,c.objsubid)=(a.attrelid,'pg_class'::regclass,a.attnum)
  WHERE a.attrelid>=16384 AND r.relkind IN ('r','p','v','m','f') AND NOT r.relispartition AND a.attnum>0 AND NOT a.attisdropped
  AND has_column_privilege(a.attrelid,a.attnum,'SELECT') ORDER BY a.attrelid,a.attnum";

/// A key over an expression, or over some rows only, has no columns here.
const KEYS: &str = "SELECT i.indrelid::bigint AS of, c.relname AS name,
  CASE WHEN indpred IS NULL AND indexprs IS NULL THEN ARRAY(SELECT attname FROM unnest(indkey) WITH ORDINALITY k(number,place)
    JOIN pg_attribute ON (attrelid,attnum)=(indrelid,number) WHERE place<=indnkeyatts ORDER BY place) END AS columns,
  CASE WHEN NOT indisprimary THEN 'UNIQUE '||substring(pg_get_indexdef(indexrelid) FROM ' USING \\w+ (.*)') END AS text
  FROM pg_index i JOIN pg_class c ON c.oid=indexrelid WHERE indisunique AND indisvalid AND indrelid>=16384 ORDER BY NOT indisprimary,c.relname";

const RULES: &str = "SELECT coalesce(nullif(conrelid,0),attrelid)::bigint AS of, conname AS name, pg_get_constraintdef(c.oid) AS text
  FROM pg_constraint c LEFT JOIN pg_attribute a ON a.atttypid=c.contypid WHERE contype IN ('c','x','f') AND coalesce(nullif(conrelid,0),attrelid)>=16384";

const REFERENCES: &str = "SELECT conrelid::bigint AS of, confrelid::bigint AS to, confdeltype::text AS on_delete,
  ARRAY(SELECT attname FROM unnest(conkey) WITH ORDINALITY k(number,place) JOIN pg_attribute ON (attrelid,attnum)=(conrelid,number) ORDER BY place) AS columns,
  ARRAY(SELECT attname FROM unnest(confkey) WITH ORDINALITY k(number,place) JOIN pg_attribute ON (attrelid,attnum)=(confrelid,number) ORDER BY place) AS others
  FROM pg_constraint WHERE contype='f' AND conparentid=0 ORDER BY conrelid,conkey";

const TRIGGERS: &str =
    "SELECT coalesce(pg_partition_root(tgrelid),tgrelid)::oid::bigint AS of, bit_or(tgtype) AS events
  FROM pg_trigger WHERE NOT tgisinternal AND tgenabled<>'D' GROUP BY 1";

#[derive(Deserialize)]
struct Server {
    version: u32,
    zone: String,
    has_icu: bool,
}

#[derive(Deserialize)]
struct FoundTable {
    id: i64,
    schema: String,
    name: String,
    kind: char,
    has_parts: bool,
    comment: String,
    is_readable: bool,
}

#[derive(Deserialize)]
struct FoundColumn {
    of: i64,
    name: String,
    r#type: String,
    category: char,
    modifier: i32,
    required: bool,
    filled: Filled,
    comment: String,
    choices: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct Rule {
    of: i64,
    name: String,
    columns: Option<Vec<String>>,
    text: Option<String>,
}

#[derive(Deserialize)]
struct FoundReference {
    of: i64,
    to: i64,
    on_delete: char,
    columns: Vec<String>,
    others: Vec<String>,
}

#[derive(Deserialize)]
struct Triggers {
    of: i64,
    events: u16,
}

fn all<T: DeserializeOwned>(connection: &dyn Connection, sql: &str) -> Result<Vec<T>> {
    let rows = connection.query(&format!("SELECT to_json(q)::text FROM ({sql}) q"), &[], &[Type::Text])?;
    rows.concat().iter().map(Value::text).map(|row| serde_json::from_str(row).map_err(Error::internal)).collect()
}

pub fn layout(connection: &dyn Connection, schemas: &[String]) -> Result<Layout> {
    let server = all::<Server>(connection, SERVER)?.pop().filter(|server| server.version >= 130_000);
    let server = server.ok_or_else(|| Error::new(Code::Unavailable, "Docent attaches PostgreSQL 13 or later."))?;
    let found: Vec<FoundTable> = all(connection, TABLES)?;
    if let Some(unknown) = schemas.iter().find(|schema| !found.iter().any(|table| table.schema == **schema)) {
        return Err(Error::new(Code::NotFound, format!("The database has no table in a schema {}.", quote(unknown))));
    }
    let mut tables: BTreeMap<i64, Table> = found.iter().map(|found| (found.id, table(found))).collect();
    let mut with =
        |id: i64, edit: &mut dyn FnMut(&mut Table)| tables.get_mut(&id).map(edit).map(|()| tables[&id].address());
    for found in all::<FoundColumn>(connection, COLUMNS)? {
        with(found.of, &mut |table| table.columns.push(column(&found)));
    }
    for rule in all::<Rule>(connection, KEYS)?.into_iter().chain(all(connection, RULES)?) {
        with(rule.of, &mut |table| {
            table.keys.extend(rule.columns.clone());
            table.rules.extend(rule.text.clone().map(|text| (rule.name.clone(), text)));
        });
    }
    for FoundReference { of, to, on_delete: how, columns, others } in all(connection, REFERENCES)? {
        let Some((from, table)) = with(of, &mut |_| {}).zip(with(to, &mut |_| {})) else { continue };
        let on_delete = match how {
            'c' => OnDelete::Cascade,
            'n' => OnDelete::Clear,
            _ => OnDelete::Restrict,
        };
        let back = Reference { columns: others.clone(), table: from, others: columns.clone(), on_delete };
        with(to, &mut |target| target.cascades.extend(matches!(how, 'c' | 'n' | 'd').then(|| back.clone())));
        let reference = Reference { columns, table, others, on_delete };
        with(of, &mut |table| table.references.push(reference.clone()));
    }
    for Triggers { of, events } in all(connection, TRIGGERS)? {
        let bits = [(4, Event::Create), (16, Event::Update), (8, Event::Delete)];
        with(of, &mut |table| {
            table.triggers.extend(bits.iter().filter(|(bit, _)| events & bit != 0).map(|(_, event)| *event))
        });
    }

    let wanted = found.iter().filter(|table| schemas.is_empty() || schemas.contains(&table.schema));
    let (readable, closed): (Vec<&FoundTable>, Vec<&FoundTable>) = wanted.partition(|table| table.is_readable);
    let mut tables: Vec<Table> = readable.iter().filter_map(|table| tables.remove(&table.id)).collect();
    tables.sort_by_key(Table::address);
    Ok(Layout {
        tables,
        zone: Some(server.zone).filter(|zone| !zone.ends_with("UTC") && TimeZoneDatabase::bundled().get(zone).is_ok()),
        is_limited: !server.has_icu,
        unread: closed
            .iter()
            .take(20)
            .map(|table| format!("{}, which this user may not read.", token(&table.name)))
            .collect(),
    })
}

fn table(found: &FoundTable) -> Table {
    Table {
        schema: Some(found.schema.clone()),
        name: found.name.clone(),
        comment: found.comment.clone(),
        is_view: !matches!(found.kind, 'r' | 'p'),
        locator: (matches!(found.kind, 'r' | 'm') && !found.has_parts)
            .then(|| Column::new("ctid", Type::Text, Form::Cast)),
        ..Table::default()
    }
}

fn column(found: &FoundColumn) -> Column {
    let size = u32::try_from(found.modifier - 4).ok();
    let are_choices = |choices: &&Vec<String>| {
        let distinct: HashSet<&str> =
            choices.iter().map(|choice| choice.trim()).filter(|choice| !choice.is_empty()).collect();
        !choices.is_empty() && distinct.len() == choices.len()
    };
    let (kind, form) = match (found.r#type.as_str(), found.category) {
        _ if let Some(choices) = found.choices.as_ref().filter(are_choices) => {
            (Type::Choice(choices.as_slice().into()), Form::Plain)
        }
        ("int2" | "int4" | "int8", _) => (Type::Integer, Form::Plain),
        ("numeric", _) => match size.map(|size| (size >> 16, size & 0xffff)) {
            Some((..=18, 0)) => (Type::Integer, Form::Cast),
            Some((..=18, scale @ ..=12)) => (Type::Decimal(Some(scale)), Form::Plain),
            _ => (Type::Decimal(None), Form::Plain),
        },
        ("money", _) => (Type::Decimal(Some(2)), Form::Cast),
        ("float4", _) => (Type::Float, Form::Cast),
        ("float8", _) => (Type::Float, Form::Plain),
        ("bool", _) => (Type::Boolean, Form::Plain),
        ("date", _) => (Type::Date, Form::Plain),
        ("timestamp", _) => (Type::LocalTime, Form::Plain),
        ("timestamptz", _) => (Type::DateTime, Form::Plain),
        ("json" | "jsonb", _) => (Type::Json, Form::Plain),
        ("uuid", _) => (Type::Text, Form::Uuid),
        ("bytea", _) => (Type::Text, Form::Bytes),
        (_, 'A') => (Type::Json, Form::Array),
        (_, 'S') => (Type::Text, Form::Plain),
        _ => (Type::Text, Form::Cast),
    };
    let max_length = size.filter(|_| matches!(found.r#type.as_str(), "varchar" | "bpchar"));
    Column {
        required: found.required,
        filled: found.filled,
        max_length,
        comment: found.comment.clone(),
        ..Column::new(&found.name, kind, form)
    }
}
