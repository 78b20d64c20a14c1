//! Any header, and after a line feed any data, as a numpy file: no panic, and no more memory
//! than the bound.

#![no_main]

mod support;

use labyrinth::ReadOptions;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let header = input.split_inclusive(|&byte| byte == b'\n').next();
    let length = u16::try_from(header.map_or(0, <[u8]>::len)).unwrap_or(0);
    let file = [b"\x93NUMPY\x01\0", &length.to_le_bytes()[..], input].concat();
    let mut options = ReadOptions::default();
    options.costs = length % 2 == 0;
    support::admitted(&file, &options);
});
