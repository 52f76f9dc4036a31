//! The screens of an app whose system draws its own.

mod filling;
mod forms;
mod portions;
mod sheets;
mod wording;

use std::borrow::Cow;
use std::sync::Arc;

use docent_model::names::{self, Notes};
use docent_model::text::{list, quote};
use docent_model::{Call, Code, Error, Json, JsonMap, Result, expected, unstring};
use docent_source::site::{Address, Sheet, Signpost, Site, Submission, Way};
use docent_source::{Errand, Source};
pub(super) use portions::BUDGET;
use portions::Portion;
pub use portions::weight;
use serde_json::json;

use super::forms::placeholders;
use super::place::{self, Place, Spot};
use super::{Depth, FINDING, answer, links};
use crate::access::{Access, Caller};
use crate::answer::{Offer, Screen};
use crate::catalog::{Arguments, Step, Tool};
use crate::change::{Plan, Proposal};
use crate::context::Context;

/// Among an action's parameters, the filters and the page under which its screen offered it.
const VIEW: &str = "_view";

/// A path that leads into a system's own screens.
pub struct Trail<'a> {
    pub access: Access,
    path: &'a str,
    segments: Vec<&'a str>,
}

/// A screen that has been found, and whoever is looking at it.
struct Visit {
    access: Access,
    source: Arc<dyn Source>,
    address: Address,
}

impl<'a> Trail<'a> {
    /// The app's own screen, its design, its access, its inbox and its tools' forms stay Docent's.
    pub fn of(caller: &Caller, path: &'a str) -> Option<Self> {
        let (_, segments) = place::split(path).ok()?;
        let [app, first, ..] = segments[..] else { return None };
        let access = caller.access(app, &mut Notes::default()).ok()?;
        let is_docents = [links::DESIGN, links::ACCESS, links::INBOX].iter().any(|own| own.eq_ignore_ascii_case(first))
            || Tool::named(first).is_some();
        let is_site = access.installed.source.site().is_some() && !is_docents;
        is_site.then(|| Self { access, path, segments: segments[1..].to_vec() })
    }

    pub fn show(self, context: &mut Context, mut parameters: JsonMap, depth: Depth) -> Result<Step> {
        let portion = Portion::take(&mut parameters, depth)?;
        let visit = self.visit(&mut parameters, &mut context.notes)?;
        let screen = match &visit.address.action {
            Some(action) => visit.form(action, parameters, &portion, &mut context.notes),
            None => visit.screen(parameters, depth, &portion, &mut context.notes),
        };
        screen.map(answer).map_err(|error| visit.lead_on(error))
    }

    pub fn act(self, context: &mut Context, action: &str, mut parameters: JsonMap) -> Result<Step> {
        if Tool::named(action).is_some() {
            return super::act(context, &links::app(self.access.app()), action, parameters);
        }
        if FINDING.contains(&action) {
            return self.show(context, parameters, Depth::Data);
        }
        let visit = self.visit(&mut parameters, &mut context.notes)?;
        visit.preview(context, action, parameters).map_err(|error| visit.lead_on(error))
    }

    fn visit(self, parameters: &mut JsonMap, notes: &mut Notes) -> Result<Visit> {
        let (access, home) = (self.access.clone(), links::open(links::app(self.access.app())));
        let mut find = || {
            access.rights.permit_site()?;
            let (source, mut filled) = (access.source()?, without_placeholders(parameters));
            let address = site_of(&*source)?.locate(&self.segments, &mut filled, notes)?;
            parameters.retain(|name, value| is_placeholder(name, value));
            parameters.extend(filled);
            if address.is_for_admins {
                access.rights.permit_reviewing()?;
            }
            Ok(Visit { access: access.clone(), source, address })
        };
        let visit: Visit = find().map_err(|error: Error| error.then(home))?;
        let path = visit.path();
        let path = visit.address.action.as_ref().map_or_else(|| path.clone(), |action| links::form(&path, action));
        if !path[1..].eq_ignore_ascii_case(self.path.trim().trim_matches('/')) {
            notes.add(format!("Read the path as {path}."));
        }
        Ok(visit)
    }
}

