#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(definition) = docent_model::definition::parse_document(text) {
        docent_fuzz::call("create_app", serde_json::json!({"definition": definition}));
    }
});
