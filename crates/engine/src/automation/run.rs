//! One entry of the queue, and how far it has come.

use docent_model::{Code, Error, JsonMap, Result};
use docent_source::{Books, Ledger, RunQuery, StoredRun};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

const MOST_LINE_BYTES: usize = 2000;
const MOST_CHANGES_KEPT: usize = 200;

/// The statuses of the runs that have not ended, and of all that a log shows.
pub const OPEN: &[&str] = &["queued", "running", "waiting"];
pub const LOGGED: &[&str] = &["queued", "running", "waiting", "done", "failed", "stopped", "skipped"];

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Status {
    /// It stands for a schedule's next firing, and is never run itself.
    Scheduled,
    #[default]
    Queued,
    /// A server has it until it is due again.
    Running,
    Waiting,
    Done,
    Failed,
    Stopped,
    Skipped,
}

#[derive(Clone, Default)]
pub struct Run {
    /// Zero until it is saved.
    pub id: i64,
    pub app: String,
    pub routine: String,
    pub record: String,
    pub status: Status,
    pub started: Timestamp,
    pub due: Option<Timestamp>,
    pub state: State,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct State {
    /// What set it off, in words, and the routines that led to that.
    pub cause: String,
    pub chain: Vec<String>,
    /// Random, so that nobody else's write can have the idempotency key of one of its steps.
    pub nonce: String,
    /// Rises each time that it changes hands. A server that holds an earlier turn can save nothing.
    pub turn: u64,
    pub outline: String,
    /// Its record must still meet the routine's condition when it starts.
    pub is_conditional: bool,
    /// The last values of a record that was deleted.
    pub gone: Option<JsonMap>,
    /// What a delivery sends.
    pub payload: String,
    pub step: usize,
    pub current: Current,
    pub changes: Vec<i64>,
    pub tokens: u64,
    pub log: Vec<String>,
}

/// How the present step stands.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Current {
    pub setbacks: usize,
    pub has_written: bool,
    pub deadline: Option<Timestamp>,
    /// What it waits for may have happened since it last looked.
    pub is_nudged: bool,
    /// The changes that wait for a person, and the notifications that say so.
    pub awaited: Vec<i64>,
    pub notices: Vec<i64>,
}

/// The run on whose behalf a call is made.
#[derive(Clone, Serialize, Deserialize)]
pub struct Cause {
    run: i64,
    turn: u64,
    /// The routines that have led here, ending in the run's own.
    pub chain: Vec<String>,
}

impl Status {
    const ALL: [Self; 8] = {
        use Status::*;
        [Scheduled, Queued, Running, Waiting, Done, Failed, Stopped, Skipped]
    };

    pub fn name(self) -> &'static str {
        if self == Status::Scheduled { "scheduled" } else { LOGGED[self as usize - 1] }
    }
}

pub fn now() -> Timestamp {
    crate::after(std::time::Duration::ZERO)
}

pub fn a_day_ago() -> Timestamp {
    now() - jiff::SignedDuration::from_hours(24)
}

pub fn query<'a>(app: &'a str, routine: &'a str, statuses: &'a [&'static str]) -> RunQuery<'a> {
    RunQuery { app, routine, record: None, statuses, since: Timestamp::UNIX_EPOCH }
}

impl Run {
    /// One that is due at once.
    pub fn new(app: &str, routine: &str, cause: String) -> Self {
        let (app, routine, state) = (app.to_owned(), routine.to_owned(), State { cause, ..State::default() });
        Self { app, routine, started: now(), due: Some(now()), state, ..Self::default() }
    }

    pub fn load(stored: StoredRun) -> Result<Self> {
        let StoredRun { id, app, routine, record, status, started, due, body } = stored;
        let known = Status::ALL.into_iter().find(|known| known.name() == status);
        let status = known.ok_or_else(|| Error::internal(format!("a run has the status {status}")))?;
        let state = serde_json::from_str(&body).map_err(Error::internal)?;
        Ok(Self { id, app, routine, record, status, started, due, state })
    }

    pub fn get(books: &dyn Books, id: i64) -> Result<Option<Self>> {
        books.run(id)?.map(Self::load).transpose()
    }

    pub fn find(books: &dyn Books, query: &RunQuery, most: usize) -> Result<Vec<Self>> {
        books.runs(query, most)?.into_iter().map(Self::load).collect()
    }

    pub fn save(&mut self, ledger: &dyn Ledger) -> Result<()> {
        if self.id == 0 {
            (self.id, self.state.nonce) = (ledger.new_id("runs")?, crate::signin::secrets::new("")?);
        }
        ledger.put_run(&StoredRun {
            id: self.id,
            app: self.app.clone(),
            routine: self.routine.clone(),
            record: self.record.clone(),
            status: self.status.name().to_owned(),
            started: self.started,
            due: self.due,
            body: serde_json::to_string(&self.state).map_err(Error::internal)?,
        })
    }

    pub fn name(&self) -> String {
        format!("run_{}", self.id)
    }

    pub fn note(&mut self, mut line: String) {
        if line.len() > MOST_LINE_BYTES {
            line.replace_range(line.floor_char_boundary(MOST_LINE_BYTES).., "…");
        }
        if self.state.log.last() != Some(&line) {
            self.state.log.push(line);
        }
    }

    pub fn is_held_at(&self, turn: u64) -> bool {
        self.status == Status::Running && self.state.turn == turn
    }

    /// Has it look again at what it waits for.
    pub fn nudge(&mut self) {
        self.state.current.is_nudged = true;
        if self.status == Status::Waiting {
            self.due = Some(now());
        }
    }

    pub fn as_cause(&self) -> Cause {
        let chain = self.state.chain.iter().chain([&self.routine]).cloned().collect();
        Cause { run: self.id, turn: self.state.turn, chain }
    }
}

impl Cause {
    pub fn describe(&self) -> docent_model::Json {
        serde_json::json!({"job": self.chain.last(), "run": format!("run_{}", self.run)})
    }

    /// Tells the run that its change has been decided on.
    pub fn nudge(&self, ledger: &dyn Ledger) -> Result<()> {
        let Some(mut run) = Run::get(ledger, self.run)? else { return Ok(()) };
        run.nudge();
        run.save(ledger)
    }

    /// Notes a change on its run, in that change's transaction. `is_approved` is whether a person commits it.
    pub fn note_change(&self, ledger: &dyn Ledger, change: i64, is_approved: bool) -> Result<()> {
        match Run::get(ledger, self.run)?.filter(|run| is_approved || run.is_held_at(self.turn)) {
            Some(mut run) => {
                run.state.changes.extend((run.state.changes.len() < MOST_CHANGES_KEPT).then_some(change));
                run.state.current.has_written = true;
                is_approved.then(|| run.nudge());
                run.save(ledger)
            }
            None if is_approved => Ok(()),
            None => Err(Error::new(Code::Conflict, "This run has been stopped, or another server has taken it up.")),
        }
    }
}
