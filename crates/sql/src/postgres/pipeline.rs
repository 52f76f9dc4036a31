//! A blocking client that can send statements ahead, without waiting for their answers.

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, MaybeDone, maybe_done};
use tokio::runtime::Runtime;
use tokio_postgres::{Client, Error};

use super::connect::{self, Address};

const MOST_AHEAD: usize = 256;

pub struct Pipeline {
    /// The statements whose answers have not been read, oldest first.
    ahead: Vec<MaybeDone<BoxFuture<'static, Result<(), Error>>>>,
    pub client: Arc<Client>,
    address: Arc<Address>,
    /// Declared last, so that it outlives the client.
    driver: Driver,
}

/// It moves bytes only while a caller waits, on that caller's thread.
struct Driver {
    runtime: Runtime,
    connection: connect::Driver,
}

impl Drop for Driver {
    /// Says goodbye to the server.
    fn drop(&mut self) {
        _ = self.runtime.block_on(async { tokio::time::timeout(Duration::from_secs(1), &mut self.connection).await });
    }
}

/// The driver queues a statement when it is first polled, so this fixes its place in line.
fn queued<F: Future + Unpin>(statement: F) -> MaybeDone<F> {
    let mut statement = maybe_done(statement);
    (&mut statement).now_or_never();
    statement
}

async fn answer<T>(mut statement: MaybeDone<BoxFuture<'_, Result<T, Error>>>) -> Result<T, Error> {
    (&mut statement).await;
    let MaybeDone::Done(answer) = statement else { unreachable!("it has been awaited") };
    answer
}

impl Pipeline {
    pub fn connect(address: &Arc<Address>) -> docent_model::Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(docent_model::Error::internal)?;
        let (client, connection) = runtime.block_on(address.connect(address.query_time))?;
        let (client, address) = (Arc::new(client), Arc::clone(address));
        Ok(Self { ahead: Vec::new(), client, address, driver: Driver { runtime, connection } })
    }

    /// Waits for `statement` and for all that were sent ahead of it. The first to fail gives the error.
    pub fn run<T>(&mut self, statement: impl Future<Output = Result<T, Error>> + Send) -> Result<T, Error> {
        let statement = queued(statement.boxed());
        let mut answers = std::pin::pin!(async {
            let mut earlier = Ok(());
            for sent in self.ahead.drain(..) {
                earlier = earlier.and(answer(sent).await);
            }
            earlier.and(answer(statement).await)
        });
        self.driver.runtime.block_on(async {
            tokio::select! {
                biased;
                answered = &mut answers => answered,
                () = self.address.falls_silent() => {
                    self.driver.connection.abort();
                    answers.await
                }
            }
        })
    }

    /// If it fails, the next `run` does.
    pub fn send(&mut self, statement: impl Future<Output = Result<(), Error>> + Send + 'static) -> Result<(), Error> {
        if self.ahead.len() == MOST_AHEAD {
            return self.run(statement);
        }
        self.ahead.push(queued(statement.boxed()));
        Ok(())
    }

    pub fn batch(&mut self, sql: &str) -> Result<(), Error> {
        let client = Arc::clone(&self.client);
        self.run(client.batch_execute(sql))
    }

    pub fn settle(&mut self) -> Result<(), Error> {
        if self.ahead.is_empty() { Ok(()) } else { self.run(async { Ok(()) }) }
    }

    /// Puts what has been sent on the wire, where no `run` follows to do so.
    pub fn flush(&self) {
        self.driver.runtime.block_on(tokio::task::yield_now());
    }
}
