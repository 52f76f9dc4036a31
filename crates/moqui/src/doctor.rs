//! Tries what Docent takes for granted of a Moqui. It posts to no transition that could write.

use docent_model::text::{counted, list, list_up_to};
use docent_model::{Error, JsonMap, Result};
use docent_remote::{Findings, verdict};
use docent_source::Finding;

use crate::atlas::APPS;
use crate::menu::Menu;
use crate::page::Page;
use crate::screens::Moqui;
use crate::{address, reply};

const MOST_SAMPLED: usize = 12;
const MOST_TRIED: usize = 40;

type Sample = [(Menu, Page)];

impl Moqui<'_> {
    pub fn examine(&self) -> Vec<Finding> {
        let (none, mut findings) = (JsonMap::new(), Findings::default());
        let apps = self.session.menu(APPS, &none).map(|menu| {
            format!(
                "It has {}.",
                list(menu.under(APPS).iter().filter(|app| app.is_shown).map(|app| address::last(&app.url)))
            )
        });
        if !findings.check("It takes the account, and menuData lists its applications", apps) {
            return findings.0;
        }
        let posted = self.session.ask(&format!("/menuData{APPS}"), &none).and_then(reply::successful);
        findings.check("A session's cookie and CSRF token are accepted", posted.map(|_| String::new()));
        let sample = self.sample();
        let of_sample = |tell: &dyn Fn(&Sample) -> Result<String>| {
            sample.as_ref().map_err(Error::clone).and_then(|pages| tell(pages))
        };
        findings.check(
            "Its screens render as Quasar templates",
            of_sample(&|pages| {
                let count = |of: fn(&Page) -> usize| pages.iter().map(|(_, page)| of(page)).sum::<usize>() as u64;
                let (lists, actions) = (count(|page| page.sheet.grids.len()), count(|page| page.sheet.deeds.len()));
                let seen = format!(
                    "{} had {} and {}.",
                    counted(pages.len() as u64, "screen"),
                    counted(lists, "list"),
                    counted(actions, "action")
                );
                verdict(
                    lists + actions > 0,
                    "No list or form was recognised, so its macros may not be the stock ones.",
                    seen,
                )
            }),
        );
        findings.check(
            "Its forms' values can be read",
            of_sample(&|pages| {
                let unread: Vec<&str> =
                    pages.iter().filter(|(_, page)| page.unread > 0).map(|(menu, _)| menu.url.as_str()).collect();
                verdict(unread.is_empty(), format!("Not on {}.", list(&unread)), String::new())
            }),
        );
        findings.check(
            "Its searches run without a warning",
            of_sample(&|pages| {
                let searching = pages.iter().filter(|(_, page)| !page.sheet.filters.is_empty());
                let said = searching
                    .flat_map(|(menu, _)| reply::messages(&self.session.variables(menu, &none).unwrap_or_default()));
                let said: Vec<String> = said.collect();
                verdict(said.is_empty(), said.join(" "), String::new())
            }),
        );
        if !self.atlas.services.is_empty() {
            findings.check("The components are those that it runs", of_sample(&|pages| self.compare(pages)));
        }
        let apis: Result<Vec<String>> = (self.atlas.apis.keys())
            .map(|name| {
                Ok(format!("{name} has {}", counted(self.session.api(name)?.resources.len() as u64, "resource")))
            })
            .collect();
        findings.check(
            "Its service API has a Swagger document",
            apis.and_then(|apis| {
                verdict(!apis.is_empty(), "None was found when it was attached.", format!("{}.", list(&apis)))
            }),
        );
        findings.check(
            "Its service jobs can be listed",
            self.jobs().map(|jobs| format!("It has {}.", counted(jobs.len() as u64, "job"))),
        );
        findings.0
    }

    /// Screens of the main application that need no record and that this account may open, its menu's first.
    fn sample(&self) -> Result<Vec<(Menu, Page)>> {
        let (listed, mut pages) = (self.main_menu()?, Vec::<(Menu, Page)>::new());
        for url in listed.iter().map(|item| &item.url).chain(self.needing_no_record()).take(MOST_TRIED) {
            let is_new = |menu: &Menu| menu.entry().is_some() && pages.iter().all(|(seen, _)| seen.url != menu.url);
            let Some(menu) = self.session.menu(url, &JsonMap::new()).ok().filter(is_new) else { continue };
            let page = self.session.page(&menu, &JsonMap::new())?;
            pages.push((menu, page));
            if pages.len() == MOST_SAMPLED {
                break;
            }
        }
        if pages.is_empty() { Err(Error::invalid("The account could open none of its screens.")) } else { Ok(pages) }
    }

    fn needing_no_record(&self) -> impl Iterator<Item = &String> {
        let inside = self.atlas.screens.iter().filter(|(url, _)| address::below(self.atlas.main(), url).is_some());
        inside.filter(|(_, entry)| entry.needs.is_empty() && !entry.is_folder).map(|(url, _)| url)
    }

    fn compare(&self, pages: &[(Menu, Page)]) -> Result<String> {
        let is_absent = |url: &&String| self.session.find_menu(url, &JsonMap::new()).is_ok_and(|menu| menu.is_none());
        let absent: Vec<&String> = self.needing_no_record().take(MOST_SAMPLED).filter(is_absent).collect();
        if !absent.is_empty() {
            return Err(Error::invalid(format!("They have screens that it lacks: {}.", list_up_to(absent, 3))));
        }
        let cases = pages.iter().flat_map(|(_, page)| &page.sheet.deeds).filter_map(|deed| deed.cases.first());
        let is_known = |url: &String| self.atlas.transition(url).is_some();
        let (known, unknown): (Vec<String>, Vec<String>) =
            cases.map(|case| crate::submit::Route::of(case).url).partition(is_known);
        verdict(
            unknown.is_empty(),
            format!("They lack {}.", list(&unknown)),
            format!("They have all {} that were seen.", counted(known.len() as u64, "action")),
        )
    }
}
