//! A server under test, and what Linux says of its memory and CPU time.

use std::net::{SocketAddr, TcpListener};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::Result;
use crate::load::{self, Probe};

pub struct Server {
    child: Child,
    pub address: SocketAddr,
    /// From spawning it to its first right answer.
    pub start_time: Duration,
}

impl Server {
    /// `command` is given a free loopback address.
    pub fn start(command: impl FnOnce(SocketAddr) -> Command, first: &Probe) -> Result<Self> {
        let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
        let started = Instant::now();
        let child = command(address).stdout(Stdio::null()).spawn()?;
        let mut server = Self { child, address, start_time: Duration::ZERO };
        while let Err(error) = load::once(address, first) {
            if started.elapsed() > Duration::from_secs(30) {
                return Err(error);
            }
            std::thread::sleep(Duration::from_micros(200));
        }
        server.start_time = started.elapsed();
        Ok(server)
    }

    /// A line of `/proc/PID/status`, in MiB.
    pub fn memory(&self, key: &str) -> Result<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id()))?;
        let line = status.lines().find(|line| line.starts_with(key)).ok_or("no such memory figure")?;
        Ok(line.split_whitespace().nth(1).ok_or("no memory value")?.parse::<f64>()? / 1024.0)
    }

    pub fn cpu_time(&self) -> Result<Duration> {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", self.child.id()))?;
        let user_and_system = stat.rsplit(") ").next().unwrap_or_default().split(' ').skip(11).take(2);
        let ticks: u64 = user_and_system.map(str::parse::<u64>).sum::<std::result::Result<_, _>>()?;
        Ok(Duration::from_millis(ticks * 10))
    }
}

impl Drop for Server {
    /// Asks it to stop, so that the next start finds a store that was closed properly.
    fn drop(&mut self) {
        _ = Command::new("kill").arg(self.child.id().to_string()).status();
        _ = self.child.wait();
    }
}

pub fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times.get(times.len() / 2).copied().unwrap_or_default()
}

pub fn median_start(start: impl Fn() -> Result<Server>) -> Result<Duration> {
    Ok(median((0..5).map(|_| Ok(start()?.start_time)).collect::<Result<_>>()?))
}
