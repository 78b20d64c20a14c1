use labyrinth::Cell;

use crate::support::{is_too_large, maze, reads, refuses, sketch};

#[test]
fn rooms_are_the_cells_at_any_pitch() {
    for text in [
        "+--+--+\n|S |  |\n+  +--+\n|   G |\n+--+--+\n",
        "  +---+---+\n  | S |   |\n  +   +---+\n  |     G |\n  +---+---+\n",
        "o---o---o\n| S |   |\no   o---o\n|     G |\no---o---o\n",
        "+-+-+\n|S| |\n+ +-+\n|  G|\n+-+-+\n",
        "+--+--+\n|S |  |\n|  +--+\n|    G|\n+-----+\n",
        "+--+--+\n|  |  |\n|S |  |\n+  +--+\n|   G |\n|     |\n+--+--+\n",
    ] {
        let maze = maze(text, "");
        let walls = maze.inner_walls().unwrap();
        assert_eq!(sketch(&maze), "S./.G", "{text}");
        assert_eq!(
            (&*walls.east, &*walls.south),
            (&[1, 0, 0, 0][..], &[0, 1, 0, 0][..])
        );
    }
    reads("o---o---o---o\n| S   G   G |\no---o---o---o", "", "SGG");
}

#[test]
fn openings_stand_in_for_missing_markers() {
    reads("+--+  +\n|     |\n+  +  +\n      |\n+--+--+", "", ".S/G.");
    reads("+--+--+\n|\n+  +  +\n|     |\n+  +  +", "", ".S/GG");
    reads("+  +--+\n|   S |\n+--+--+", "", "GS");
    reads("+--+--+--+\n       S\n+--+--+--+", "", "G.S");
    reads("+--+--+--+\n G\n+--+--+--+", "", "G.S");
    reads("+--+ G+\nS     |\n+--+--+", "", "SG");
    reads("+--+--+\n|     |\n+--+--+", "", "..");
    reads("+  +--+\n|     |\n+--+--+", "", "..");
}

#[test]
fn a_damaged_drawing_is_refused_by_position() {
    refuses(
        "+--+--+\n|   | |\n+--+--+",
        "",
        &["line 2, column 5", "\"|\""],
    );
    refuses(
        "+--+--+\n|     |\n+- +  +\n|     |\n+--+--+",
        "",
        &["line 3, column 2"],
    );
    refuses("+--+--+\n|     |\n+--+\n", "", &["line 3", "shorter"]);
    refuses("+--+--+\n|     |\n", "", &["line 2", "bottom wall"]);
    refuses("+--+---+\n|      |\n+--+---+", "", &["evenly spaced"]);
    refuses(
        "+--+--+\n|     | G\n+--+--+",
        "",
        &["line 2, column 9", "outside"],
    );
    refuses(
        " S\n+  +--+\n|     |\n+--+--+",
        "",
        &["line 1, column 2", "outside"],
    );
    refuses(
        "+--+--+\n|S  S |\n+--+--+",
        "",
        &["line 2, column 5", "second start"],
    );
    refuses(
        "+--+--+\n|→    |\n+--+--+",
        "",
        &["line 2, column 2", "\"→\""],
    );
    is_too_large("+--+--+\n|     |\n+--+--+", 1);
}

#[test]
fn goals_in_doors_and_in_rooms_are_listed_once_in_reading_order() {
    let goals = |text| maze(text, "").markers().goals.clone();
    let [left, right] = [0, 1].map(|col| Cell::new(0, col));
    assert_eq!(goals("+G +--+\n|   G |\n+--+--+"), [left, right]);
    assert_eq!(goals("+--+G +\n|   G |\n+--+--+"), [right]);
}
