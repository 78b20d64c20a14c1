//! Any bytes behind an image's signature, and any pixels in a sound image: no panic.

#![no_main]

use labyrinth::internal::format::{ReadOptions, memory_bound, read};

const MAX_CELLS: usize = 1 << 14;
const SIGNATURES: [&[u8]; 6] = [
    b"\x89PNG\r\n\x1a\n",
    b"\xff\xd8\xff",
    b"GIF89a",
    b"BM",
    b"P",
    b"RIFF\xff\xff\0\0WEBPVP8",
];

/// The lowest three bits switch on red, green and blue. With the fourth, it is a grey.
fn colour(byte: u8) -> [u8; 3] {
    match byte & 8 {
        0 => [0, 1, 2].map(|bit| (byte >> bit & 1) * 255),
        _ => [byte; 3],
    }
}

/// A PPM with a pixel for each byte.
fn pixels(width: usize, bytes: &[u8]) -> Vec<u8> {
    let mut file = format!("P6 {width} {} 255\n", bytes.len() / width).into_bytes();
    file.extend(bytes.iter().flat_map(|&byte| colour(byte)));
    file
}

/// A sheet that is large enough to be a drawing, with a rectangle for each five bytes.
fn drawing(width: usize, bytes: &[u8]) -> Vec<u8> {
    const HEIGHT: usize = 40;
    let mut sheet = vec![0xff; width * HEIGHT];
    for &[top, left, down, right, ink] in bytes.as_chunks().0 {
        let rows = sheet.chunks_mut(width).skip(usize::from(top) % HEIGHT);
        for row in rows.take(usize::from(down) % HEIGHT + 1) {
            let cols = row.iter_mut().skip(usize::from(left) % width);
            (cols.take(usize::from(right) % width + 1)).for_each(|pixel| *pixel = ink);
        }
    }
    pixels(width, &sheet)
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&[choice, setting], rest)) = input.split_first_chunk() else {
        return;
    };
    let width = usize::from(choice >> 3) + 1;
    let file = match choice & 7 {
        6 => pixels(width, rest),
        7 => drawing(width + 23, rest),
        kind => [SIGNATURES[usize::from(kind)], rest].concat(),
    };
    let mut options = ReadOptions::default();
    match setting & 7 {
        1 => options.walls.push("white".into()),
        2 => options.threshold = Some(setting),
        3 => options.start = Some("red".into()),
        _ => {}
    }
    let bound = memory_bound(&file, &options, MAX_CELLS);
    if let Ok(reading) = read(&file, &options, MAX_CELLS) {
        let (maze, bound) = (reading.maze, bound.expect("what can be read is admitted"));
        assert!(maze.bytes() <= bound);
        assert!((maze.default_endpoints().start).is_none_or(|start| maze.contains(start)));
    }
});
