//! Taking runs from the queue, and saving how far each has come.
//!
//! A server holds a run on a lease that it keeps renewing. When it dies, the run falls due again for any other.

use std::sync::Arc;
use std::time::Duration;

use docent_model::routine::Trigger;
use docent_model::text::counted;
use docent_model::{App, Code, Error, Result};
use docent_source::{Ledger, RunQuery};
use tokio::sync::Semaphore;
use tokio::task::JoinSet;
use tokio::time::sleep;

use super::Courier;
use super::definition::schedule_key;
use super::office::Office;
use super::run::{OPEN, Run, Status, now, query};
use super::steps::Progress;
use crate::{Engine, after};

const TICK: Duration = Duration::from_millis(200);
const LEASE: Duration = Duration::from_secs(10);
/// A run that waits is nudged when there is news. It also looks this often, for what time alone brings.
const LOOK_EVERY: Duration = Duration::from_secs(60);
const MOST_AT_ONCE: usize = 16;
const MOST_THINKING: usize = 2;
const MOST_SETBACKS: usize = 5;

pub(super) struct Worker {
    pub engine: Arc<Engine>,
    pub courier: Arc<dyn Courier>,
    /// Models are slow, and must not hold up the other runs.
    pub thinking: Semaphore,
}

impl Engine {
    /// Carries out the runs and deliveries that fall due, beside any other server on the store, until it is dropped.
    pub async fn automate(self: Arc<Self>, courier: Arc<dyn Courier>) {
        let worker = Arc::new(Worker { engine: self, courier, thinking: Semaphore::new(MOST_THINKING) });
        let mut tasks = JoinSet::new();
        loop {
            while tasks.try_join_next().is_some() {}
            match worker.claim(MOST_AT_ONCE - tasks.len()).await {
                Ok(runs) => runs.into_iter().for_each(|run| _ = tasks.spawn(Arc::clone(&worker).attend(run))),
                Err(error) => {
                    tracing::warn!("jobs cannot be run just now: {}", error.message);
                    sleep(LEASE / 5).await;
                }
            }
            tokio::select! {
                () = sleep(TICK) => {}
                Some(_) = tasks.join_next() => {}
            }
        }
    }
}

impl Worker {
    async fn claim(&self, most: usize) -> Result<Vec<Run>> {
        let (directory, store) = (self.engine.directory()?, &self.engine.store);
        let is_idle = directory.webhooks.is_empty() && directory.apps.iter().all(|own| own.app.routines.is_empty());
        if is_idle || most == 0 || store.read(|books| books.due_runs(1))?.is_empty() {
            return Ok(Vec::new());
        }
        let claim = move |ledger: &dyn Ledger| {
            let mut claimed = Vec::new();
            for stored in ledger.due_runs(most)? {
                let mut run = Run::load(stored)?;
                if run.status != Status::Scheduled {
                    run.state.current.setbacks += usize::from(run.status == Status::Running);
                    (run.status, run.due, run.state.current.is_nudged) = (Status::Running, Some(after(LEASE)), false);
                    run.state.turn += 1;
                    run.save(ledger)?;
                    claimed.push(run);
                } else if let Some(app) = directory.app(&run.app) {
                    Office { ledger, app: &app.name, webhooks: &directory.webhooks }.fire_schedule(app, run)?;
                }
            }
            Ok(claimed)
        };
        store.write(claim).await
    }

    async fn attend(self: Arc<Self>, run: Run) {
        let renew = async {
            loop {
                sleep(LEASE / 4).await;
                let renewed = self.amend(&run, |_, run| {
                    run.due = Some(after(LEASE));
                    Ok(())
                });
                if matches!(renewed.await, Ok(None)) {
                    return;
                }
            }
        };
        tokio::select! {
            () = renew => {}
            done = self.advance(run.clone()) => if let Err(error) = done {
                tracing::warn!("{} will be taken up again: {}", run.name(), error.message);
            }
        }
    }

    /// Takes step after step, until the run ends, waits or has changed hands.
    async fn advance(&self, mut run: Run) -> Result<()> {
        loop {
            let setbacks = run.state.current.setbacks;
            let progress = match run.state.payload.is_empty() {
                true if setbacks > MOST_SETBACKS => Err(Error::invalid("Its servers kept stopping during this step.")),
                true => self.take_step(&run).await,
                false => self.deliver(&run).await,
            };
            let progress = progress.unwrap_or_else(|mut error| {
                error.next.clear();
                if matches!(error.code, Code::Unavailable | Code::RateLimited) && setbacks < MOST_SETBACKS {
                    Progress::Retry(Duration::from_secs(1 << setbacks), error.to_string())
                } else {
                    Progress::End(Status::Failed, error.to_string())
                }
            });
            let directory = self.engine.directory()?;
            match self.amend(&run, move |office, run| office.record(directory.app(office.app), run, progress)).await? {
                Some(next) if next.status == Status::Running => run = next,
                _ => return Ok(()),
            }
        }
    }

