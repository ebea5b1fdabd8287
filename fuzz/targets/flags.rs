#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    krm_patch::fuzz::FLAGS(data);
});
