//! The manual stays true: its references are generated, and its examples run.

use docent_engine::catalog::reference;

use crate::support::*;

fn path(name: &str) -> String {
    format!("{}/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn page(name: &str) -> String {
    std::fs::read_to_string(path(name)).unwrap()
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

#[test]
fn every_link_leads_to_a_file() {
    let docs = std::fs::read_dir(path("docs"))
        .unwrap()
        .map(|file| ("docs/", file.unwrap().file_name().into_string().unwrap()))
        .filter(|(_, name)| name.ends_with(".md"));
    for (folder, name) in docs.chain(["README.md", "ARCHITECTURE.md"].map(|name| ("", name.to_owned()))) {
        for link in
            page(&format!("{folder}{name}")).split("](").skip(1).map(|rest| rest.split([')', '#']).next().unwrap())
        {
            assert!(
                link.starts_with("http") || std::fs::exists(path(&format!("{folder}{link}"))).unwrap(),
                "{name} links to {link}"
            );
        }
    }
}
