//! The manual stays true: its references are generated, and its examples run.

use docent_engine::catalog::reference;

use crate::support::*;

fn path(name: &str) -> String {
    format!("{}/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn page(name: &str) -> String {
    std::fs::read_to_string(path(name)).unwrap()
}

/// The folder and the path of each.
fn pages() -> impl Iterator<Item = (&'static str, String)> {
    let names = std::fs::read_dir(path("docs")).unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
    let docs = names.filter(|name| name.ends_with(".md")).map(|name| ("docs/", format!("docs/{name}")));
    docs.chain(["README.md", "ARCHITECTURE.md"].map(|name| ("", name.to_owned())))
}

/// The fenced blocks of one language.
fn blocks(page: &str, language: &str) -> Vec<String> {
    page.split(&format!("```{language}\n")).skip(1).map(|rest| rest.split("```").next().unwrap().to_owned()).collect()
}

#[test]
fn the_references_are_current() {
    for (name, generated) in [
        ("docs/tools.md", reference::tools(&page("examples/shop/calls.json").parse().unwrap())),
        ("docs/errors.md", reference::errors()),
    ] {
        if std::env::var_os("DOCENT_UPDATE_DOCS").is_some() {
            std::fs::write(path(name), &generated).unwrap();
        }
        assert!(page(name) == generated, "{name} is out of date. Run this test with DOCENT_UPDATE_DOCS=1.");
    }
}

/// A `call` block holds calls as Docent prints them. `chg_…` stands for the change before.
fn run_calls(docent: &Docent, page: &str) -> usize {
    let mut change = String::new();
    let calls: Vec<String> = blocks(page, "call")
        .iter()
        .flat_map(|block| block.replace("\n ", " ").lines().map(str::to_owned).collect::<Vec<_>>())
        .collect();
    for line in &calls {
        let (tool, arguments) = line.split_once(' ').unwrap();
        let result = docent.call(tool, serde_json::from_str(&arguments.replace("chg_…", &change)).unwrap());
        result["change"].as_str().inspect(|id| change = (*id).to_owned());
    }
    calls.len()
}

#[test]
fn every_example_runs() {
    let mut calls = 0;
    for topic in items(&Docent::shop().call("read_docs", json!({}))["topics"]) {
        let docent = Docent::shop();
        let name = text(&topic["name"]);
        let page = text(&docent.call("read_docs", json!({"topic": name}))["text"]).to_owned();
        assert!(
            !page.contains("docent approve") && !page.contains("docent login"),
            "{name} tells a model how to approve"
        );
        assert_eq!(
            docent.rpc("resources/read", json!({"uri": format!("docent://docs/{name}")}))["result"]["contents"][0]["text"],
            page
        );
        assert_eq!(docent.rpc("prompts/get", json!({"name": name}))["result"]["messages"][0]["content"]["text"], page);
        blocks(&page, "yaml").iter().for_each(|definition| docent.store.install(definition));
        calls += run_calls(&docent, &page);
    }
    assert!(calls > 15, "only {calls} examples were found");
}

/// A command that needs nothing but the demo is run. Of any other, the grammar is checked.
#[test]
fn every_command_runs_or_parses() {
    const NEEDS_MORE: [&str; 14] = [
        "example",
        "…",
        " serve",
        " ask ",
        " eval",
        " index",
        " attach ",
        " import ",
        "erp",
        "PopCommerce",
        "billing",
        "/crm",
        "fastapp-agent",
        "restore",
    ];
    let (docent, mut commands) = (Docent::shop(), 0);
    let programs = std::path::Path::new(env!("CARGO_BIN_EXE_docent")).parent().unwrap().display();
    for (_, name) in pages() {
        for line in blocks(&page(&name), "sh").concat().replace("\\\n", " ").lines() {
            let line = line.split(" # ").next().unwrap().replace("http://127.0.0.1:7070", &docent.url);
            let script = match (line.split(' ').next(), NEEDS_MORE.iter().any(|word| line.contains(word))) {
                (Some("docent"), true) => format!("{} --help", line.replace("9f2c…", &"0".repeat(64))),
                (Some("docent"), false) => line,
                (Some("curl"), false) => format!("{line} --fail --noproxy '*'"),
                _ => continue,
            };
            let mut shell = std::process::Command::new("bash");
            let script = format!("PATH='{programs}':$PATH TOKEN={}; chmod 700 .; {script}", docent.token);
            docent.store.point(shell.args(["-c", &script]).current_dir(docent.store.folder()));
            let output = shell.output().unwrap();
            // The tests' PostgreSQL does not sync, as the doctor rightly says.
            let is_expected = docent.store.database.is_some() && printed(&output).contains("FAIL PostgreSQL syncs");
            assert!(output.status.success() || is_expected, "{name}: {script}\n{}", printed(&output));
            commands += 1;
        }
    }
    assert!(commands > 40, "only {commands} commands were found");
}

#[test]
fn every_link_leads_to_a_file() {
    for (folder, name) in pages() {
        for link in page(&name).split("](").skip(1).map(|rest| rest.split([')', '#']).next().unwrap()) {
            assert!(
                link.starts_with("http") || std::fs::exists(path(&format!("{folder}{link}"))).unwrap(),
                "{name} links to {link}"
            );
        }
    }
}
