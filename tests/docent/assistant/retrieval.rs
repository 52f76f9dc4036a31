//! Search by meaning: with an endpoint, and with all-MiniLM-L6-v2 and pgvector.

use super::*;

fn first_path(client: &Client, query: &str) -> Json {
    printed_calls(&client.text("browse_screens", json!({"query": query})))[0]["arguments"]["path"].take()
}

#[test]
fn words_alone_find_a_section_of_the_manual_and_an_apps_objects() {
    let docent = Docent::shop();
    assert_eq!(docent.call("read_docs", json!({"query": "idempotency key for retries"}))["topic"], "changes");
    let described = docent.call("describe_app", json!({"query": "stock in a warehouse"}));
    assert_eq!(described["objects"][0]["name"], "stock");
    assert!(items(&described["objects"]).len() <= 3);
    assert_has(docent.store.refusal(&["index"]), &["DOCENT_EMBEDDINGS"]);
    assert_has(docent.store.refusal(&["index", "--embeddings", "local:nowhere"]), &["nowhere", "model.safetensors"]);
}

#[test]
fn an_endpoint_joins_in_and_is_not_missed_when_it_is_down() {
    let (endpoint, mut store) = (StandIn::start("model", &[]), Store::sqlite());
    endpoint.control("POST", "synonyms", json!({"tariff": "price", "depots": "warehouse"}));
    let url = format!("{}/v1", endpoint.url);
    store.set(&[
        ("DOCENT_EMBEDDINGS", "openai:any"),
        ("DOCENT_EMBEDDINGS_URL", &url),
        ("DOCENT_EMBEDDINGS_KEY", "standin-key"),
    ]);
    let mut docent = Docent::on(store, "shop", &["--demo"]);
    assert_has(first_path(&docent, "depots"), &["Warehouse"]);
    let error = docent.fail(
        "invalid",
        "update_record",
        json!({"object": "product", "id": "PROD-002", "data": {"tariff": 1}, "dryRun": false}),
    );
    assert_has(&error["message"], &["The nearest in meaning is price."]);
    assert_eq!(docent.record("product", "PROD-002")["price"], "24.50");

    docent.restart();
    endpoint.control("GET", "requests", Json::Null);
    first_path(&docent, "depots");
    assert_eq!(column(&endpoint.control("GET", "requests", Json::Null), "input"), json!([["depots"]]));
    drop(endpoint);
    assert_eq!(first_path(&docent, "change a price"), "/shop/Catalog/Product/EditPrices");
}

#[test]
fn a_local_model_finds_by_meaning_and_its_vectors_are_in_pgvector() {
    let Some((model, programs)) = needs("DOCENT_TEST_EMBEDDINGS").zip(needs("DOCENT_TEST_PGVECTOR")) else { return };
    let cluster = Cluster::of(&programs);
    let mut store = Store::at(&cluster.start(&["fsync=off"]));
    store.set(&[("DOCENT_EMBEDDINGS", &format!("local:{model}"))]);
    let docent = Docent::on(store, "shop", &["--demo"]);
    assert_has(first_path(&docent, "clients"), &["Customer"]);
    let error = docent.fail("invalid", "list_records", json!({"object": "customer", "filter": "town eq 'Lyon'"}));
    assert_has(&error["message"], &["The nearest in meaning is city."]);

    let texts = ["Deliveries go out by bicycle courier.", "Never give discounts on Café mugs (2027)!"];
    let ids = texts.map(|text| docent.call("remember", json!({"text": text}))["id"].take());
    assert_eq!(docent.call("recall", json!({"query": "how do we ship parcels?"}))["records"][0]["text"], texts[0]);
    // The start of that text's vector, as the model's own library gives it.
    let near = "SELECT count(*) FROM docent_vectors WHERE vector_dims(embedding)=384 AND subvector(embedding,1,4) <-> '[-0.07250,0.08532,0.04255,0.03747]' < 0.0005";
    assert_eq!(docent.store.rows(near), [[json!(1)]]);
    docent.call("forget", json!({"id": ids[1]}));
    assert_eq!(docent.store.rows(near), [[json!(0)]]);
}
