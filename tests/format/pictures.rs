//! A scene as text, PNG and SVG.

use labyrinth::internal::maze::{Cell, Grid, OPEN};
use labyrinth::internal::render::{Scene, png, svg, text};

use crate::support::maze;

const PATH: [Cell; 4] = [
    Cell::new(0, 0),
    Cell::new(1, 0),
    Cell::new(1, 1),
    Cell::new(1, 2),
];

fn scene(maze: &Grid) -> Scene<'_> {
    Scene {
        start: Some(PATH[0]),
        goals: &PATH[3..],
        path: &PATH,
        ..Scene::of(maze)
    }
}

fn unstyled(scene: &Scene) -> String {
    anstream::adapter::strip_str(&text(scene)).to_string()
}

#[test]
fn text_is_legible_without_colour() {
    let maze = maze(".#..\n....", "");
    let scene = Scene {
        blocked: &[Cell::new(0, 3), Cell::new(9, 9)],
        visits: &[PATH[1], Cell::new(0, 2)],
        ..scene(&maze)
    };
    assert_eq!(unstyled(&scene), "S ██· x \n→ → G   \n");
    assert!(text(&scene).contains('\x1b'));
}

#[test]
fn text_shows_walls_between_cells() {
    let maze = maze("+-+-+-+\n| |   |\n+ +-+ +\n|     |\n+-+-+-+", "");
    let expected = "\
+---+---+---+
| S |       |
+   +---+   +
| →   →   G |
+---+---+---+
";
    assert_eq!(unstyled(&scene(&maze)), expected);
}

#[test]
fn a_png_gives_each_kind_of_cell_its_own_colour() {
    let maze = maze(".#..\n....\n....", "");
    let scene = Scene {
        blocked: &[Cell::new(0, 3)],
        visits: &[Cell::new(2, 0), Cell::new(2, 1)],
        ..scene(&maze)
    };
    let image = image::load_from_memory(&png(&scene).unwrap())
        .unwrap()
        .to_rgb8();
    let scale = image.width() / maze.width();
    let kinds = [
        (0, 0),
        (0, 1),
        (0, 2),
        (0, 3),
        (1, 1),
        (1, 2),
        (2, 0),
        (2, 1),
    ];
    let colour = |(row, col)| image[(col * scale + scale / 2, row * scale + scale / 2)].0;
    let colours = std::collections::HashSet::from(kinds.map(colour));
    assert_eq!(colours.len(), kinds.len());
}

#[test]
fn an_svg_draws_a_line_for_each_stretch() {
    let picture = svg(&scene(&maze(".#.\n...", "")));
    assert!(picture.contains("d=\"M0 0l 0 1 2 0\""), "{picture}");
    assert!(picture.contains("d=\"M1 0h1v1h-1z\""), "{picture}");
}

#[test]
fn large_and_thin_mazes_make_small_files() {
    for (height, width) in [(610, 610), (2, 40_000), (40_000, 3)] {
        let maze = Grid::new(height, width, vec![OPEN; (height * width) as usize]);
        let file = png(&scene(&maze)).unwrap();
        let image = image::load_from_memory(&file).unwrap();
        assert_eq!((image.height(), image.width()), (height, width));
        assert!(file.len() < 50_000 && svg(&scene(&maze)).len() < 50_000);
    }
}
