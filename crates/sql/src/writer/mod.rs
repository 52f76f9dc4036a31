//! The one thread that writes. Jobs that wait together share a transaction, and so one sync to disk.

mod group;
mod held;
mod memo;
#[cfg(test)]
mod tests;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use docent_model::{Error, Result};
use docent_source::{Job, Pending};
use group::Group;
pub use memo::Memo;
use tokio::sync::oneshot;

use crate::database::Connection;

/// A group takes no more jobs after this, so that its first is not kept waiting.
const GROUP_TIME: Duration = Duration::from_millis(10);
/// PostgreSQL slows down past 64 savepoints in a transaction.
const GROUP_SIZE: usize = 60;

type Reply = oneshot::Sender<Result<()>>;
type Queued = (Job<dyn Connection>, Sender, Reply);

/// Only jobs of one kind share a transaction.
#[derive(Clone, Copy, PartialEq)]
pub enum Sender {
    /// It sends its job again after a transient error, so the job's rows can be held.
    Retrying,
    Once,
}

/// The connection that writes.
pub trait Writing: Connection + 'static {
    /// Starts a transaction once no other process is writing. Gives whether none can have written since its last one.
    fn begin(&self) -> Result<bool>;

    fn commit(&self) -> Result<()>;

    /// Runs a statement that needs no plan, even in a transaction that has failed.
    fn control(&self, sql: &str) -> Result<()>;

    /// Waits for the statements that have been sent.
    fn settle(&self) -> Result<()> {
        Ok(())
    }

    /// Whether the transaction has outlived a failure.
    fn is_in_transaction(&self) -> bool;

    /// Upkeep between transactions.
    fn rest(&self) {}
}

pub struct Writer {
    running: Option<(mpsc::Sender<Queued>, JoinHandle<()>)>,
}

impl Writer {
    pub fn start(handle: impl Writing) -> Result<Self> {
        let (queue, jobs) = mpsc::channel();
        // Scripts and the rules that they set off nest on this stack.
        let thread = std::thread::Builder::new().name("writer".to_owned()).stack_size(64 << 20);
        let thread = thread.spawn(move || serve(&Arc::new(Group::new(handle)), &jobs)).map_err(Error::internal)?;
        Ok(Self { running: Some((queue, thread)) })
    }

    pub fn submit(&self, job: Job<dyn Connection>, sender: Sender) -> Pending {
        let (reply, outcome) = oneshot::channel();
        if let Some((queue, _)) = &self.running {
            _ = queue.send((job, sender, reply));
        }
        Box::pin(async { outcome.await.unwrap_or_else(|_| Err(Error::internal("the writer has stopped"))) })
    }
}

impl Drop for Writer {
    /// Waits for the jobs that are queued.
    fn drop(&mut self) {
        if let Some((queue, thread)) = self.running.take() {
            drop(queue);
            if thread.thread().id() != std::thread::current().id() {
                _ = thread.join();
            }
        }
    }
}

fn serve(group: &Arc<Group<impl Writing>>, jobs: &mpsc::Receiver<Queued>) {
    let mut next = None;
    while let Some((job, sender, reply)) = next.take().or_else(|| jobs.recv().ok()) {
        if let Err(error) = group.begin(sender) {
            _ = reply.send(Err(error));
            continue;
        }
        let (started, mut done) = (Instant::now(), Vec::new());
        next = Some((job, sender, reply));
        let mut run_all = || {
            while let Some((job, _, reply)) = next.take_if(|(_, own, _)| *own == sender) {
                let result = run(group, job);
                done.push((reply, result.clone()));
                match result {
                    // A full disk or a lost connection ends the whole transaction, and so every job in it.
                    Err(error) if !group.handle.is_in_transaction() => return Err(error),
                    Err(_) => group.drop_job()?,
                    Ok(()) => {}
                }
                if started.elapsed() < GROUP_TIME && done.len() < GROUP_SIZE {
                    next = jobs.try_recv().ok();
                }
            }
            group.commit()
        };
        let committed = run_all().inspect_err(|_| group.roll_back());
        for (reply, result) in done {
            _ = reply.send(committed.clone().and(result));
        }
        group.handle.rest();
    }
}

fn run(group: &Arc<Group<impl Writing>>, job: Job<dyn Connection>) -> Result<()> {
    let run = catch_unwind(AssertUnwindSafe(|| job(Arc::clone(group) as Arc<dyn Connection>)));
    match run.unwrap_or_else(|_| Err(Error::internal("a write panicked"))) {
        Ok(()) => group.keep_job(),
        Err(error) => group.handle.settle().and(Err(error)),
    }
}
