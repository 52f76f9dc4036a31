//! What this process has been asked for, as Prometheus reads it. No label names a user, an app or a record.

use std::time::Duration;

use docent_model::{Code, Error, Result};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::metrics::info::Info;
use prometheus_client::registry::{Registry, Unit};

use crate::Engine;
use crate::access::Caller;
use crate::context::Origin;

type Labels<const N: usize> = [(&'static str, &'static str); N];

pub struct Metrics {
    calls: Family<Labels<3>, Counter>,
    times: Family<Labels<1>, Histogram, fn() -> Histogram>,
}

impl Default for Metrics {
    fn default() -> Self {
        // From 0.1 ms to 26 s.
        let times = Family::new_with_constructor((|| Histogram::new(exponential_buckets(1e-4, 4.0, 10))) as _);
        Self { calls: Family::default(), times }
    }
}

impl Metrics {
    pub fn count(&self, origin: &Origin, outcome: &'static str, time: Duration) {
        let tool = ("tool", origin.tool);
        self.calls.get_or_create(&[("interface", origin.interface.name()), tool, ("outcome", outcome)]).inc();
        self.times.get_or_create(&[tool]).observe(time.as_secs_f64());
    }
}

impl Engine {
    /// In the OpenMetrics text format.
    pub fn metrics(&self, caller: &Caller) -> Result<String> {
        if !caller.oversees() {
            let way_on = "An owner makes one with: docent token create --writes read";
            return Err(Error::new(Code::Forbidden, format!("Metrics need an owner's token for every app. {way_on}")));
        }
        let (mut registry, mut text) = (Registry::with_prefix("docent"), String::new());
        registry.register("build", "The release", Info::new([("version", env!("CARGO_PKG_VERSION"))]));
        registry.register("calls", "Tool calls, by how they ended", self.metrics.calls.clone());
        registry.register_with_unit("call_duration", "The time of a call", Unit::Seconds, self.metrics.times.clone());
        prometheus_client::encoding::text::encode(&mut text, &registry).map(|()| text).map_err(Error::internal)
    }
}
