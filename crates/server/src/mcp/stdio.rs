//! MCP over stdio: one message on each line. It acts as the owner, since whoever starts it has a shell on the store.

use std::io::{BufRead, Read, Write};
use std::sync::Arc;

use docent_engine::Engine;
use docent_engine::access::Policy;
use docent_engine::catalog::Agent;
use docent_model::Json;
use parking_lot::Mutex;
use tokio::sync::mpsc;
use tokio::task::JoinSet;

use super::Client;
use super::message::{Fault, INTERNAL_ERROR, INVALID_REQUEST, Message, Reply, check_version};
use crate::MOST_BODY_BYTES;

const MOST_AT_ONCE: usize = 64;

#[derive(Clone, Copy)]
pub struct Stdio {
    pub agent: &'static Agent,
    pub policy: Policy,
    pub structured: bool,
}

/// Serves until the input ends or `stop` resolves, then answers what is still under way.
pub async fn serve_stdio(engine: Arc<Engine>, options: Stdio, stop: impl Future<Output = ()>) {
    let (sender, mut messages) = mpsc::channel(MOST_AT_ONCE);
    // A thread of its own, since a blocked read would keep the runtime from shutting down.
    std::thread::spawn(move || read_messages(&sender));
    let unanswered: Arc<Mutex<Vec<Json>>> = Arc::default();
    let mut running = JoinSet::new();
    tokio::pin!(stop);
    loop {
        let message = tokio::select! {
            () = &mut stop => break,
            Some(_) = running.join_next() => continue,
            message = messages.recv(), if running.len() < MOST_AT_ONCE => message,
        };
        match message {
            None => break,
            Some(Err(refusal)) => send(&refusal),
            Some(Ok(mut message)) => match message.id.take() {
                Some(id) => {
                    unanswered.lock().push(id.clone());
                    running.spawn(answer(Arc::clone(&engine), options, id, message, Arc::clone(&unanswered)));
                }
                // A write is never cut off half way: a cancelled call runs to its end, and only its reply is dropped.
                None if message.method == "notifications/cancelled" => {
                    unanswered.lock().retain(|id| Some(id) != message.params.get("requestId"));
                }
                None => {}
            },
        }
    }
    running.join_all().await;
}

async fn answer(engine: Arc<Engine>, options: Stdio, id: Json, message: Message, unanswered: Arc<Mutex<Vec<Json>>>) {
    let is_modern = message.is_modern();
    let result = async {
        if is_modern {
            check_version(message.version()?)?;
        }
        let caller = engine.owner(options.policy).map_err(|error| Fault::new(INTERNAL_ERROR, &error.message))?;
        Client { engine: &engine, caller: &caller, agent: options.agent, structured: options.structured }
            .dispatch(message, is_modern)
            .await
    };
    let result = result.await;
    let mut unanswered = unanswered.lock();
    if let Some(index) = unanswered.iter().position(|waiting| *waiting == id) {
        unanswered.swap_remove(index);
        send(&Reply { id, is_modern, result });
    }
}

fn read_messages(sender: &mpsc::Sender<Result<Message, Box<Reply>>>) -> Option<()> {
    let mut input = std::io::stdin().lock();
    let mut line = Vec::new();
    loop {
        line.clear();
        let length = input
            .by_ref()
            .take(MOST_BODY_BYTES as u64 + 1)
            .read_until(b'\n', &mut line)
            .ok()
            .filter(|length| *length > 0)?;
        if length > MOST_BODY_BYTES && !line.ends_with(b"\n") {
            input.skip_until(b'\n').ok()?;
            let fault = Fault::new(INVALID_REQUEST, format!("A message can be at most {} MiB.", MOST_BODY_BYTES >> 20));
            sender.blocking_send(Err(Reply::refusal(None, fault))).ok()?;
        } else if !line.trim_ascii().is_empty() {
            sender.blocking_send(Message::parse(&line)).ok()?;
        }
    }
}

/// A client that has gone cannot be told so; the end of its input follows.
fn send(reply: &Reply) {
    let mut line = serde_json::to_vec(reply).unwrap_or_default();
    line.push(b'\n');
    _ = std::io::stdout().lock().write_all(&line);
}
