//! The definition that a layout gives. Tables and columns keep their own names wherever those can be names.

use std::collections::{HashMap, HashSet};

use docent_model::definition::OnDelete;
use docent_model::naming::{Taken, is_plain, line, singular, snake};
use docent_model::text::{plural, token};
use docent_model::{Json, Type, names};
use heck::{ToSnakeCase, ToTitleCase, ToUpperCamelCase};
use serde_json::json;

use super::layout::{Column, Filled, Layout, Reference, Table};

const MOST_FIELDS: usize = 499;
/// Up to this many tables need no modules, and no module that is made up has more.
const MOST_TOGETHER: usize = 30;
const FEWEST_WITH_PREFIX: usize = 3;
const LABELS: [&str; 9] =
    ["name", "fullname", "displayname", "companyname", "lastname", "username", "title", "subject", "label"];

pub fn items<'a>(parent: &'a Json, key: &str) -> &'a [Json] {
    parent[key].as_array().map_or(&[], Vec::as_slice)
}

/// The table or column behind an item of a definition.
pub fn behind(item: &Json) -> &str {
    ["table", "column", "name"].iter().find_map(|key| item[key].as_str()).unwrap_or_default()
}

pub fn type_keys(kind: &Type) -> Json {
    match kind {
        Type::Decimal(Some(scale)) => json!({"type": "decimal", "scale": scale}),
        Type::Decimal(None) => json!({"type": "number"}),
        Type::Choice(choices) => json!({"type": "choice", "choices": **choices}),
        other => json!({"type": other.name()}),
    }
}

fn name_from(text: &str, fallback: &str) -> String {
    let made = if is_plain(text) && text.len() < 55 { text.to_owned() } else { snake(text, fallback) };
    if made.is_empty() { fallback.to_owned() } else { made }
}

/// Leaves out the keys that say nothing.
fn tidy(mut item: Json) -> Json {
    let is_said = |value: &Json| !(value.is_null() || *value == false || *value == "" || *value == json!([]));
    item.as_object_mut().into_iter().for_each(|keys| keys.retain(|_, value| is_said(value)));
    item
}

pub struct Definer<'a> {
    layout: &'a Layout,
    /// By their tables: the objects of the definition so far, whose names stay, and every object's name.
    current: HashMap<&'a str, &'a Json>,
    names: HashMap<String, String>,
    /// For each object, the names of its fields and lists.
    members: HashMap<String, Taken>,
    pub secrets: Vec<String>,
}

impl<'a> Definer<'a> {
    /// The tables in `left_out` get no object, and nothing refers to them.
    pub fn new(layout: &'a Layout, document: &'a Json, left_out: &HashSet<String>) -> Self {
        let current: HashMap<&str, &Json> =
            items(document, "objects").iter().map(|object| (behind(object), object)).collect();
        let (mut taken, mut names) = (Taken::default(), HashMap::new());
        for (table, object) in &current {
            names.insert((*table).to_owned(), taken.claim(object["name"].as_str().unwrap_or_default()));
        }
        names.retain(|table, _| layout.table(table).is_some());
        let mut new: Vec<&Table> = layout.tables.iter().filter(|table| !left_out.contains(&table.id())).collect();
        new.sort_by_key(|table| table.id() != table.name);
        for table in new {
            let name = name_from(&table.name, "table");
            let free = if taken.has(&name) { name_from(&table.id().replace('.', "_"), "table") } else { name };
            names.entry(table.id()).or_insert_with(|| taken.claim(&free));
        }
        Self { layout, current, names, members: HashMap::new(), secrets: Vec::new() }
    }

    pub fn objects(&mut self) -> Vec<Json> {
        let tables: Vec<&Table> =
            self.layout.tables.iter().filter(|table| self.names.contains_key(&table.id())).collect();
        let mut objects: Vec<Json> = tables.iter().map(|table| self.object(table)).collect();
        for (object, module) in objects.iter_mut().zip(modules(&tables)) {
            module.into_iter().for_each(|module| object["module"] = module.into());
            self.name_inverses(object);
        }
        objects
    }

