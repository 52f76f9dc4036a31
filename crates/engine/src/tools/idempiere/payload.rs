//! A write as iDempiere's own API spells it, turned into Docent's operations.

use docent_model::app::{ID, Member};
use docent_model::expr::Expr;
use docent_model::query::Selection;
use docent_model::text::quote;
use docent_model::{Call, Error, Json, JsonMap, Object, Result, read_text};
use serde_json::json;

use super::Erp;
use crate::catalog::Step;

const ADDRESSES: &str = "C_Location";
/// The server adds these to what it gives, and takes them back without a word.
const ADORNMENTS: [&str; 3] = ["model-name", "tableName", "propertyLabel"];

/// A reference may come as `{"id": …}` or `{"identifier": …}`.
pub fn unwrap(value: &mut Json) {
    if let Some(inner) = ["id", "identifier"].iter().find_map(|key| value.get(key)) {
        *value = inner.clone();
    }
}

impl Erp<'_, '_> {
    pub(super) fn write(self) -> Result<Step> {
        let object = self
            .access
            .app()
            .object(self.given.required("model"), &mut self.context.notes)
            .map_err(|error| error.at("model"))?;
        let (mut data, id, mut operations) = (self.given.object("jsonData"), self.given.text("id"), Vec::new());
        let action = data.shift_remove("doc-action").map(|mut code| {
            unwrap(&mut code);
            code
        });
        self.translate(object, &mut data, &mut operations)?;
        if id.is_none() || !data.is_empty() || action.is_none() {
            let op = if id.is_some() { "update_record" } else { "create_record" };
            operations.push((op, json!({"object": object.name, "id": id, "data": data})));
        }
        let id = id.map_or_else(|| format!("${}", operations.len()), str::to_owned);
        operations.extend(action.map(|code| ("run_action", json!({"action": code, "object": object.name, "id": id}))));
        if let [(tool, arguments)] = &mut operations[..] {
            return self.run(tool, arguments.take());
        }
        let operations: Vec<Json> = operations
            .into_iter()
            .map(|(tool, arguments)| {
                let op = [("op".to_owned(), tool.into())];
                op.into_iter().chain(Call::new(tool, arguments).arguments).collect()
            })
            .collect();
        self.run("apply_batch", json!({"operations": operations}))
    }

    /// An address that is written inside its user becomes an operation ahead of that.
    fn translate(&self, object: &Object, data: &mut JsonMap, ahead: &mut Vec<(&'static str, Json)>) -> Result<()> {
        let app = self.access.app();
        data.retain(|name, _| !ADORNMENTS.contains(&name.as_str()) && name != "uid");
        if let Some(flag) = data.shift_remove("(delete)") {
            data.insert("_delete".to_owned(), flag);
        }
        for (name, value) in data {
            match (object.member(name, &mut Default::default()), &mut *value) {
                (Ok(Member::Children(lines)), Json::Array(items)) => {
                    let mut items = items.iter_mut().filter_map(Json::as_object_mut);
                    items.try_for_each(|line| self.translate(&app.objects[lines.object], line, ahead))?;
                }
                (Ok(Member::Field(_, field)), _) if let Some(target) = field.kind.target() => {
                    self.refer(&app.objects[target], value, ahead).map_err(|error| error.at(name))?;
                }
                _ => unwrap(value),
            }
        }
        Ok(())
    }

    fn refer(&self, target: &Object, value: &mut Json, ahead: &mut Vec<(&'static str, Json)>) -> Result<()> {
        let by_uid =
            value.get("uid").filter(|_| value.get("id").is_none()).map(|uid| (format!("{}_UU", target.name), uid));
        if let Some((column, wanted)) =
            value["lookupColumn"].as_str().map(|name| (name.to_owned(), &value["lookupValue"])).or(by_uid)
        {
            self.access.rights.permit_reading(target)?;
            let (field, notes) = (target.field(&column, &mut Default::default())?, &mut Default::default());
            let same =
                Expr::equals(target, field, target.fields[field].kind.read(wanted, &self.access.app().zone, notes)?);
            let [row] = &self.access.read(|desk| desk.rows(Selection::new(target, same.clone()), 2))?[..] else {
                let wanted = quote(&read_text(wanted)?);
                return Err(Error::invalid(format!("Not exactly one {} has the {column} {wanted}.", target.noun())));
            };
            *value = row[ID].to_json();
        }
        let is_part = |name: &String| name != "id" && name != "identifier" && !ADORNMENTS.contains(&name.as_str());
        if let Json::Object(parts) = value
            && target.name == ADDRESSES
            && parts.keys().any(is_part)
        {
            let id = parts.shift_remove("id");
            parts.retain(|name, _| is_part(name));
            self.translate(target, parts, ahead)?;
            ahead.push((
                if id.is_some() { "update_record" } else { "create_record" },
                json!({"object": ADDRESSES, "id": id, "data": parts}),
            ));
            *value = id.unwrap_or_else(|| format!("${}", ahead.len()).into());
        }
        unwrap(value);
        if *value == -1 {
            *value = Json::Null;
        }
        Ok(())
    }
}
