#![no_main]

libfuzzer_sys::fuzz_target!(|path: &str| docent_fuzz::call("render_screen", serde_json::json!({"path": path})));