    fn object(&mut self, table: &Table) -> Json {
        let (id, mut taken) = (table.id(), Taken::default());
        let fields = |object: &&'a Json| items(object, "relations").iter().chain(items(object, "properties"));
        let known: HashMap<&str, &str> = self
            .current
            .get(id.as_str())
            .into_iter()
            .flat_map(fields)
            .filter_map(|f| Some((behind(f), f["name"].as_str()?)))
            .collect();
        known.values().chain([&"id"]).for_each(|name| _ = taken.claim(name));
        let mut claim = |column: &str, wishes: &[&str]| match known.get(column) {
            Some(name) => (*name).to_owned(),
            None => {
                let mut wishes = wishes.iter().map(|wish| name_from(wish, "column"));
                let free = wishes.find(|wish| !taken.has(wish));
                taken.claim(&free.unwrap_or_else(|| name_from(&format!("source_{column}"), "column")))
            }
        };

        let references = self.references(table);
        let is_id = |column: &Column| table.key().is_some_and(|key| key.len() == 1 && key[0].name == column.name);
        let is_link = |column: &Column| references.iter().any(|reference| reference.columns == [column.name.as_str()]);
        let mut properties = Vec::new();
        for column in table.columns.iter().filter(|column| !is_id(column) && !is_link(column)) {
            if self.is_secret(table, column) {
                self.secrets.push(format!("{}.{}", self.names[&id], token(&column.name)));
            } else if properties.len() + references.len() < MOST_FIELDS {
                let is_shared = references.iter().any(|reference| reference.columns.contains(&column.name));
                properties.push(property(column, claim(&column.name, &[&column.name]), is_shared));
            }
        }
        let relation = |reference: &&Reference| {
            let (column, target) = (reference.columns.join(","), self.layout.target(reference)?);
            let (noun, columns) = (singular(&target.name), table.columns_named(&reference.columns)?);
            let name = match &reference.columns[..] {
                [only] => claim(&column, &[without_id(only).unwrap_or(&noun), only]),
                several => claim(&column, &[&noun, &several.join("_")]),
            };
            let required = columns.iter().all(|column| column.required)
                && columns.iter().any(|column| column.filled == Filled::Never);
            let can_hold = reference.on_delete != OnDelete::Clear || !columns.iter().any(|column| column.required);
            let alias = Some(&column).filter(|column| columns.len() == 1 && names::key(column) != names::key(&name));
            Some(tidy(json!({
                "name": name, "to": self.names[&target.id()], "column": column, "aliases": Vec::from_iter(alias), "required": required,
                "onDelete": Some(reference.on_delete).filter(|how| can_hold && *how != OnDelete::Restrict), "description": line(&columns[0].comment),
            })))
        };
        let relations: Vec<Json> = references.iter().filter_map(relation).collect();

        let field_of = |column: &String| {
            relations.iter().chain(&properties).find(|field| behind(field) == column && field["type"] != "json")
        };
        let unique = table
            .keys
            .iter()
            .filter_map(|key| key.iter().map(|column| Some(&field_of(column)?["name"])).collect::<Option<Vec<_>>>());
        let (name, words) = (&self.names[&id], table.name.to_snake_case());
        let title = sentence(&singular(&words));
        self.members.insert(name.clone(), taken);
        tidy(json!({
            "name": name, "table": id, "title": title, "plural": plural(&title), "description": line(&table.comment),
            "aliases": Vec::from_iter(Some(&id).filter(|id| names::key(id) != names::key(name))),
            "label": label(&singular(&words), &properties), "unique": unique.collect::<Vec<_>>(), "relations": relations, "properties": properties,
        }))
    }

    /// A column that holds another's secret is one too.
    fn is_secret(&self, table: &Table, column: &Column) -> bool {
        let mut held = table.references.iter().filter_map(|reference| {
            let index = reference.columns.iter().position(|own| *own == column.name)?;
            self.layout.target(reference)?.column(&reference.others[index])
        });
        column.is_secret() || held.any(Column::is_secret)
    }

