//! Any YAML as a ROS map: no panic, and no more memory than the bound.

#![no_main]

mod support;

use labyrinth::{Format, ReadOptions};

libfuzzer_sys::fuzz_target!(|yaml: &[u8]| {
    let mut options = ReadOptions::default();
    options.format = Some(Format::Ros);
    let picture = b"P2 3 2 255\n0 50 100\n128 205 254\n";
    options.attachments.insert("m.pgm".into(), picture.into());
    if let Some(maze) = support::admitted(yaml, &options) {
        maze.frame().expect("a map has a frame").check().unwrap();
        assert!(
            maze.costs()
                .is_none_or(|all| all.iter().all(|it| (1.0..=2.0).contains(it)))
        );
    }
});