impl Visit {
    fn site(&self) -> Result<&dyn Site> {
        site_of(&*self.source)
    }

    fn path(&self) -> String {
        whole_path(&self.access, &self.address.path)
    }

    fn lead_on(&self, error: Error) -> Error {
        let is_of_record = !self.address.subject.is_empty();
        match error.code {
            _ if !error.next.is_empty() => error,
            Code::Invalid | Code::Ambiguous | Code::Refused => {
                error.then(open(self.path(), self.address.subject.clone()))
            }
            Code::NotFound if let Some((above, _)) = self.path().rsplit_once('/').filter(|_| is_of_record) => {
                error.then(links::open(above.to_owned()))
            }
            _ => error.then(links::open(links::app(self.access.app()))),
        }
    }

    fn screen(&self, parameters: JsonMap, depth: Depth, portion: &Portion, notes: &mut Notes) -> Result<Screen> {
        let mut view = without_placeholders(&parameters);
        view.retain(|name, _| !self.address.subject.contains_key(name));
        let mut sheet = self.sheet(&view, notes)?;
        // A name in place of an id finds nothing, which would pass for an answer.
        if sheet.has_no_rows() {
            let by_ids = filling::with_ids(self, &sheet, notes)?;
            if by_ids != sheet.view {
                sheet = self.sheet(&by_ids, notes)?;
            }
        }
        sheets::screen(self, &sheet, depth, portion)
    }

    /// A screen that fails as it stands, as for a record that does not exist, leads to the one above it.
    fn sheet(&self, view: &JsonMap, notes: &mut Notes) -> Result<Sheet> {
        self.site()?.sheet(&self.address, view, notes).map_err(|error| match self.path().rsplit_once('/') {
            Some((above, _)) if view.is_empty() && matches!(error.code, Code::Invalid | Code::Refused) => {
                error.then(links::open(above.to_owned()))
            }
            _ => error,
        })
    }

    /// The sheet that an action is on. It takes its view out of `parameters`.
    fn sheet_to_act_on(&self, parameters: &mut JsonMap, notes: &mut Notes) -> Result<Sheet> {
        self.access.rights.permit_site_actions()?;
        let view = match parameters.shift_remove(VIEW).map(|view| unstring(&view).map(Cow::into_owned)).transpose()? {
            Some(Json::Object(view)) => view,
            Some(other) => return Err(expected("an object", &other).at(VIEW)),
            None => JsonMap::new(),
        };
        self.sheet(&view, notes)
    }

    fn form(&self, action: &str, mut parameters: JsonMap, portion: &Portion, notes: &mut Notes) -> Result<Screen> {
        let sheet = self.sheet_to_act_on(&mut parameters, notes)?;
        match names::find(action, sheet.deeds.iter())? {
            Some(deed) => forms::screen(self, &sheet, deed, &without_placeholders(&parameters), portion),
            None => {
                if sheet.needs.is_none() {
                    notes.add(format!("This screen offers no action {} now.", quote(action)));
                }
                sheets::screen(self, &sheet, Depth::Data, &Portion::default())
            }
        }
    }