    /// Changes the run as it is stored now, unless it has changed hands.
    pub(super) async fn amend(
        &self,
        held: &Run,
        edit: impl FnOnce(&Office, &mut Run) -> Result<()> + Send + 'static,
    ) -> Result<Option<Run>> {
        let (id, turn, app, webhooks) = (held.id, held.state.turn, held.app.clone(), self.engine.known_webhooks());
        let amend = move |ledger: &dyn Ledger| {
            let Some(mut run) = Run::get(ledger, id)?.filter(|run| run.is_held_at(turn)) else { return Ok(None) };
            edit(&Office { ledger, app: &app, webhooks: &webhooks }, &mut run)?;
            run.save(ledger).map(|()| Some(run))
        };
        self.engine.store.write(amend).await
    }
}

impl Office<'_> {
    /// However many firings have been missed, there is one now.
    fn fire_schedule(&self, app: &App, mut firing: Run) -> Result<()> {
        // Where the two differ, the definition has changed this very moment.
        let routine =
            app.routine(&firing.routine).filter(|own| schedule_key(app, own).as_ref() == Some(&firing.record));
        let Some((routine, Trigger::Schedule(schedule))) = routine.map(|own| (own, &own.trigger)) else {
            return Ok(());
        };
        let run = Run::new(self.app, &routine.name, format!("its schedule, at {}", firing.due.unwrap_or_default()));
        self.start(routine, run, vec![Default::default()])?;
        firing.due = schedule.after(now(), &app.zone);
        firing.save(self.ledger)
    }

    fn record(&self, app: Option<&App>, run: &mut Run, progress: Progress) -> Result<()> {
        let is_nudged = std::mem::take(&mut run.state.current.is_nudged);
        match progress {
            Progress::Next(line) => {
                self.leave_step(run)?;
                run.note(line);
                run.state.step += 1;
            }
            Progress::Anew(line) => {
                self.leave_step(run)?;
                run.note(line);
            }
            Progress::Postponed(pause) => (run.status, run.due) = (Status::Queued, Some(after(pause))),
            Progress::Retry(pause, line) => {
                run.note(line);
                run.state.current.setbacks += 1;
                (run.status, run.due) = (Status::Queued, Some(after(pause)));
            }
            Progress::Pause { deadline, is_watching } => {
                let look = after(if is_nudged { Duration::ZERO } else { LOOK_EVERY });
                run.note(format!("It waits until {deadline}{}.", if is_watching { " at the latest" } else { "" }));
                run.state.current.deadline = Some(deadline);
                (run.status, run.due) =
                    (Status::Waiting, Some(if is_watching { look.min(deadline) } else { deadline }));
            }
            Progress::Await(changes) => self.await_decisions(run, changes)?,
            Progress::Spread(records) => {
                let routine = app.and_then(|app| app.routine(&run.routine));
                let routine = routine.ok_or_else(|| Error::transient("Its definition changed just now."))?;
                let (count, mut free) = (records.len() as u64, Vec::new());
                for id in records {
                    let open = RunQuery { record: Some(&id), ..query(self.app, &run.routine, OPEN) };
                    free.extend((self.ledger.count_runs(&open)? == 0).then_some((id, None)));
                }
                let mut model = Run::new(self.app, &run.routine, run.name());
                model.state.is_conditional = true;
                let runs = self.start(routine, model, free)?;
                let started = runs.iter().filter(|run| run.status == Status::Queued).count() as u64;
                let line = format!("It found {}, and started {}.", counted(count, "record"), counted(started, "run"));
                self.end(run, Status::Done, line)?;
            }
            Progress::End(status, line) => self.end(run, status, line)?,
        }
        Ok(())
    }

    /// A decision may have come in since the step looked, and the run then goes straight on.
    fn await_decisions(&self, run: &mut Run, changes: Vec<i64>) -> Result<()> {
        let is_new = std::mem::replace(&mut run.state.current.awaited, changes.clone()).is_empty();
        for id in changes {
            if self.is_waiting(id)? {
                (run.status, run.due) = (Status::Waiting, Some(after(LOOK_EVERY)));
                if is_new {
                    let change = crate::change::reload(self.ledger, id)?;
                    run.note(format!("{} waits for a person.", change.name()));
                    run.state.current.notices.extend(self.ask_to_decide(&run.routine, &change)?);
                }
            }
        }
        Ok(())
    }
}
