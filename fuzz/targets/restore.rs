#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| openbone_fuzz_checks::restore(data));
