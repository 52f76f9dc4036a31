//! Connections that many quick reads share. Their queries go out together and hold up no thread, which halves their cost.
//!
//! A lane only ever saves work. Whatever fails on it, or takes more than a moment, is left to the pool.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use docent_model::Row;
use parking_lot::Mutex;
use tokio_postgres::{Client, Statement as Prepared};

use super::connect::Address;
use super::connection::MOST_PREPARED;
use super::values;
use crate::compile::Statement;

const LANES: usize = 4;
/// The next lane is used only when this many wait on the one before, since a fuller lane costs less for each.
const FULL: usize = 24;
const LONGEST: Duration = Duration::from_millis(50);
/// For a server that has frozen, and so keeps no limit of its own.
const MOST_WAITED: Duration = Duration::from_secs(2);
/// A query that takes this long several times running is kept off the lane for a while.
const MOMENT: Duration = Duration::from_millis(2);
const MOST_STRIKES: u8 = 3;
/// The rest doubles each time until the query is quick again, since a cold cache slows only its first runs.
const FIRST_REST: Duration = Duration::from_millis(20);
const LONGEST_REST: Duration = Duration::from_secs(5);

pub struct Lanes {
    address: Arc<Address>,
    lanes: [Arc<Lane>; LANES],
}

#[derive(Default)]
struct Lane {
    session: Mutex<Option<Arc<Session>>>,
    is_connecting: AtomicBool,
    waiting: AtomicUsize,
}

struct Session {
    client: Client,
    known: Mutex<HashMap<String, Known>>,
    last_answer: Mutex<Instant>,
}

#[derive(Default)]
struct Known {
    prepared: Option<Prepared>,
    strikes: u8,
    rest: Duration,
    rests_until: Option<Instant>,
}

impl Known {
    fn is_resting(&self) -> bool {
        self.rests_until.is_some_and(|end| end > Instant::now())
    }

    /// Takes how long a run took, or nothing for one that failed.
    fn note(&mut self, time: Option<Duration>) {
        match time {
            Some(time) if time <= MOMENT => (self.strikes, self.rest) = Default::default(),
            Some(_) => self.strikes = self.strikes.saturating_add(1),
            None => (self.prepared, self.strikes, self.rest) = (None, MOST_STRIKES, self.rest.max(LONGEST * 8)),
        }
        if self.strikes >= MOST_STRIKES && !self.is_resting() {
            self.rest = (self.rest * 2).clamp(FIRST_REST, LONGEST_REST);
            self.rests_until = Some(Instant::now() + self.rest);
        }
    }
}

/// A request that is cancelled leaves its lane too.
struct Waiting<'a>(&'a Lane);

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.0.waiting.fetch_sub(1, Ordering::Relaxed);
    }
}

impl Lanes {
    pub fn new(address: Arc<Address>) -> Self {
        Self { address, lanes: Default::default() }
    }

    pub async fn query(&self, statement: &Statement) -> Option<Vec<Row>> {
        let lane = self.lanes.iter().min_by_key(|lane| lane.waiting.load(Ordering::Relaxed) / FULL)?;
        let session = self.session(lane)?;
        lane.waiting.fetch_add(1, Ordering::Relaxed);
        let _waiting = Waiting(lane);
        tokio::time::timeout(MOST_WAITED, session.query(statement)).await.ok()?
    }

    /// Nobody waits for a lane to connect.
    fn session(&self, lane: &Arc<Lane>) -> Option<Arc<Session>> {
        let session = lane.session.lock().clone().filter(|session| !session.client.is_closed());
        if session.is_none() && !lane.is_connecting.swap(true, Ordering::Relaxed) {
            let (address, lane) = (Arc::clone(&self.address), Arc::clone(lane));
            tokio::spawn(async move {
                let open =
                    |(client, _)| Session { client, known: Mutex::default(), last_answer: Instant::now().into() };
                let session = address.connect(LONGEST).await.ok().map(open);
                *lane.session.lock() = session.map(Arc::new);
                lane.is_connecting.store(false, Ordering::Relaxed);
            });
        }
        session
    }
}

impl Session {
    async fn query(&self, Statement { sql, parameters, kinds }: &Statement) -> Option<Vec<Row>> {
        let known = self.know(sql, |known| (!known.is_resting()).then(|| known.prepared.clone()))?;
        let answer = async {
            let prepared = if let Some(prepared) = known { prepared } else { self.prepare(sql).await? };
            let (sent, rows) = (Instant::now(), values::fetch(&self.client, &prepared, parameters, kinds).await?);
            // Its own time began when the query ahead of it ended.
            let ahead = std::mem::replace(&mut *self.last_answer.lock(), Instant::now());
            Ok::<_, tokio_postgres::Error>((rows, sent.max(ahead).elapsed()))
        };
        let (rows, time) = answer.await.ok().unzip();
        self.know(sql, |known| known.note(time));
        rows
    }

    async fn prepare(&self, sql: &str) -> Result<Prepared, tokio_postgres::Error> {
        let prepared = self.client.prepare(sql).await?;
        Ok(self.know(sql, |known| known.prepared.get_or_insert(prepared).clone()))
    }

    fn know<T>(&self, sql: &str, work: impl FnOnce(&mut Known) -> T) -> T {
        let mut all = self.known.lock();
        if let Some(known) = all.get_mut(sql) {
            return work(known);
        }
        if all.len() == MOST_PREPARED {
            all.clear();
        }
        work(all.entry(sql.to_owned()).or_default())
    }
}
