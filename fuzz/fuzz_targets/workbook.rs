//! Any parts, split by `~`, zipped as a workbook: no panic, and no more memory than the bound.

#![no_main]

mod support;

use std::io::{Cursor, Write};

use labyrinth::ReadOptions;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

const PARTS: [&str; 6] = [
    "_rels/.rels",
    "xl/_rels/workbook.xml.rels",
    "xl/workbook.xml",
    "xl/worksheets/sheet1.xml",
    "xl/sharedStrings.xml",
    "xl/styles.xml",
];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, part) in PARTS.into_iter().zip(input.split(|&byte| byte == b'~')) {
        zip.start_file(name, stored).unwrap();
        zip.write_all(part).unwrap();
    }
    let mut options = ReadOptions::default();
    options
        .open
        .extend((input.len().is_multiple_of(2)).then(String::new));
    support::admitted(zip.finish().unwrap().get_ref(), &options);
    // The archive's own structure is tried too.
    support::admitted(input, &options);
});
