//! Random mazes, written and read back.

use fastrand::Rng;
use image::ImageFormat;
use labyrinth::internal::format::{Layout, write};
use labyrinth::internal::maze::{Grid, InnerWalls, Markers, OPEN, WALL};

use crate::images::{encode, picture};
use crate::support::{maze, reads, sketch};

const CASES: u64 = 400;

fn seeds() -> impl Iterator<Item = Rng> {
    (0..CASES).map(Rng::with_seed)
}

fn plain_maze(rng: &mut Rng) -> Grid {
    let (height, width, density) = (rng.u32(1..9), rng.u32(1..9), rng.f32());
    let cells = (0..height * width).map(|_| u8::from(rng.f32() < density));
    Grid::new(height, width, cells.collect())
}

/// Marks some of the open cells that cost 1.
fn marked(rng: &mut Rng, maze: Grid) -> Grid {
    let cells = (0..maze.cells().len()).map(|offset| maze.cell_at(offset));
    let can_mark = |&cell: &_| maze.is_open(cell) && (maze.cost(cell) - 1.0) == 0.0;
    let mut goals: Vec<_> = cells
        .filter(can_mark)
        .filter(|_| rng.u8(..5) == 0)
        .collect();
    let start = (!goals.is_empty() && rng.bool()).then(|| goals.remove(rng.usize(..goals.len())));
    maze.with_markers(Markers { start, goals })
}

fn with_costs(rng: &mut Rng, maze: Grid) -> Grid {
    let cost = |&cell: &u8| match cell {
        WALL => 1.0,
        _ => [1.0, 1.0, 2.0, 3.0, 11.0, 0.1 + 0.2, 1e-30, 3e38][rng.usize(..8)],
    };
    let costs = maze.cells().iter().map(cost).collect();
    maze.with_costs(costs)
}

/// The maze as a query sees it: a list need not mark what its border suggests.
fn as_queried(maze: &Grid) -> (String, Markers) {
    (
        sketch(&maze.clone().with_markers(Markers::default())),
        maze.default_endpoints(),
    )
}

#[test]
fn each_layout_reads_back() {
    for mut rng in seeds() {
        let plain = plain_maze(&mut rng);
        assert_eq!(maze(write(&plain, Layout::MovingAi).unwrap(), ""), plain);
        let costly = with_costs(&mut rng, plain.clone());
        for (original, flags) in [(plain, ""), (costly, "--costs")] {
            let original = marked(&mut rng, original);
            reads(
                write(&original, Layout::Art).unwrap(),
                flags,
                &sketch(&original),
            );
            let list = write(&original, Layout::List).unwrap();
            assert_eq!(
                as_queried(&maze(&list, flags)),
                as_queried(&original),
                "{list}"
            );
        }
    }
}

#[test]
fn wall_drawings_read_back() {
    for mut rng in seeds() {
        let plain = plain_maze(&mut rng);
        let [east, south] = [(); 2].map(|()| plain.cells().iter().map(|_| rng.u8(..2)).collect());
        let original = marked(&mut rng, plain.with_inner_walls(InnerWalls { east, south }));
        let text = write(&original, Layout::Art).unwrap();
        for text in [text.replace('+', "o"), text] {
            assert_eq!(maze(&text, ""), original, "{text}");
        }
    }
}

#[test]
fn every_spelling_of_rows_reads_back() {
    for mut rng in seeds() {
        let plain = plain_maze(&mut rng);
        let expected = sketch(&marked(&mut rng, plain));
        for separator in [",", ", ", ";", "\t", " ", ""] {
            let spellings = [("1", "0"), ("#", "."), ("1.0", "0.0"), ("\"1\"", "\"0\"")];
            let is_split =
                !separator.is_empty() && expected.find('/').unwrap_or(expected.len()) > 1;
            let (wall, floor) = spellings[rng.usize(..if is_split { 4 } else { 2 })];
            let spell = |symbol: char| match symbol {
                '#' => wall.to_owned(),
                '.' => floor.to_owned(),
                marker => marker.to_string(),
            };
            let row = |row: &str| row.chars().map(spell).collect::<Vec<_>>().join(separator);
            let rows: Vec<_> = expected.split('/').map(row).collect();
            let title = ["", "My maze\n", "\u{feff}\n"][rng.usize(..3)];
            reads(title.to_owned() + &rows.join("\r\n"), "", &expected);
        }
    }
}

#[test]
fn images_read_back() {
    for mut rng in seeds().take(100) {
        let original = plain_maze(&mut rng);
        let image = picture(&sketch(&original), 1);
        for format in [ImageFormat::Png, ImageFormat::Bmp] {
            assert_eq!(
                maze(encode(&image, format), "").with_open_margin(),
                original
            );
        }
    }
}

#[test]
fn a_list_marks_only_what_the_border_does_not_suggest() {
    let list = |text| write(&maze(text, ""), Layout::List).unwrap();
    assert_eq!(list("S#\n.G"), "[[0,1],\n [0,0]]\n");
    assert_eq!(list("G#\n.S"), "[[\"G\",1],\n [0,\"S\"]]\n");
}

#[test]
fn a_margin_is_written_as_wall_with_the_endpoints_marked() {
    let file = encode(
        &picture("...../.#.#./.#.#./.#.#./.....", 1),
        ImageFormat::Png,
    );
    let text = write(&maze(file, ""), Layout::Art).unwrap();
    reads(text, "", "#####/##S##/##.##/##G##/#####");
}

#[test]
fn a_layout_that_cannot_hold_the_maze_says_so() {
    let complaint = |maze: &Grid, layout| write(maze, layout).unwrap_err().to_string();
    let rooms = maze("+-+-+\n| | |\n+-+-+", "");
    assert!(complaint(&rooms, Layout::List).contains("write it as art"));
    assert!(complaint(&maze("1,2", "--costs"), Layout::MovingAi).contains("costs"));

    let costly = Grid::new(1, 3, vec![OPEN; 3]).with_costs(vec![1.0, 5.0, 1.0]);
    let goals = vec![costly.cell_at(1)];
    let costly = costly.with_markers(Markers { start: None, goals });
    assert!(complaint(&costly, Layout::Art).contains("row 0, column 1"));
}
