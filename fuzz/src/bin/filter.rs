#![no_main]

libfuzzer_sys::fuzz_target!(|filter: &str| {
    docent_fuzz::call(
        "list_records",
        serde_json::json!({"app": "shop", "object": "order", "filter": filter, "limit": 2}),
    );
});
