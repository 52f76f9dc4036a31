//! The state of each backend, and a trial of what Docent takes for granted of them. Nothing here saves anything.

use docent_model::text::{counted, list_up_to};
use docent_model::{Code, Error, Result, Value};
use docent_remote::{Findings, verdict};
use docent_source::{Backend, Finding, Jobs};

use crate::backend::{Ask, Backends, Test, refusal};
use crate::dictionary::slug;
use crate::source::Attached;

const BY_REST: &str = "It enables records, writes, processes, reports, attachments, workflows and jobs.";
const BY_SQL: &str = "It enables tables, columns, references, windows, tabs, processes, the menu and schedulers.";

fn tables(test: Test, descends: bool) -> Ask<'static> {
    let columns = vec!["AD_Table_ID", "TableName", "IsView", "Created"];
    Ask { table: "AD_Table", key: Some(columns[0]), order: vec![(columns[0], descends)], columns, test }
}

impl Attached {
    /// Any answer but a failure shows that the server takes the account.
    pub fn check_server(&self) -> Result<()> {
        let session = self.session()?;
        match session.ask(docent_remote::Method::GET, "/models/ad_org?$select=Name&$top=1", None)? {
            response if response.is_success() || response.status == 403 => Ok(()),
            response => Err(refusal(&response, false)),
        }
    }

    fn health(&self) -> Result<String> {
        let response = self.session()?.health()?;
        match response.status {
            200 => Ok("Its health check says UP.".to_owned()),
            401 => Ok("Its health check needs a key.".to_owned()),
            404 => Ok("Its plugin has no health check.".to_owned()),
            _ => Err(Error::new(Code::Unavailable, "Its health check says DOWN.")),
        }
    }

    pub fn backend_states(&self) -> Vec<Backend> {
        let state = |name: &'static str, enables: &str, option: &str, found: Option<Result<String>>| {
            let (status, told) = match found {
                Some(Ok(told)) => ("up", told),
                Some(Err(error)) if error.code == Code::Forbidden => {
                    ("down", "It does not take the account. `docent doctor` says why.".to_owned())
                }
                Some(Err(error)) if name == "REST" => ("down", error.message.clone()),
                Some(Err(_)) => ("down", "`docent doctor` says why.".to_owned()),
                None => ("absent", format!("An owner can add it: `docent attach idempiere` with {option}.")),
            };
            Backend { name, status, detail: format!("{enables} {told}").trim_end().to_owned() }
        };
        let server = self.dictionary().has_server.then(|| self.check_server().and_then(|()| self.health()));
        let database = self.backends().database.map(|database| database.check().map(|()| String::new()));
        vec![state("REST", BY_REST, "--url", server), state("dictionary", BY_SQL, "--dictionary-url", database)]
    }

    pub fn findings(&self) -> Vec<Finding> {
        let mut findings = Findings::default();
        let (both, dictionary) = (self.backends(), self.dictionary());
        let is_current = |backends: Backends| {
            let found = backends.all(&tables(Test::is("IsActive", Value::Boolean(true)), false))?;
            let gone =
                dictionary.tables.keys().filter(|name| found.iter().all(|own| own.text("TableName").trim() != *name));
            let gone: Vec<&String> = gone.collect();
            verdict(
                gone.is_empty(),
                format!("Gone: {}. Run `docent attach refresh`.", list_up_to(&gone, 5)),
                format!("It has {}.", counted(found.len() as u64, "table")),
            )
        };
        if let Some(database) = both.database {
            findings.check(
                "Its database has the dictionary that was attached",
                database.check().and_then(|()| is_current(both)),
            );
        }
        let Some(session) = both.session().ok().filter(|_| dictionary.has_server) else { return findings.0 };
        let login = self.check_server().and_then(|()| session.login()).map(|login| {
            format!(
                "It is tenant {}, role {}, organization {}.",
                login.context.tenant, login.context.role, login.context.organization
            )
        });
        if !findings.check("The server takes the account, and its token names a tenant", login) {
            return findings.0;
        }
        findings.check("The server is healthy", self.health());
        let rest = Backends { database: None, ..both };
        findings.check("Pages follow each other to the end, and hold the tables that were attached", is_current(rest));
        let order = rest.page(&tables(Test::ALWAYS, true), 0, 20).and_then(|found| {
            let is_sorted = found.records.is_sorted_by_key(|own| std::cmp::Reverse(own.number("AD_Table_ID")));
            verdict(is_sorted && found.records.len() > 1, "It has passed over $orderby.", String::new())
        });
        findings.check("Rows come in the order that is asked for", order);
        let filter = Test::all([
            Test::Like("TableName".to_owned(), "%ad_t_ble%".to_owned()),
            Test::any([
                Test::In("TableName".to_owned(), vec!["AD_Table".into(), "AD_Tab".into()]),
                Test::IsNull("TableName".to_owned(), true),
            ]),
            Test::is("IsView", Value::Boolean(false)),
            Test::Compare(
                "Created".to_owned(),
                docent_model::expr::Comparison::Lt,
                Value::DateTime(jiff::Timestamp::constant(4_000_000_000, 0)),
            ),
        ]);
        let filtered = rest.all(&tables(filter, false)).and_then(|found| {
            let is_right = matches!(&found[..], [own] if own.text("TableName") == "AD_Table" && own.get("IsView").is_some_and(|flag| flag == false));
            verdict(is_right, format!("A filter that fits one table gave {}.", found.len()), String::new())
        });
        findings.check("Filters take patterns, lists, nulls, flags and instants", filtered);
        let slugs = |what: &str, own: &dyn Fn(i64) -> Option<String>| {
            let listed = session.get(&format!("/{what}"))?;
            let listed = listed[what].as_array().map_or(&[][..], Vec::as_slice);
            let differs =
                |one: &&serde_json::Value| one["id"].as_i64().and_then(own).is_some_and(|slug| one["slug"] != slug);
            let others: Vec<_> = listed.iter().filter(differs).map(|one| &one["slug"]).collect();
            verdict(
                others.is_empty(),
                format!("These differ: {}.", list_up_to(&others, 5)),
                format!("The role has {}.", listed.len()),
            )
        };
        findings.check(
            "A window's slug follows from its name",
            slugs("windows", &|id| dictionary.windows.get(&id).map(|own| slug(&own.wording.title))),
        );
        findings.check(
            "A process's slug follows from its search key",
            slugs("processes", &|id| dictionary.processes.get(&id).map(|own| slug(&own.value))),
        );
        let lacking = "Previews will lack iDempiere's defaults and callouts. Upgrade its REST plugin.";
        findings.check(
            "Windows heed $save=false",
            self.exchange().heeds_previews().and_then(|heeds| verdict(heeds, lacking, String::new())),
        );
        findings.check("Its workflow activities can be listed", session.get("/workflow").map(|_| String::new()));
        let jobs = self.list().map(|jobs| format!("It has {}.", counted(jobs.len() as u64, "job")));
        findings.check(
            "Its jobs can be listed",
            jobs.or_else(|error| {
                if error.code == Code::Forbidden {
                    Ok("Not by this account, but by one that holds the System role.".to_owned())
                } else {
                    Err(error)
                }
            }),
        );
        findings.0
    }
}
