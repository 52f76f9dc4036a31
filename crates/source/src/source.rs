//! The records of one app.

use std::sync::Arc;
use std::time::Duration;

use docent_model::evolve::Reshape;
use docent_model::query::{Aggregate, Groups, Page, Select};
use docent_model::{App, Code, Error, FieldId, Object, Result, Row};

use crate::site::Site;
use crate::{Backend, Errand, Finding, Job, Jobs, Ledger, Outside, Pending, Reply, Soon, complete};

/// Other writes wait for a query inside a write, so unless it is given more, it has no longer than this.
pub const WRITE_QUERY_TIME: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug)]
pub struct Capabilities {
    /// What kind of system it is, such as `native`.
    pub kind: &'static str,
    pub writable: bool,
    /// It has rules of its own and is reached by requests, so a write to it can be checked but not rehearsed.
    pub is_erp: bool,
}

/// Its jobs fail with a transient error once the app has another definition than [`Source::app`].
pub trait Source: Send + Sync {
    fn app(&self) -> &Arc<App>;

    fn capabilities(&self) -> Capabilities;

    /// Runs `job` on one consistent snapshot. A source may abandon a run and start it again.
    fn run_read(&self, job: &mut dyn FnMut(&Arc<dyn Reader>) -> Result<()>) -> Result<()>;

    /// The same for a job that is likely to need one quick query, which a source may wait for without a thread.
    fn run_brief_read<'a>(&'a self, job: &'a mut (dyn FnMut(&Arc<dyn Reader>) -> Result<()> + Send)) -> Soon<'a, ()> {
        Box::pin(async move { self.run_read(job) })
    }

    /// Runs `job` from start to end on one thread, isolated from every other write.
    fn run_write(&self, job: Job<dyn Transaction>) -> Pending;

    /// Fails where the source cannot be reached. Gives what an admin should know of it.
    fn status(&self) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// For a source with several ways in, each one's state. Anyone who may use the app is told.
    fn backends(&self) -> Vec<Backend> {
        Vec::new()
    }

    /// The same source as that user of Docent reaches it, where the system tells users apart.
    fn as_user(&self, _user: &str) -> Result<Option<Arc<dyn Source>>> {
        Ok(None)
    }

    fn jobs(&self) -> Option<&dyn Jobs> {
        None
    }

    /// For a system that has screens of its own.
    fn site(&self) -> Option<&dyn Site> {
        None
    }

    /// Tries each thing that Docent takes for granted of the system, and writes nothing.
    fn examine(&self) -> Vec<Finding> {
        vec![Finding { assumption: "It answers".to_owned(), outcome: self.status().map(|notes| notes.join(" ")) }]
    }
}

impl dyn Source {
    pub fn read<T>(&self, mut work: impl FnMut(&Arc<dyn Reader>) -> Result<T>) -> Result<T> {
        let mut slot = None;
        self.run_read(&mut |reader| work(reader).map(|value| slot = Some(value)))?;
        slot.ok_or_else(|| Error::internal("a read ended without running"))
    }

    pub async fn read_briefly<T: Send>(&self, mut work: impl FnMut(&Arc<dyn Reader>) -> Result<T> + Send) -> Result<T> {
        let mut slot = None;
        self.run_brief_read(&mut |reader| work(reader).map(|value| slot = Some(value))).await?;
        slot.ok_or_else(|| Error::internal("a read ended without running"))
    }

    pub async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(Arc<dyn Transaction>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        complete(|job| self.run_write(job), work).await
    }
}

pub trait Reader: Send + Sync {
    fn select(&self, select: &Select) -> Result<Page>;

    fn aggregate(&self, query: &Aggregate) -> Result<Groups>;

    /// Over how many records it can work out more than a count.
    fn most_totalled(&self) -> u64 {
        u64::MAX
    }

    /// Runs an errand that only reads.
    fn consult(&self, _: &Errand) -> Result<Reply> {
        Err(Error::new(Code::Refused, "This app's system cannot do that."))
    }

    /// From now on it is each query that has a time limit, and not the read as a whole. The read must be free to block.
    fn go_on_at_length(&self) {}

    /// Hands over every record, a page at a time. The select's own limit does not count.
    fn each_page(&self, select: Select, take: &mut dyn FnMut(Vec<Row>) -> Result<()>) -> Result<()> {
        // Where no index has the order, each page costs a sort of all that follow it.
        let mut select = Select { limit: if select.sort.is_empty() { 2000 } else { 50_000 }, ..select };
        loop {
            let page = self.select(&select)?;
            take(page.rows)?;
            select.cursor = page.next;
            if select.cursor.is_none() {
                return Ok(());
            }
        }
    }
}

/// Plain storage. The app's rules are the engine's business.
pub trait Transaction: Reader {
    /// Gives the id. An outside source may make that, and every other null that is not among `given`, what it likes.
    fn insert(&self, object: &Object, row: &Row, given: &[FieldId]) -> Result<String>;

    fn update(&self, object: &Object, before: &Row, after: &Row) -> Result<()>;

    /// Gives the position that the record had in the order of creation.
    fn delete(&self, object: &Object, id: &str) -> Result<i64>;

    /// Puts deleted records back. Each row ends in its position, which it takes again if that is free.
    fn reinstate(&self, object: &Object, rows: &[Row]) -> Result<()>;

    /// Sets how long each of this job's further queries may run, up to what a read may.
    fn limit_queries(&self, _time: Duration) -> Result<()> {
        Ok(())
    }

    /// Takes back all that this job has written so far. It ends a rehearsal.
    fn discard(&self) -> Result<()>;

    fn home(&self) -> Home<'_>;
}

/// Where a transaction runs.
pub enum Home<'a> {
    Store(&'a dyn Native),
    Outside(&'a dyn Outside),
}

impl dyn Transaction + '_ {
    pub fn outside(&self) -> Result<&dyn Outside> {
        match self.home() {
            Home::Outside(outside) => Ok(outside),
            Home::Store(_) => Err(Error::new(Code::Refused, "Only an attached ERP can do this.")),
        }
    }

    /// For work that only an app in the store can come to.
    pub fn native(&self) -> Result<&dyn Native> {
        match self.home() {
            Home::Store(native) => Ok(native),
            Home::Outside(_) => Err(Error::new(Code::Refused, "An attached app cannot do this.")),
        }
    }
}

/// A transaction in Docent's own store.
pub trait Native {
    /// Docent's own records, in this same transaction.
    fn ledger(&self) -> &dyn Ledger;

    fn insert_all(&self, object: &Object, rows: &[Row]) -> Result<()>;

    /// Takes the counter's next number. A rollback gives it back, so committed numbers have no gaps.
    fn next_number(&self, counter: &str) -> Result<u64>;

    /// Makes sure that the counter never gives `number` or less.
    fn skip_to(&self, counter: &str, number: u64) -> Result<()>;

    /// Takes back the counter's last number. False where that is not `number`.
    fn give_back(&self, counter: &str, number: u64) -> Result<bool>;

    /// Gives the app's tables their new shape, and gives this same transaction as the new app sees it.
    fn reshape(&self, reshape: &Reshape) -> Result<Arc<dyn Transaction>>;

    /// Builds the indexes of the new shape, once its records are right. It is called on what `reshape` gave.
    fn finish_reshape(&self, reshape: &Reshape) -> Result<()>;
}
