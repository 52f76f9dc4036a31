//! The one thread that writes. Jobs that wait together share a transaction, and so one sync to disk.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use docent_model::{Error, Result};
use docent_source::{Job, Pending};
use tokio::sync::oneshot;

use super::connection::Handle;
use crate::database::Connection;

/// A group takes no more jobs after this, so that its first is not kept waiting.
const GROUP_TIME: Duration = Duration::from_millis(10);
const ROWS_BETWEEN_ANALYSES: i64 = 20_000;

type Reply = oneshot::Sender<Result<()>>;
type Queued = (Job<dyn Connection>, Reply);

pub struct Writer {
    running: Option<(mpsc::Sender<Queued>, JoinHandle<()>)>,
}

impl Writer {
    pub fn start(handle: Handle) -> Result<Self> {
        let (queue, jobs) = mpsc::channel();
        // Scripts and the rules that they set off nest on this stack.
        let thread = std::thread::Builder::new().name("writer".to_owned()).stack_size(64 << 20);
        let thread = thread.spawn(move || serve(&Arc::new(handle), &jobs)).map_err(Error::internal)?;
        Ok(Self { running: Some((queue, thread)) })
    }

    pub fn submit(&self, job: Job<dyn Connection>) -> Pending {
        let (reply, outcome) = oneshot::channel();
        if let Some((queue, _)) = &self.running {
            _ = queue.send((job, reply));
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

fn serve(handle: &Arc<Handle>, jobs: &mpsc::Receiver<Queued>) {
    let mut analysed_at = 0;
    while let Ok((job, reply)) = jobs.recv() {
        if let Err(error) = handle.execute("BEGIN IMMEDIATE", &[]) {
            _ = reply.send(Err(error));
            continue;
        }
        let mut done = Vec::new();
        let committed = run_group(handle, (job, reply), jobs, &mut done);
        if committed.is_err() && handle.in_transaction() {
            _ = handle.batch("ROLLBACK");
        }
        for (reply, result) in done {
            _ = reply.send(committed.clone().and(result));
        }
        analysed_at = refresh_statistics(&**handle, analysed_at);
    }
}

fn run_group(
    handle: &Arc<Handle>,
    first: Queued,
    jobs: &mpsc::Receiver<Queued>,
    done: &mut Vec<(Reply, Result<()>)>,
) -> Result<()> {
    let started = Instant::now();
    let mut next = Some(first);
    while let Some((job, reply)) = next {
        let result = handle.execute("SAVEPOINT job", &[]).and_then(|_| {
            let run = catch_unwind(AssertUnwindSafe(|| job(Arc::clone(handle) as Arc<dyn Connection>)));
            run.unwrap_or_else(|_| Err(Error::internal("a write panicked")))
        });
        done.push((reply, result.clone()));
        match result {
            // A full disk makes SQLite roll back the whole transaction, and so every job in it.
            Err(error) if !handle.in_transaction() => return Err(error),
            Err(_) => handle.discard()?,
            Ok(()) => {}
        }
        handle.execute("RELEASE job", &[])?;
        next = if started.elapsed() < GROUP_TIME { jobs.try_recv().ok() } else { None };
    }
    handle.execute("COMMIT", &[]).map(drop)
}

/// Gives the number of changed rows at the last look. SQLite analyses only tables whose size has moved much.
fn refresh_statistics(connection: &(dyn Connection + 'static), analysed_at: i64) -> i64 {
    let changed = connection.number("SELECT total_changes()", &[]).unwrap_or(analysed_at);
    if changed - analysed_at < ROWS_BETWEEN_ANALYSES {
        return analysed_at;
    }
    if let Err(error) = connection.execute("PRAGMA optimize=0x10012", &[]) {
        tracing::warn!("statistics were not refreshed: {}", error.message);
    }
    changed
}
