//! Sends an action as Moqui's own client would, and tells what that is going to do and what it did.

use docent_model::text::{json_line, quote_up_to};
use docent_model::{Code, Error, Json, JsonMap, Problems, Result};
use docent_remote::{Method, Response, Sent};
use docent_source::site::{Case, Slot, Submission};
use docent_source::{Aftermath, Foreseen, Outcome, Reply};
use serde::{Deserialize, Serialize};

use crate::readback::{self, Ticket};
use crate::screens::Moqui;
use crate::{address, atlas, reply};

/// How one case of an action is sent.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Route {
    /// The place of the screen that offers it.
    pub screen: String,
    pub url: String,
    /// For the REST API. A transition is always posted.
    pub method: Option<String>,
    /// What the form sends that is of no interest to a caller.
    pub plumbing: JsonMap,
    /// In a form that holds a whole list, the fields of the one row that is sent.
    pub numbered: Vec<String>,
    /// The parameter that takes the ticked rows, and whether they go as one list.
    pub ticked: Option<(String, bool)>,
    pub is_implicit: bool,
    /// Values that are sent back as a form shows them lose their seconds and their last decimals.
    pub sends_only_changes: bool,
    /// The form has a file or a password.
    pub lacks_inputs: bool,
}

impl Route {
    /// The slot that says which of several buttons is pressed.
    pub const BUTTON: &str = "button";
    /// The fixed value that tells apart cases which nothing else does.
    pub const ROW: &str = "rowNumber";

    pub fn of(case: &Case) -> Self {
        Self::deserialize(&case.route).unwrap_or_default()
    }
}

/// A number goes as one, since Moqui reads text by its user's locale, in which a point may separate thousands.
fn on_the_wire(slot: &Slot, value: &Json) -> Json {
    match value.as_str() {
        Some(text) if slot.kind.is_number() => text.parse().map_or_else(|_| value.clone(), Json::Number),
        Some(text) if slot.kind.is_time() => text.replacen('T', " ", 1).into(),
        _ => value.clone(),
    }
}

/// The values that it sends beside its plumbing: the screen's own, the form's, and those that were given.
fn sent(submission: &Submission, route: &Route) -> JsonMap {
    let (case, mut values) = (submission.case(), submission.case().fixed.clone());
    values.shift_remove(Route::ROW);
    for slot in &case.slots {
        let is_kept = slot.has_value() && (slot.is_required || !route.sends_only_changes);
        match submission.values.get(&slot.name) {
            Some(given) => values.insert(slot.name.clone(), on_the_wire(slot, given)),
            None if is_kept => values.insert(slot.name.clone(), slot.value.clone()),
            None => None,
        };
    }
    values
}

fn body(submission: &Submission, route: &Route) -> Json {
    let mut values = sent(submission, route);
    if let Some(button) = values.get(Route::BUTTON).filter(|_| route.method.is_none()).map(address::text) {
        values.insert(button.clone(), button.into());
    }
    let numbered = |(name, value): (String, Json)| {
        if route.numbered.contains(&name) { (format!("{name}_0"), value) } else { (name, value) }
    };
    let mut body: JsonMap = route.plumbing.clone().into_iter().chain(values.into_iter().map(numbered)).collect();
    if let Some((name, is_one_list)) = &route.ticked {
        let ids = body.shift_remove(name).unwrap_or_default();
        if *is_one_list {
            body.insert(name.clone(), address::text(&ids).into());
        } else {
            body.extend(
                ids.as_array()
                    .into_iter()
                    .flatten()
                    .enumerate()
                    .map(|(index, id)| (format!("{name}_{index}"), id.clone())),
            );
            body.insert("_isMulti".to_owned(), "true".into());
        }
    }
    body.into()
}

pub fn foresee(submission: &Submission) -> Result<Foreseen> {
    let (deed, case, route) = (submission.deed(), submission.case(), Route::of(submission.case()));
    let mut problems = Problems::default();
    for (name, _) in
        submission.values.iter().filter(|(_, value)| route.is_implicit && address::text(value).contains('<'))
    {
        problems.add(name, "Moqui refuses text with < in it here.");
    }
    problems.check()?;
    let ids: Vec<String> = readback::identity(deed, case).values().map(address::text).collect();
    let id = if ids.is_empty() { address::last(&submission.sheet.path).to_owned() } else { ids.join("/") };
    if deed.is_edit {
        let before = Some(readback::present(case, &submission.values));
        return Ok(Foreseen { kind: deed.name.clone(), id, before, after: submission.values.clone() });
    }
    // A default that is the present time would make every commit stale.
    let is_clock = |value: &Json| {
        address::text(value).get(..16).is_some_and(|start| start.parse::<jiff::civil::DateTime>().is_ok())
    };
    let mut after = sent(submission, &route);
    after.retain(|name, value| *value != "" && !is_clock(value) && !submission.values.contains_key(name));
    after.extend(submission.values.clone());
    // Whoever places or approves a record agrees to what it holds.
    if readback::is_step(submission) {
        after.insert("screenDigest".to_owned(), readback::digest(&submission.sheet).into());
    }
    Ok(Foreseen { kind: deed.name.clone(), id, before: None, after })
}

