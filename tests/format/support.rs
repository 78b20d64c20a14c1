//! Short ways to say what a text should read as.

use labyrinth::internal::error::ErrorKind;
use labyrinth::internal::format::{ReadOptions, read};
use labyrinth::internal::maze::{Cell, DEFAULT_MAX_CELLS, Grid, MARGIN, OPEN};

/// Options from command-line flags, such as `--wall 0 --costs`. `''` is the empty symbol.
pub fn options(flags: &str) -> ReadOptions {
    let mut options = ReadOptions::default();
    let mut words = flags.split_whitespace();
    while let Some(flag) = words.next() {
        let mut value = || words.next().unwrap().replace("''", "");
        match flag {
            "--wall" => options.walls.push(value()),
            "--open" => options.open.push(value()),
            "--start-symbol" => options.start = Some(value()),
            "--goal-symbol" => options.goal = Some(value()),
            "--costs" => options.costs = true,
            _ => panic!("unknown flag {flag}"),
        }
    }
    options
}

#[track_caller]
pub fn maze(input: impl AsRef<[u8]>, flags: &str) -> Grid {
    match read(input.as_ref(), &options(flags), DEFAULT_MAX_CELLS) {
        Ok(reading) => reading.maze,
        Err(error) => panic!(
            "{error}\n{flags}\n{}",
            String::from_utf8_lossy(input.as_ref())
        ),
    }
}

/// The maze on one line, with `/` between rows, `_` for margin and costs in brackets.
pub fn sketch(maze: &Grid) -> String {
    let symbol = |cell: Cell| match maze.cells()[maze.offset(cell)] {
        _ if maze.markers().start == Some(cell) => "S".to_owned(),
        _ if maze.markers().goals.contains(&cell) => "G".to_owned(),
        OPEN if (maze.cost(cell) - 1.0).abs() > 0.0 => format!("({})", maze.cost(cell)),
        OPEN => ".".to_owned(),
        MARGIN => "_".to_owned(),
        _ => "#".to_owned(),
    };
    let row = |row| {
        (0..maze.width())
            .map(|col| symbol(Cell::new(row, col)))
            .collect()
    };
    (0..maze.height())
        .map(row)
        .collect::<Vec<String>>()
        .join("/")
}

#[track_caller]
pub fn reads(input: impl AsRef<[u8]>, flags: &str, expected: &str) {
    let shown = String::from_utf8_lossy(input.as_ref());
    assert_eq!(sketch(&maze(&input, flags)), expected, "{flags}\n{shown}");
}

/// The input is invalid, and the message holds every clue.
#[track_caller]
pub fn refuses(input: impl AsRef<[u8]>, flags: &str, clues: &[&str]) {
    let shown = String::from_utf8_lossy(input.as_ref());
    let error = match read(input.as_ref(), &options(flags), DEFAULT_MAX_CELLS) {
        Ok(reading) => panic!("read as {}\n{shown}", sketch(&reading.maze)),
        Err(error) => error,
    };
    assert_eq!(error.kind(), ErrorKind::Invalid, "{error}");
    for clue in clues {
        assert!(
            error.to_string().contains(clue),
            "no {clue:?} in: {error}\n{shown}"
        );
    }
}

#[track_caller]
pub fn is_too_large(input: impl AsRef<[u8]>, max_cells: usize) {
    let result = read(input.as_ref(), &options(""), max_cells).map(|reading| reading.format);
    assert_eq!(
        result.map_err(|error| error.kind()),
        Err(ErrorKind::TooLarge)
    );
}

pub fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}