    fn preview(&self, context: &mut Context, action: &str, mut parameters: JsonMap) -> Result<Step> {
        let (unfilled, notes) = (placeholders(&parameters), &mut context.notes);
        if !unfilled.is_empty() {
            notes.add(format!("Nothing was previewed. Put a value in place of {}.", list(unfilled)));
            return self.form(action, parameters, &Portion::default(), notes).map(answer);
        }
        let sheet = self.sheet_to_act_on(&mut parameters, notes)?;
        let position = filling::find_deed(&sheet, action, notes)?;
        let deed = &sheet.deeds[position];
        let to_form = |error: Error| error.then(forms::opening(self, &sheet, deed, JsonMap::new()));
        let (cases, values) = filling::fill(self, &sheet, deed, &parameters, notes).map_err(to_form)?;
        let [case] = cases[..] else {
            notes.add("Nothing was previewed.".to_owned());
            return forms::screen(self, &sheet, deed, &parameters, &Portion::default()).map(answer);
        };
        // A commit runs this call again, so it holds ids where labels were given.
        let known = forms::keys_of(deed, &deed.cases[case]).into_iter().chain(values.clone()).collect();
        let arguments = Arguments(forms::previewing(self, &sheet, deed, known).arguments);
        let errand = Errand::Submit(Submission { sheet: Arc::new(sheet), deed: position, case, values });
        Proposal::new(self.access.clone(), "render_screen", arguments, Plan::Errand(errand)).map(Step::Write)
    }
}

/// Adds the system's first screens to its app's own, which stands even while the system is down.
pub fn add_entrances(access: &Access, screen: &mut Screen, skip: usize) {
    let ways = access.rights.permit_site().and_then(|()| site_of(&*access.source()?)?.entrances());
    let is_open = |way: &Way| access.rights.is_admin() || !way.is_for_admins;
    match ways {
        Ok(ways) => {
            let link = |way: Way| (wording::label(&way.label), whole_path(access, &way.path));
            super::overviews::add_links(screen, ways.into_iter().filter(is_open).map(link).collect(), Some(skip));
        }
        Err(error) => screen.note(format!("Its screens cannot be listed. {}", error.message)),
    }
}

/// What search by intent can find for that caller.
pub fn signposts(access: &Access) -> Vec<Signpost> {
    let (rights, site) = (&access.rights, access.installed.source.site());
    let mut signposts = site.filter(|_| rights.permit_site().is_ok()).map(Site::signposts).unwrap_or_default();
    signposts.retain(|signpost| rights.is_admin() || !signpost.is_for_admins);
    signposts
}

/// A search's guidance for one signpost. It asks nothing of the system.
pub fn point_to(access: &Access, signpost: &Signpost, guidance: &mut Screen) {
    let (path, title) = (whole_path(access, &signpost.path), wording::label(&signpost.title));
    let label = match &signpost.needs[..] {
        [] => title.clone(),
        needs => format!("{title} (needs {})", list(needs.iter().map(|name| wording::name(name)))),
    };
    match &signpost.action {
        Some(action) if access.rights.permit_site_actions().is_ok() => {
            let call = links::open(links::form(&path, action));
            guidance.ui_narrative.actions.push(Offer { name: action.clone(), label, parameters: Vec::new(), call });
        }
        _ => guidance.link(label, links::open(path.clone())),
    }
    if let Some((above, _)) = path.rsplit_once('/').filter(|_| !signpost.needs.is_empty()) {
        guidance.link(format!("Find the record first, for {title}"), links::open(above.to_owned()));
    }
}

impl From<Trail<'_>> for Place {
    fn from(trail: Trail) -> Self {
        Place::In(trail.access, Spot::App)
    }
}

fn site_of(source: &dyn Source) -> Result<&dyn Site> {
    source.site().ok_or_else(|| Error::internal("a source has lost its screens"))
}

fn whole_path(access: &Access, path: &str) -> String {
    links::form(&links::app(access.app()), path)
}

fn open(path: String, parameters: JsonMap) -> Call {
    Call::new("render_screen", json!({"path": path, "parameters": Some(parameters).filter(|given| !given.is_empty())}))
}

fn is_placeholder(name: &str, value: &Json) -> bool {
    !placeholders(&JsonMap::from_iter([(name.to_owned(), value.clone())])).is_empty()
}

fn without_placeholders(parameters: &JsonMap) -> JsonMap {
    parameters.clone().into_iter().filter(|(name, value)| !is_placeholder(name, value)).collect()
}
