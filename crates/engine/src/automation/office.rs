//! Starting and ending runs, inside a transaction of the store.

use docent_model::routine::Routine;
use docent_model::text::counted;
use docent_model::{Json, JsonMap, Result};
use docent_source::{Ledger, RunQuery, Webhook};
use serde_json::json;

use super::run::{OPEN, Run, Status, a_day_ago, now, query};
use super::webhooks::queue_of;
use crate::change;

/// For each routine, and each webhook.
pub const MOST_OPEN: u64 = 10_000;
const LONGEST_CHAIN: usize = 5;

/// One app's queue and inbox.
pub struct Office<'a> {
    pub ledger: &'a dyn Ledger,
    pub app: &'a str,
    /// Those of every app.
    pub webhooks: &'a [Webhook],
}

/// A record's id, or none, and its last values if it has been deleted.
pub type Subject = (String, Option<JsonMap>);

impl Office<'_> {
    /// Queues a copy of `model` for each subject, as far as the limits allow. One entry in the log tells of the rest.
    pub(super) fn start(&self, routine: &Routine, mut model: Run, subjects: Vec<Subject>) -> Result<Vec<Run>> {
        // That a routine's own writes do not set it off is too common to be worth an entry.
        if subjects.is_empty() || model.state.chain.last() == Some(&routine.name) {
            return Ok(Vec::new());
        }
        let is_to_spread = routine.object.is_some() && subjects.iter().all(|(id, _)| id.is_empty());
        let ((room, limit), count) = (self.room(routine, &model.state.chain, is_to_spread)?, subjects.len() as u64);
        model.state.outline = routine.outline();
        let mut runs = Vec::new();
        for (record, gone) in subjects.into_iter().take(room as usize) {
            let mut run = Run { record, ..model.clone() };
            run.state.gone = gone;
            run.save(self.ledger)?;
            runs.push(run);
        }
        if count > room {
            self.end(&mut model, Status::Skipped, format!("{} not started: {limit}.", counted(count - room, "run")))?;
            model.save(self.ledger)?;
            runs.push(model);
        }
        Ok(runs)
    }

    /// How many more runs may start, and which limit says so.
    fn room(&self, routine: &Routine, chain: &[String], is_to_spread: bool) -> Result<(u64, String)> {
        let way = || format!("{} → {}", chain.join(" → "), routine.name);
        if chain.contains(&routine.name) {
            return Ok((0, format!("this would be a loop, {}", way())));
        }
        if chain.len() >= LONGEST_CHAIN {
            return Ok((0, format!("at most {LONGEST_CHAIN} can set each other off in a row, and this is {}", way())));
        }
        let mut room = (self.room_in(&routine.name)?, format!("{MOST_OPEN} runs are unfinished"));
        if routine.wakes_agent() && !is_to_spread {
            let statuses = [OPEN, &["done", "failed", "stopped"]].concat();
            let today = RunQuery { since: a_day_ago(), ..query(self.app, &routine.name, &statuses) };
            let spreading = routine.object.map(|_| self.ledger.count_runs(&RunQuery { record: Some(""), ..today }));
            let spent = self.ledger.count_runs(&today)? - spreading.transpose()?.unwrap_or_default();
            let most = u64::from(routine.budget.runs_per_day);
            room = room.min((most.saturating_sub(spent), format!("its budget is {} a day", counted(most, "run"))));
        }
        Ok(room)
    }

    fn room_in(&self, queue: &str) -> Result<u64> {
        Ok(MOST_OPEN.saturating_sub(self.ledger.count_runs(&query(self.app, queue, OPEN))?))
    }

    /// The caller saves it.
    pub(super) fn end(&self, run: &mut Run, status: Status, line: String) -> Result<()> {
        self.leave_step(run)?;
        run.note(line);
        (run.status, run.due, run.state.gone) = (status, None, None);
        let is_delivery = !std::mem::take(&mut run.state.payload).is_empty();
        if is_delivery || status == Status::Skipped {
            return Ok(());
        }
        self.announce("run", || super::jobs::describe(run).into())
    }

    /// Takes back what the step has asked of people and that is still open.
    pub(super) fn leave_step(&self, run: &mut Run) -> Result<()> {
        let current = std::mem::take(&mut run.state.current);
        for id in current.awaited {
            if self.is_waiting(id)? {
                self.ledger.set_status(id, change::Status::Expired.name())?;
            }
        }
        current.notices.into_iter().try_for_each(|id| self.close_own_notice(id))
    }

    pub(super) fn is_waiting(&self, change: i64) -> Result<bool> {
        let waiting = change::Status::AwaitingApproval.name();
        Ok(self.ledger.change(change)?.is_some_and(|own| own.status == waiting && own.expires > Some(now())))
    }

    /// Queues a delivery for each of the app's webhooks that wants the event.
    pub(super) fn announce(&self, event: &str, data: impl Fn() -> Json) -> Result<()> {
        let wants = |webhook: &&Webhook| webhook.app == self.app && webhook.events.iter().any(|own| own == event);
        for webhook in self.webhooks.iter().filter(wants) {
            let mut run = Run::new(self.app, &queue_of(&webhook.name), event.to_owned());
            run.state.payload = json!({"type": event, "timestamp": now(), "app": self.app, "data": data()}).to_string();
            if self.room_in(&run.routine)? == 0 {
                self.end(&mut run, Status::Skipped, format!("Not sent: {MOST_OPEN} deliveries are unfinished."))?;
            }
            run.save(self.ledger)?;
        }
        Ok(())
    }
}
