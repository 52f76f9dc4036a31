//! An engine with the demo shop. A target goes through a tool, so that what a parser accepts is also run.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use docent_engine::access::Policy;
use docent_engine::catalog::Agent;
use docent_engine::{Engine, Interface, Request, Settings};
use docent_model::{Code, Json, Result, definition};
use docent_sql::SqlStore;
use serde_json::json;
use tokio::runtime::Runtime;

struct Shop {
    runtime: Runtime,
    engine: Arc<Engine>,
    _folder: tempfile::TempDir,
}

static SHOP: LazyLock<Shop> = LazyLock::new(|| {
    let (runtime, folder) = (Runtime::new().expect("a runtime"), tempfile::tempdir().expect("a folder"));
    let moment = Duration::from_secs(2);
    let settings = Settings {
        preview_lifetime: moment,
        undo_time: moment,
        log_time: moment,
        access_lifetime: moment,
        topics: &[],
        examples: Json::Null,
        embedder: None,
        connectors: Vec::new(),
        delegate: None,
    };
    let store = SqlStore::sqlite(&folder.path().join("docent.db"), moment).expect("a store");
    let engine = runtime.block_on(async { Engine::start(Arc::new(store), settings) });
    let (shop, demo) = (Shop { runtime, engine, _folder: folder }, include_str!("../shop.yaml"));
    let demo = definition::parse_document(demo).expect("the demo");
    shop.run("create_app", json!({"definition": demo, "dryRun": false})).expect("the demo");
    shop
});

impl Shop {
    fn run(&self, tool: &str, arguments: Json) -> Result<String> {
        let request = Request { tool, arguments, dry_run: None, agent: Agent::everything(), interface: Interface::Cli };
        let answer = self.runtime.block_on(self.engine.execute(&self.engine.owner(Policy::Auto)?, request))?;
        Ok(answer.text())
    }
}

/// Any answer will do, and any error but one that blames Docent.
pub fn call(tool: &str, arguments: Json) {
    if let Err(error) = SHOP.run(tool, arguments) {
        assert!(!matches!(error.code, Code::Internal | Code::Unavailable), "{error}");
    }
}
