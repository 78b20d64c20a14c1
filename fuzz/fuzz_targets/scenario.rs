//! Any scenario file: no panic, and only usable lengths.

#![no_main]

use labyrinth::internal::format::read_scenario;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    for query in read_scenario(input).unwrap_or_default() {
        assert!(query.length.is_finite() && query.length >= 0.0);
    }
});
