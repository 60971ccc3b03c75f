#![no_main]

// The limit is on processor time, so that a busy machine makes no finding.
libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    openbone_fuzz_checks::timed_script(data, || cpu_time::ThreadTime::now().as_duration());
});

// The engine is C, whose coverage libFuzzer does not see. So every other input is made anew, from its built-ins.
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let made = (seed % 2 == 0).then(|| openbone_fuzz_checks::generate_script(seed.into()));
    match made.filter(|made| made.len() <= max_size) {
        Some(made) => {
            data[..made.len()].copy_from_slice(&made);
            made.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
});
