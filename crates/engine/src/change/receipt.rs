//! Making a change's receipt: what its caller may see of it, what REST replies with, and where it leads.

use std::sync::Arc;

use docent_model::definition::Event;
use docent_model::{Call, Code, Json, Object, Result, Row};
use serde_json::json;

use super::work::{Shared, Work};
use super::{Change, Effect, Plan, Renames};
use crate::Interface;
use crate::answer::{Link, Receipt};
use crate::read::{Desk, RecordPlan};
use crate::screens::{self, links};
use crate::write::Operation;

impl Work {
    pub fn receipt(&self, transaction: &Shared, mut change: Change) -> Result<Box<Receipt>> {
        let mut desk = self.desk(transaction);
        if change.entry.is_some() {
            change = self.with_books(transaction, |books| {
                Change::load_up_to_date(change.stored()?, books, &desk.access, &Renames::of(books, &change.app)?)
            })?;
        }
        change.narrow(&desk)?;
        let is_committed = change.status.was_saved();
        let resource = match &self.proposal.plan {
            plan if is_committed
                && change.entry.is_none()
                && let Some(blueprint) = plan.blueprint() =>
            {
                desk.access = desk.access.as_app(&blueprint.installed);
                matches!(self.origin.tool, "create_app" | "update_app")
                    .then(|| blueprint.installed.document())
                    .transpose()?
            }
            Plan::Records(operations) if is_committed && self.origin.interface == Interface::Rest => {
                unless_down(self.named_record(&desk, operations, &change))?
            }
            _ => None,
        };
        let is_enough = resource.is_some() && self.origin.interface == Interface::Rest;
        let onward = if is_committed && !is_enough { onward(&desk, &change)? } else { Vec::new() };
        let mut receipt = Receipt::new(Arc::clone(&desk.access.rights.view().app), change, 0, onward);
        receipt.resource = resource;
        Ok(receipt)
    }

    /// The record that a create or an update was about, as it is now.
    fn named_record(&self, desk: &Desk, operations: &[Operation], change: &Change) -> Result<Option<Json>> {
        let ([operation], "create_record" | "update_record") = (operations, self.origin.tool) else { return Ok(None) };
        let Some(object) = operation.object.map(|object| &desk.app().objects[object]) else { return Ok(None) };
        let first =
            change.body.effects.first().filter(|effect| effect.object == object.name && effect.op != Event::Delete);
        let row = match (first, &operation.id) {
            (Some(effect), _) => effect.record(desk, object)?,
            (None, Some(given)) => desk.identify(object, given, &mut Default::default())?,
            (None, None) => None,
        };
        row.map(|row| Ok(json!(RecordPlan::whole(desk.app(), object).run(desk, row)?))).transpose()
    }
}

/// Where a change leads once it is settled: to its record, and to the steps that the record can take next.
pub fn onward(desk: &Desk, change: &Change) -> Result<Vec<Link>> {
    let (app, first) = (desk.app(), change.body.effects.first());
    if let Some(link) = crate::automation::onward(app, change) {
        return Ok(vec![link]);
    }
    if let Some((path, parameters)) = &change.body.screen {
        let parameters = Some(parameters).filter(|parameters| !parameters.is_empty());
        let call =
            Call::new("render_screen", json!({"path": format!("/{}/{path}", app.name), "parameters": parameters}));
        return Ok(vec![Link { label: "Open".to_owned(), call }]);
    }
    let object = first.and_then(|effect| effect.of(app));
    let row = unless_down(first.zip(object).map_or(Ok(None), |(effect, object)| effect.record(desk, object)))?;
    if let Some((object, row)) = object.zip(row) {
        return screens::next_steps(desk, object, &row);
    }
    let built = first
        .filter(|effect| effect.is_schema && effect.object != "app")
        .and_then(|effect| effect.id.split('.').next());
    let page = app.pages.iter().find(|page| Some(page.name.as_str()) == built).map(|page| links::page(app, page));
    let object = object.or_else(|| app.objects.iter().find(|object| Some(object.name.as_str()) == built));
    let path = if app.version == 0 {
        "/".to_owned()
    } else {
        page.unwrap_or_else(|| links::home(app, object.map(|object| object.id)))
    };
    Ok(vec![Link { label: "Go on".to_owned(), call: links::open(path) }])
}

/// A change can be told of while its source is down.
fn unless_down<T: Default>(result: Result<T>) -> Result<T> {
    result.or_else(|error| if error.code == Code::Unavailable { Ok(T::default()) } else { Err(error) })
}

impl Effect {
    /// Its record as the desk's caller sees that now.
    fn record(&self, desk: &Desk, object: &Object) -> Result<Option<Row>> {
        match &self.row {
            Some(row) if desk.access.rights.view().is_whole() => Ok(Some(row.clone())),
            _ => desk.get(object, &self.id),
        }
    }
}
