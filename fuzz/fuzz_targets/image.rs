//! Any bytes behind an image's signature, and any pixels in a sound image: no panic.

#![no_main]

use labyrinth::internal::format::{ReadOptions, memory_bound, read};
use labyrinth::internal::maze::{Query, Task};

const MAX_CELLS: usize = 1 << 14;
const SIGNATURES: [&[u8]; 5] = [
    b"\x89PNG\r\n\x1a\n",
    b"\xff\xd8\xff",
    b"GIF89a",
    b"BM",
    b"P",
];

/// A PPM with a pixel for each byte, whose lowest three bits switch on red, green and blue.
fn sound_image(width: usize, pixels: &[u8]) -> Vec<u8> {
    let mut file = format!("P6 {width} {} 255\n", pixels.len() / width).into_bytes();
    file.extend((pixels.iter()).flat_map(|pixel| [0, 1, 2].map(|bit| (pixel >> bit & 1) * 255)));
    file
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choice, rest)) = input.split_first() else {
        return;
    };
    let file = match SIGNATURES.get(usize::from(choice & 7)) {
        Some(signature) => [signature, rest].concat(),
        None => sound_image(usize::from(choice >> 3) + 1, rest),
    };
    let options = ReadOptions::default();
    let bound = memory_bound(&file, &options, MAX_CELLS);
    if let Ok(reading) = read(&file, &options, MAX_CELLS) {
        assert!(reading.maze.bytes() <= bound.expect("what can be read is admitted"));
        if let Ok(task) = Task::new(&reading.maze, Query::default()) {
            assert!(reading.maze.contains(task.start));
        }
    }
});
