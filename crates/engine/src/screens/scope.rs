//! A page's filter holds for what is done on the page too.

use docent_model::app::ID;
use docent_model::expr::{Comparison, Expr};
use docent_model::names::{self, Notes};
use docent_model::{Code, Error, Json, JsonMap, Result, read_text};

use super::links;
use super::place::Place;
use crate::access::Access;
use crate::catalog::Tool;

impl Place {
    /// A record that is made in an ERP's window belongs in that window, as an order made among purchases is a purchase.
    pub fn add_what_it_lists_by(&self, values: &mut JsonMap) {
        let filter = self.page().and_then(|page| page.lists.first()?.filter.as_ref());
        let Some((filter, object)) = filter.zip(self.object()).filter(|_| self.access().is_some_and(Access::is_erp))
        else {
            return;
        };
        for condition in filter.conjuncts() {
            if let Expr::Compare(Comparison::Eq, field, value) = condition
                && let (Expr::Field(path), Expr::Literal(value)) = (&**field, &**value)
                && let Some(field) = path.local().filter(|&field| object.is_writable(field))
                && !values
                    .keys()
                    .any(|name| object.field(name, &mut Notes::default()).is_ok_and(|given| given == field))
            {
                values.insert(object.fields[field].name.clone(), value.to_json());
            }
        }
    }

    /// A tool that is run on a page covers the page's records, or says that it does not.
    pub fn narrow_to_page(&self, tool: &Tool, parameters: &mut JsonMap, notes: &mut Notes) -> Result<()> {
        let own = self.page().and_then(|page| page.lists.first()?.filter_text.as_ref());
        let Some((own, object)) = own.zip(self.object()) else { return Ok(()) };
        let takes = |name: &str| tool.parameters.iter().any(|parameter| parameter.name == name);
        if takes("filter") {
            let is_filter = |key: &&String| {
                names::find(key, tool.parameters.iter()).is_ok_and(|found| found.is_some_and(|it| it.name == "filter"))
            };
            let given = parameters.keys().find(is_filter).cloned().and_then(|key| parameters.shift_remove(&key));
            let both = match given.filter(|given| !given.is_null() && given != "") {
                Some(given) => format!("({}) and ({own})", read_text(&given).map_err(|error| error.at("filter"))?),
                None => own.clone(),
            };
            parameters.insert("filter".to_owned(), both.into());
        } else if takes("object") && !takes("id") && tool.is_read_only() {
            notes.add(format!("This covers all {}, not only this page's.", object.plural.to_lowercase()));
        }
        Ok(())
    }

    /// Two of an ERP's windows may share a table, as sales and purchases do, and neither works on the other's records.
    pub fn check_is_in_window(&self, id: &Json) -> Result<()> {
        let page = self.page().zip(self.access().filter(|access| access.is_erp())).zip(self.object());
        let Some(((page, access), object)) = page else { return Ok(()) };
        let Some(filter) = page.lists.first().and_then(|list| list.filter.clone()) else { return Ok(()) };
        access.read(|desk| {
            let row = desk.find(object, &read_text(id)?, &mut Notes::default())?;
            if desk.on(object, &row).holds(&filter)? {
                return Ok(());
            }
            let message = format!("{} {} is not one of this window's records.", object.title, object.mention(&row));
            Err(Error::new(Code::Refused, message).then(links::open(links::record(desk.app(), object, row[ID].text()))))
        })
    }
}
