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
const REST: Duration = Duration::from_secs(5);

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

enum Known {
    Quick { prepared: Prepared, strikes: u8 },
    RestingUntil(Instant),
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
        let known = match self.known.lock().get(sql) {
            Some(Known::Quick { prepared, .. }) => Some(prepared.clone()),
            Some(Known::RestingUntil(end)) if *end > Instant::now() => return None,
            _ => None,
        };
        let answer = async {
            let prepared = if let Some(prepared) = known { prepared } else { self.prepare(sql).await? };
            let (sent, rows) = (Instant::now(), values::fetch(&self.client, &prepared, parameters, kinds).await?);
            // Its own time began when the query ahead of it ended.
            let ahead = std::mem::replace(&mut *self.last_answer.lock(), Instant::now());
            Ok::<_, tokio_postgres::Error>((rows, sent.max(ahead).elapsed() > MOMENT))
        };
        let (rows, was_slow) = answer.await.ok().unzip();
        let mut known = self.known.lock();
        if let (Some(Known::Quick { strikes, .. }), Some(was_slow)) = (known.get_mut(sql), was_slow) {
            *strikes = if was_slow { *strikes + 1 } else { 0 };
            if *strikes < MOST_STRIKES {
                return rows;
            }
        }
        Self::note(&mut known, sql, Known::RestingUntil(Instant::now() + REST));
        rows
    }

    async fn prepare(&self, sql: &str) -> Result<Prepared, tokio_postgres::Error> {
        let prepared = self.client.prepare(sql).await?;
        Self::note(&mut self.known.lock(), sql, Known::Quick { prepared: prepared.clone(), strikes: 0 });
        Ok(prepared)
    }

    fn note(known: &mut HashMap<String, Known>, sql: &str, news: Known) {
        if known.len() == MOST_PREPARED {
            known.clear();
        }
        known.insert(sql.to_owned(), news);
    }
}
