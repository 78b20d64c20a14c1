//! Any TMX or JSON, with any tileset after a `~`: no panic, and no more memory than the bound.

#![no_main]

mod support;

use labyrinth::internal::format::references;
use labyrinth::{Format, ReadOptions};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut files = input.splitn(2, |&byte| byte == b'~');
    let (map, tileset) = (files.next().unwrap_or_default(), files.next());
    let mut options = ReadOptions::default();
    options.format = Some(Format::Tiled);
    let names = references(map, options.format).map_or(Vec::new(), |it| it.names);
    let attached = names.into_iter().zip(tileset.map(Vec::from));
    options.attachments.extend(attached);
    let maze = support::admitted(map, &options);
    if let Some(terrain) = maze.as_ref().and_then(|maze| maze.terrain()) {
        assert!(
            terrain
                .cells
                .iter()
                .all(|&it| usize::from(it) < terrain.names.len())
        );
    }
});
