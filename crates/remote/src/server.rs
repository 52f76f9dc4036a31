//! Requests to one server. A read may be sent again; a write never is.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use docent_model::{Code, Error, Json, Result};
use parking_lot::Mutex;
use reqwest::header::HeaderMap;
use reqwest::{Client, Method, RequestBuilder};
use tokio::runtime::Handle;
use tokio::task::block_in_place;

const CONNECT_TIME: Duration = Duration::from_secs(5);
/// A write may take this many times as long as a read: completing an order is real work.
const WRITE_SHARE: u32 = 12;
const MOST_BYTES: usize = 64 << 20;
/// A request waits out a pause of up to this long by itself.
const MOST_WAIT: Duration = Duration::from_secs(2);
const USUAL_PAUSE: Duration = Duration::from_secs(5);
const MOST_PAUSE: Duration = Duration::from_secs(3600);

/// There is one for each account, since a server's limits are.
pub struct Server {
    /// Such as `iDempiere`.
    name: &'static str,
    url: String,
    read_time: Duration,
    /// For reads and for writes.
    clients: OnceLock<Result<[Client; 2]>>,
    /// Until when it has asked to be left alone.
    pause: Mutex<Option<Instant>>,
}

pub struct Response {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

/// What became of a write that may have reached the server.
pub enum Sent {
    Answered(Response),
    Lost,
}

impl Response {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// Null where the body is empty or no JSON.
    pub fn json(&self) -> Json {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }

    /// It is a number of seconds, or a date.
    fn retry_after(&self) -> Option<Duration> {
        let given = self.header("retry-after").filter(|_| matches!(self.status, 429 | 503)).map(str::trim);
        let until = |date: &str| {
            jiff::fmt::rfc2822::parse(date)
                .ok()
                .map(|date| date.timestamp().as_second() - jiff::Timestamp::now().as_second())
        };
        let seconds = given.and_then(|given| given.parse().ok().or_else(|| until(given)));
        let pause = seconds.map(|seconds: i64| Duration::from_secs(seconds.max(0).unsigned_abs()).min(MOST_PAUSE));
        pause.or((self.status == 429).then_some(USUAL_PAUSE))
    }
}

impl Server {
    /// `url` has no slash at its end.
    pub fn new(name: &'static str, url: String, read_time: Duration) -> Self {
        Self { name, url, read_time, clients: OnceLock::new(), pause: Mutex::new(None) }
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    fn clients(&self) -> Result<&[Client; 2]> {
        let build = |time: Duration, idle_connections: usize| {
            // A redirect could lead the credentials anywhere.
            let client = Client::builder().redirect(reqwest::redirect::Policy::none()).retry(reqwest::retry::never());
            let client = client
                .timeout(time)
                .connect_timeout(CONNECT_TIME.min(time / 2))
                .pool_max_idle_per_host(idle_connections);
            client.user_agent(concat!("docent/", env!("CARGO_PKG_VERSION"))).build().map_err(Error::internal)
        };
        // A write gets a new connection, since one that the server has just closed would leave its outcome in doubt.
        let both = || Ok([build(self.read_time, 16)?, build(self.read_time * WRITE_SHARE, 0)?]);
        self.clients.get_or_init(both).as_ref().map_err(Error::clone)
    }

    /// For a request that changes nothing, whatever its method. `path` starts with a slash.
    pub fn read(
        &self,
        method: Method,
        path: &str,
        complete: impl Fn(RequestBuilder) -> RequestBuilder,
    ) -> Result<Response> {
        let client = &self.clients()?[0];
        let attempt = || {
            self.wait_out_pause()?;
            Ok(self.exchange(complete(client.request(method.clone(), format!("{}{path}", self.url)))))
        };
        let response = match attempt()? {
            Err(error) if error.is_timeout() || error.is_connect() => Err(error),
            Ok(response) if response.retry_after().is_none() => Ok(response),
            _ => attempt()?,
        };
        match response.map_err(|error| self.explain(&error))? {
            response if let Some(pause) = response.retry_after() => Err(self.busy(pause)),
            response if response.body.len() > MOST_BYTES => {
                Err(Error::new(Code::TooLarge, format!("{}'s answer is over {} MiB.", self.name, MOST_BYTES >> 20)))
            }
            response => Ok(response),
        }
    }

    /// An error means that the server has not acted on it.
    pub fn write(
        &self,
        method: Method,
        path: &str,
        complete: impl FnOnce(RequestBuilder) -> RequestBuilder,
    ) -> Result<Sent> {
        self.wait_out_pause()?;
        match self.exchange(complete(self.clients()?[1].request(method, format!("{}{path}", self.url)))) {
            Err(error) if error.is_connect() || error.is_builder() => Err(self.explain(&error)),
            Ok(response) if let Some(pause) = response.retry_after() => Err(self.busy(pause)),
            // A proxy in front has given up, and the server behind it may not have.
            Ok(response) if !matches!(response.status, 502 | 504) && response.body.len() <= MOST_BYTES => {
                Ok(Sent::Answered(response))
            }
            _ => Ok(Sent::Lost),
        }
    }

    fn exchange(&self, request: RequestBuilder) -> reqwest::Result<Response> {
        let exchange = async {
            let (mut answer, mut body) = (request.send().await?, Vec::new());
            while body.len() <= MOST_BYTES
                && let Some(chunk) = answer.chunk().await?
            {
                body.extend_from_slice(&chunk);
            }
            Ok::<_, reqwest::Error>(Response {
                status: answer.status().as_u16(),
                headers: std::mem::take(answer.headers_mut()),
                body,
            })
        };
        let response = block_in_place(|| Handle::current().block_on(exchange))?;
        if let Some(pause) = response.retry_after() {
            *self.pause.lock() = Some(Instant::now() + pause);
        }
        Ok(response)
    }

    fn wait_out_pause(&self) -> Result<()> {
        let left = self.pause.lock().and_then(|until| until.checked_duration_since(Instant::now()));
        match left {
            Some(left) if left > MOST_WAIT => return Err(self.busy(left)),
            Some(left) => block_in_place(|| std::thread::sleep(left)),
            None => {}
        }
        Ok(())
    }

    fn busy(&self, pause: Duration) -> Error {
        Error::later(&format!("{} has asked for a pause.", self.name), pause.saturating_sub(Duration::from_millis(1)))
    }

    /// Without the URL, whose query may hold what its reader must not see.
    fn explain(&self, error: &reqwest::Error) -> Error {
        if error.is_timeout() && !error.is_connect() {
            return Error::new(Code::Timeout, format!("{} did not answer within {:?}.", self.name, self.read_time));
        }
        let causes = std::iter::successors(std::error::Error::source(error), |cause| cause.source());
        let cause = causes.last().map_or_else(|| "no answer".to_owned(), ToString::to_string);
        Error::new(Code::Unavailable, format!("{} cannot be reached: {cause}.", self.name))
            .then(docent_model::Call::new("get_backend_status", docent_model::JsonMap::new().into()))
    }
}