    fn references<'t>(&self, table: &'t Table) -> Vec<&'t Reference> {
        let mut seen = HashSet::new();
        let is_shown = |reference: &&Reference| {
            let columns = table
                .columns_named(&reference.columns)
                .filter(|all| !all.iter().any(|column| self.is_secret(table, column)));
            let target = self.layout.target(reference).filter(|target| self.names.contains_key(&target.id()));
            columns.is_some()
                && target
                    .is_some_and(|target| target.key().is_some() && target.columns_named(&reference.others).is_some())
        };
        table
            .references
            .iter()
            .filter(is_shown)
            .filter(|reference| seen.insert(&reference.columns))
            .take(MOST_FIELDS)
            .collect()
    }

    /// A list is named once every field is, since it must not take a field's name.
    fn name_inverses(&mut self, object: &mut Json) {
        let name = plural(object["name"].as_str().unwrap_or_default());
        for relation in object.get_mut("relations").and_then(Json::as_array_mut).into_iter().flatten() {
            let Some(taken) = relation["to"].as_str().and_then(|target| self.members.get_mut(target)) else { continue };
            let by = name_from(&format!("{name}_by_{}", relation["name"].as_str().unwrap_or_default()), "list");
            relation["inverse"] = taken.claim(if taken.has(&name) { &by } else { &name }).into();
        }
    }
}

/// A column that a composite relation shares can be given through that.
fn property(column: &Column, name: String, is_shared: bool) -> Json {
    let mut property = json!({"name": name});
    type_keys(&column.kind).as_object().into_iter().flatten().for_each(|(key, value)| property[key] = value.clone());
    let title = Some(&column.name).filter(|own| !is_plain(own)).map(|own| line(own));
    let required = column.required && column.filled == Filled::Never && column.is_writable() && !is_shared;
    let rest = json!({"column": column.name, "title": title, "required": required, "maxLength": column.max_length, "description": line(&column.comment)});
    tidy(rest).as_object().into_iter().flatten().for_each(|(key, value)| property[key] = value.clone());
    property
}

/// `customer` for `customer_id`, `Customer` for `CustomerId`, and nothing for `id`.
fn without_id(column: &str) -> Option<&str> {
    let stem = ["_id", "_ID", "_Id", "Id", "ID", " ID", " Id", " id"].iter().find_map(|end| column.strip_suffix(end));
    Some(stem.unwrap_or(column)).filter(|stem| !stem.is_empty() && !stem.eq_ignore_ascii_case("id"))
}

fn sentence(words: &str) -> String {
    let title = words.to_title_case();
    title.chars().take(1).chain(title.chars().skip(1).flat_map(char::to_lowercase)).collect()
}

fn label<'a>(noun: &str, properties: &'a [Json]) -> Option<&'a Json> {
    let texts = || properties.iter().filter(|property| property["type"] == "text");
    let named = |wanted: String| texts().find(|property| names::key(behind(property)) == wanted);
    let own = |ending: &str| names::key(&format!("{noun}{ending}"));
    let wishes = [own("name")].into_iter().chain(LABELS.map(str::to_owned));
    let mut wishes =
        wishes.chain([own("title"), own(""), own("description"), own("number"), "email".into(), "code".into()]);
    wishes.find_map(named).map(|property| &property["name"])
}

/// By schema or, in a large one, by a word that several names begin with, and otherwise by the alphabet.
fn modules(tables: &[&Table]) -> Vec<Option<String>> {
    let has_schemas = tables.iter().any(|table| table.schema != tables[0].schema);
    let prefix = |table: &Table| table.name.to_snake_case().split_once('_').map(|(first, _)| first.to_owned());
    let mut counts: HashMap<Option<String>, usize> = HashMap::new();
    tables.iter().for_each(|table| *counts.entry(prefix(table)).or_default() += 1);
    let is_telling = |word: &String| (FEWEST_WITH_PREFIX..=tables.len() / 2).contains(&counts[&Some(word.clone())]);
    let word = |table: &&Table| match has_schemas {
        true => table.schema.clone(),
        false => prefix(table).filter(is_telling).filter(|_| tables.len() > MOST_TOGETHER),
    };
    let mut modules: Vec<Option<String>> =
        tables.iter().map(word).map(|word| Some(name_from(&word?, "part").to_upper_camel_case())).collect();
    let rest: Vec<usize> = (0..tables.len()).filter(|&index| modules[index].is_none()).collect();
    for part in rest.chunks(MOST_TOGETHER).filter(|_| rest.len() > MOST_TOGETHER) {
        let [first, last] =
            [part[0], part[part.len() - 1]].map(|index| name_from(&tables[index].name, "table").to_upper_camel_case());
        part.iter().for_each(|&index| modules[index] = Some(format!("{first:.24}To{last:.24}")));
    }
    modules
}
