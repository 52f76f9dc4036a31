//! What a person would get without typing it. `/models` runs no callouts, so a commit has to send that too.

use docent_model::text::{list, quote};
use docent_model::{Code, Error, FieldId, Result, Row, Value};

use crate::backend::Record;
use crate::dictionary::{Kind, Mark};
use crate::mapping::Bound;
use crate::source::Exchange;

/// What is entered in the line's unit, beside what is totalled in the product's.
const TWINS: [(&str, &str, &str); 5] = [
    ("C_OrderLine", "QtyEntered", "QtyOrdered"),
    ("C_OrderLine", "PriceEntered", "PriceActual"),
    ("C_InvoiceLine", "QtyEntered", "QtyInvoiced"),
    ("C_InvoiceLine", "PriceEntered", "PriceActual"),
    ("M_InOutLine", "QtyEntered", "MovementQty"),
];

pub fn is_changed(before: Option<&Row>, row: &Row, field: FieldId) -> bool {
    before.map_or(!row[field].is_null(), |before| before[field] != row[field])
}

impl Exchange {
    pub(super) fn fill(&self, bound: Bound, before: Option<&Row>, row: &mut Row) -> Result<()> {
        let organization = bound.field("AD_Org_ID");
        if let Some((field, link)) = organization.filter(|&field| row[field].is_null()).zip(bound.object.owner)
            && let Some(owner) = bound.object.fields[link].kind.target()
            && let Some(header) = self.record(owner, row[link].text())?
        {
            row[field] = self.bound(owner).value(&header, "AD_Org_ID").clone();
        }
        let is_same_unit = self.settle_unit(bound, before, row)?;
        if is_same_unit {
            pair_twins(bound, before, row);
        }
        let is_previewed = self.fill_from_window(bound, before, row)?;
        if let Some((given, lacking)) = lone_twins(bound, before, row).next().filter(|_| !is_same_unit) {
            let [given, lacking] = [given, lacking].map(|field| &bound.object.fields[field].name);
            return Err(Error::invalid(format!("The line's unit is not its product's, so give this beside {given}."))
                .at(lacking));
        }
        pair_twins(bound, before, row);
        self.name_place(bound.value(row, "AD_Org_ID"))?;
        if before.is_none() {
            let is_lacking = |&field: &FieldId| {
                bound.column(field).is_some_and(|own| {
                    own.is(Mark::Mandatory) && own.is(Mark::Displayed) && matches!(own.kind, Kind::Link { .. })
                }) && row[field].is_null()
                    && self.is_sent(bound, field)
            };
            let lacking: Vec<&String> =
                (1..row.len()).filter(is_lacking).map(|field| &bound.object.fields[field].name).collect();
            let note = match &lacking[..] {
                [_, ..] if is_previewed => {
                    format!("iDempiere needs {} too, and refuses if it cannot fill that in.", list(lacking))
                }
                _ => "iDempiere fills in the rest, such as numbers, prices and totals, when it saves.".to_owned(),
            };
            self.pending.lock().warn(note, false);
        }
        Ok(())
    }

    /// Gives a line with a new product that product's unit, unless it names another. Tells whether the two agree.
    fn settle_unit(&self, bound: Bound, before: Option<&Row>, row: &mut Row) -> Result<bool> {
        let fields = bound.field("C_UOM_ID").zip(bound.field("M_Product_ID"));
        let Some((unit, link)) = fields.filter(|_| TWINS.iter().any(|(table, ..)| *table == bound.table.name)) else {
            return Ok(true);
        };
        let Some(products) = bound.object.fields[link].kind.target() else { return Ok(true) };
        let Some(product) = self.record(products, row[link].text())? else { return Ok(true) };
        let own = self.bound(products).value(&product, "C_UOM_ID");
        if is_changed(before, row, link) && !is_changed(before, row, unit) && !own.is_null() {
            row[unit] = own.clone();
        }
        Ok(own.is_null() || row[unit] == *own)
    }

    /// Says where the change takes place, since an account can work in several tenants and organizations.
    pub fn name_place(&self, organization: &Value) -> Result<()> {
        let (session, context) = (self.session()?, self.session()?.login()?.context);
        let name = |table: &'static str, id: String| {
            if let Some(known) = session.names.lock().get(&(table, id.clone())) {
                return Ok(known.clone());
            }
            let name = match session.get(&format!("/models/{table}/{id}?$select=Name")) {
                Ok(record) => format!("{id} {}", quote(Record::from(record).text("Name"))),
                Err(error) if matches!(error.code, Code::Forbidden | Code::NotFound) => id.clone(),
                Err(error) => return Err(error),
            };
            session.names.lock().insert((table, id), name.clone());
            Ok(name)
        };
        let organization = organization.text().parse().unwrap_or(context.organization);
        let (tenant, organization) =
            (name("ad_client", context.tenant.to_string())?, name("ad_org", organization.to_string())?);
        self.pending.lock().warn(format!("It is in tenant {tenant}, organization {organization}."), false);
        Ok(())
    }
}

/// Each twin that has changed alone, with the other.
fn lone_twins(bound: Bound, before: Option<&Row>, row: &Row) -> impl Iterator<Item = (FieldId, FieldId)> + use<> {
    let twins = TWINS.iter().filter(|(table, ..)| *table == bound.table.name);
    let twins = twins.filter_map(|(_, entered, totalled)| bound.field(entered).zip(bound.field(totalled)));
    let lone = twins
        .flat_map(|(a, b)| [(a, b), (b, a)])
        .filter(|&(a, b)| is_changed(before, row, a) && !is_changed(before, row, b));
    lone.collect::<Vec<_>>().into_iter()
}

fn pair_twins(bound: Bound, before: Option<&Row>, row: &mut Row) {
    lone_twins(bound, before, row).for_each(|(given, lacking)| row[lacking] = row[given].clone());
}