/// What whoever approves it should know beside its values.
pub fn remarks(submission: &Submission) -> Vec<String> {
    let (deed, case) = (submission.deed(), submission.case());
    let row: Vec<String> = case.shown.values().map(address::text).collect();
    let remarks = [
        Some(format!("This is {} on {}.", quote_up_to(&deed.label, 80), submission.sheet.path)),
        (!row.is_empty()).then(|| format!("Its row shows {}.", quote_up_to(&row.join(" · "), 200))),
        (!deed.remark.is_empty()).then(|| format!("The screen says: {}", quote_up_to(&deed.remark, 300))),
        Route::of(case)
            .lacks_inputs
            .then(|| "The form's files and passwords are left empty: Docent sends neither.".to_owned()),
    ];
    remarks.into_iter().flatten().collect()
}

impl Moqui<'_> {
    /// An error means that nothing was saved.
    pub fn submit(&self, submission: &Submission) -> Result<(Outcome, Aftermath)> {
        let route = Route::of(submission.case());
        let method = route.method.as_deref().map_or(Ok(Method::POST), str::parse).map_err(Error::internal)?;
        let response = match self.session.write(method, &route.url, &body(submission, &route))? {
            Sent::Answered(response) if response.is_success() => response,
            Sent::Answered(response) if reply::is_refusal(&response) || reply::wants_login(&response) => {
                let mut error = reply::failure(&response);
                error.message = format!("Nothing was saved. {}", error.message);
                return Err(error);
            }
            // A crash may have come after the transaction, and a redirection tells nothing.
            _ => return Ok((Outcome::Unknown, Aftermath::default())),
        };
        let mut aftermath = self.aftermath(submission, &route, &response);
        // A transition that answers nothing does so after a failure too.
        if response.body.is_empty() && route.method.is_none() {
            match self.read_back(&Ticket::of(submission)).map_or(Outcome::Unknown, |(outcome, _)| outcome) {
                Outcome::NotSaved => {
                    return Err(Error::new(
                        Code::Refused,
                        "Moqui gave no answer, and its screen still shows the old values.",
                    ));
                }
                Outcome::Unknown => {
                    aftermath.reply.notes.push("Moqui took it, but told nothing of how it went.".to_owned())
                }
                Outcome::Saved => {}
            }
        }
        Ok((Outcome::Saved, aftermath))
    }

    /// The screen that Moqui leads on to, and what that shows that is new.
    fn aftermath(&self, submission: &Submission, route: &Route, response: &Response) -> Aftermath {
        let (answer, sheet) = (response.json(), &submission.sheet);
        let (mut notes, mut output) = (reply::messages(&answer), JsonMap::new());
        let (url, mut parameters) = address::split(answer["screenUrl"].as_str().unwrap_or_default());
        let is_open = !atlas::is_for_admins(&url) || atlas::is_for_admins(&route.screen);
        let is_elsewhere = is_open && url != route.screen && address::is_plain_path(&url);
        parameters.retain(|name, _| !address::is_reserved(name) && name != "pageIndex");
        let now = if is_elsewhere {
            let segments: Vec<&str> = url[1..].split('/').collect();
            let address = self.locate_screen(&segments, &mut parameters, &mut Default::default());
            output.extend(parameters.clone());

            address.and_then(|address| self.sheet(&address, &JsonMap::new(), &mut Default::default()))
        } else {
            self.read_again(&Ticket::of(submission))
        };
        if route.method.is_some() {
            output.extend(
                answer.as_object().cloned().unwrap_or_default().into_iter().filter(|(name, _)| name != "messages"),
            );
        }
        match &now {
            Ok(now) => output.extend(readback::news(submission, now)),
            Err(_) => notes.push("Its screen could not be read afterwards.".to_owned()),
        }
        let screen = Some(readback::screen_of(now.as_ref().unwrap_or(sheet)));
        let output =
            Some(bounded(output, &mut notes)).filter(|output| !output.is_empty()).map(Json::from).unwrap_or_default();
        Aftermath { reply: Reply { output, notes, files: Vec::new() }, screen, ids: Vec::new() }
    }
}

fn bounded(mut output: JsonMap, notes: &mut Vec<String>) -> JsonMap {
    const MOST_BYTES: usize = 1500;
    let (count, mut room) = (output.len(), MOST_BYTES);
    output
        .retain(|name, value| room.checked_sub(name.len() + json_line(value).len()).map(|left| room = left).is_some());
    notes.extend((output.len() < count).then(|| "The screen shows more.".to_owned()));
    output
}
