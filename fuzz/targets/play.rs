#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| openbone_fuzz_checks::play(data));

// Most edits of bytes leave nothing that loads, so three edits in four change values instead.
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let edited = (seed % 4 != 0)
        .then(|| openbone_fuzz_checks::mutate_values(&data[..size], seed.into()))
        .flatten();
    match edited.filter(|edited| edited.len() <= max_size) {
        Some(edited) => {
            data[..edited.len()].copy_from_slice(&edited);
            edited.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
});
