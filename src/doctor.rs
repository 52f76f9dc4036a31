//! `docent doctor`: tries what Docent takes for granted of its store and of attached systems. It changes nothing.

use std::process::ExitCode;

use docent_engine::Engine;
use docent_engine::access::Policy;
use docent_model::Result;
use docent_model::text::counted;
use docent_source::Finding;
use docent_sql::SqlStore;

use crate::store::Location;
use crate::terminal::print;

pub fn run(engine: &Engine, (store, location): (&SqlStore, &Location), app: Option<&str>) -> Result<ExitCode> {
    let findings = app.map_or_else(|| Ok(everything(engine, store, location)), |app| engine.examine(app))?;
    for Finding { assumption, outcome } in &findings {
        match outcome {
            Ok(seen) => print(format!("ok   {assumption}. {seen}").trim_end()),
            Err(error) => print(&format!("FAIL {assumption}? No. {}", error.message)),
        }
    }
    let failed = findings.iter().filter(|finding| finding.outcome.is_err()).count();
    print(&format!("{failed} of {} failed, on the store in {location}.", counted(findings.len() as u64, "check")));
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn everything(engine: &Engine, store: &SqlStore, location: &Location) -> Vec<Finding> {
    let finding = |assumption: &str, outcome| Finding { assumption: assumption.to_owned(), outcome };
    let mut findings = store.examine();
    #[cfg(unix)]
    if let Location::Folder(folder) = location {
        findings.push(finding("Only its owner can enter the data folder", is_private(folder)));
    }
    findings.push(finding("The audit trail is whole", engine.verify_audit(None).map(|head| format!("Head: {head}"))));
    let apps = engine.owner(Policy::Read).map(|owner| format!("{}.", counted(owner.rights().count() as u64, "app")));
    findings.push(finding("Every app loads", apps));
    for (name, ..) in engine.attached().unwrap_or_default() {
        let own = engine.examine(&name).unwrap_or_else(|error| vec![finding("It can be examined", Err(error))]);
        findings.extend(own.into_iter().map(|own| finding(&format!("{name}: {}", own.assumption), own.outcome)));
    }
    findings
}

#[cfg(unix)]
fn is_private(folder: &std::path::Path) -> Result<String> {
    use std::os::unix::fs::PermissionsExt;

    use docent_model::Error;
    match folder.metadata().map_err(Error::internal)?.permissions().mode() & 0o077 {
        0 => Ok(String::new()),
        _ => Err(Error::invalid(format!("Whoever can read it has every right. Run: chmod 700 {}", folder.display()))),
    }
}
