//! Installing an app from its definition.

use crate::support::*;

#[track_caller]
fn refusal(definition: &str) -> String {
    let store = Store::new();
    let output = store.try_install(definition);
    assert_eq!(output.status.code(), Some(1), "{}", printed(&output));
    assert_has(store.run(&["call", "list_apps"]), &["No app"]);
    printed(&output)
}

#[test]
fn every_problem_is_reported_with_its_place() {
    let problems = refusal(
        "name: bad
timeZone: Mars/Olympus
objects:
  - name: thing
    label: title
    idFormat: THING
    state: size
    relations: [{name: other, to: thng}]
    properties:
      - {name: size, type: intger}
      - {name: 'two words'}
      - {name: a, type: integer, formula: b + 1}
      - {name: b, type: integer, formula: a + 1}
      - {name: c, type: integer, formula: size_ + }
      - {name: d, type: date, formula: today()}
      - {name: e, type: integer, rollup: sum(parts.x)}
      - {name: f, type: decimal, default: 1.234}
      - {name: F_, requird: true, scale: many}
    actions:
      - {name: go, to: done, guards: [{check: missing eq 1}]}
      - {name: broken, script: 'let x = ;'}
      - {name: mistyped, script: 'craete(1); get(\"thnig\", params.n).othr + record.sise'}
pages: [{name: Home, object: thing, parameters: [{name: nope}]}]",
    );
    let places = [
        "timeZone:",
        "objects.thing.label:",
        "objects.thing.idFormat:",
        "objects.thing.state:",
        "objects.thing.relations.other.to:",
        "objects.thing.properties.size.type:",
        "\"two words\" cannot be a name",
        "computed from itself",
        "objects.thing.properties.c.formula: At position 8",
        "objects.thing.properties.d.formula:",
        "objects.thing.properties.e.rollup:",
        "objects.thing.properties.f.default:",
        "F_ is used twice",
        "objects.thing.actions.go.to:",
        "objects.thing.actions.go.guards[0].check:",
        "Give a reason",
        "Did you mean required?",
        "F_.scale: Expected a whole number",
        "objects.thing.actions.broken.script:",
        "Did you mean create?",
        "\"thnig\" is not a known object",
        "\"n\" is not a known parameter",
        "Did you mean other?",
        "Did you mean size?",
        "pages.Home.parameters.nope:",
    ];
    assert_has(problems, &places);
}

#[test]
fn other_faults_stop_the_whole_install() {
    let cases = [
        ("name: a\nobjects: [{name: b, propertys: []}]", "objects.b.propertys"),
        ("name: a\nobjects: [\n", "neither JSON nor YAML"),
        ("name: a\nactions: [{name: go, script: 'let x = ;'}]", "actions.go.script"),
        ("name: a\nactions: [{name: go, script: 'import \"x\";'}]", "actions.go.script"),
        ("name: a\nactions: [{name: go, script: 'eval(\"1\")'}]", "actions.go.script"),
        (
            "name: a\nobjects: [{name: b, properties: [{name: n, type: integer}]}]\nseed: {b: [{n: 1}, {n: x}]}",
            "seed.b[1].n",
        ),
        (
            "name: a\nobjects: [{name: b, properties: [{name: n, type: decimal, max: 12345678901234567.89}]}]",
            "Put it in quotes",
        ),
        ("name: a\nobjects: [{name: b, relations: [{name: up, to: b, owner: true}]}]", "own their owner"),
    ];
    cases.iter().for_each(|(definition, reason)| assert_has(refusal(definition), &[reason]));
}

#[test]
fn a_definition_reads_the_same_however_it_was_saved() {
    let store = Store::new();
    store.install(LAB);
    let exported = store.run(&["app", "export", "lab"]);
    for variant in
        [exported.clone(), format!("\u{feff}{exported}"), format!("\u{feff}---\r\n{}", LAB.replace('\n', "\r\n"))]
    {
        let other = Store::new();
        other.install(&variant);
        assert_eq!(other.run(&["app", "export", "lab"]), exported);
    }
    assert_has(printed(&store.try_install(&LAB.replace("name: lab", "name: LAB"))), &["exists already"]);
}

#[test]
fn docents_own_names_take_none_from_an_app() {
    let names = [
        "order",
        "select",
        "rowid",
        "row",
        "words",
        "rank",
        "docent_audit",
        "sqlite_master",
        "t0",
        "user",
        "no",
        "xmin",
        "source",
    ];
    let properties: Vec<Json> = names.iter().map(|name| json!({"name": name, "index": true})).collect();
    let objects: Vec<Json> = names.iter().map(|name| json!({"name": name, "properties": properties})).collect();
    let docent = Docent::start(Some(&json!({"name": "lab", "objects": objects}).to_string()), &[]);
    for name in names {
        let id = docent.create(name, json!({name: "found"}));
        let list = docent.call(
            "list_records",
            json!({"object": name, "search": "fou", "filter": format!("{name} eq 'found'"), "sort": [name]}),
        );
        assert_eq!(column(&list["records"], "id"), json!([id]));
    }
}
