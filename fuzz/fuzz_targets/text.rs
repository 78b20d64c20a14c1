//! Any text under any legend: no panic, and what is read can be written and read back.

#![no_main]

use labyrinth::internal::format::{Layout, ReadOptions, memory_bound, read, write};
use labyrinth::internal::maze::{MARGIN, Query, Task};

const MAX_CELLS: usize = 1 << 12;

/// A legend, chosen by one byte.
fn options(choice: u8) -> ReadOptions {
    const SYMBOLS: [&str; 8] = ["0", "1", "2", "", " ", ",", "é", "S"];
    let symbol = SYMBOLS[usize::from(choice >> 4 & 7)].to_owned();
    let mut options = ReadOptions::default();
    options.costs = choice & 1 == 1;
    match choice >> 1 & 7 {
        0 => options.walls.push(symbol),
        1 => options.open.push(symbol),
        2 => options.start = Some(symbol),
        3 => options.goal = Some(symbol),
        _ => {}
    }
    options
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choice, text)) = input.split_first() else {
        return;
    };
    let options = options(choice);
    let bound = memory_bound(text, &options, MAX_CELLS);
    let Ok(maze) = read(text, &options, MAX_CELLS).map(|reading| reading.maze) else {
        return;
    };
    assert!(maze.bytes() <= bound.expect("what can be read is admitted"));
    if let Ok(task) = Task::new(&maze, Query::default()) {
        assert!(maze.contains(task.start));
    }

    let mut plain = ReadOptions::default();
    plain.costs = maze.costs().is_some();
    for layout in [Layout::Art, Layout::List] {
        let Ok(written) = write(&maze, layout) else {
            continue;
        };
        let again = read(written.as_bytes(), &plain, MAX_CELLS).expect(&written);
        let (before, after) = (&maze, &again.maze);
        assert_eq!(before.width(), after.width(), "{written}");
        assert_eq!(before.costs(), after.costs(), "{written}");
        assert_eq!(before.inner_walls(), after.inner_walls(), "{written}");
        // Text has no margin.
        if !before.cells().contains(&MARGIN) {
            assert_eq!(before.cells(), after.cells(), "{written}");
            assert_eq!(
                before.default_endpoints(),
                after.default_endpoints(),
                "{written}"
            );
        }
    }
});
