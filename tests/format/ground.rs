//! Terrain symbols and arrows, read and written.

use labyrinth::internal::format::{Layout, MatrixReader, write};
use labyrinth::internal::maze::{Cell, Frame, Link, Point, Terrain};

use crate::support::{admitted, fails, maze, options, sketch, terrain};

const FLAGS: &str = "--terrain ~ --terrain T --arrows";

#[test]
fn every_text_format_has_terrain_and_arrows() {
    for text in [
        "~^v#\n<>T.",
        "~ ^ v #\n< > T .",
        "~,^,v,1\n<,>,T,0",
        "[['~', '^', 'v', 1], ['<', '>', 'T', 0]]",
        "[\"~^v#\", \"<>T.\"]",
        "type octile\nheight 2\nwidth 4\nmap\n~^v@\n<>T.",
        "+-+-+-+-+\n|~ ^ v #|\n+ + + + +\n|< > T  |\n+-+-+-+-+",
    ] {
        let maze = maze(text, FLAGS);
        assert_eq!(sketch(&maze), "...#/....", "{text}");
        assert_eq!(terrain(&maze), "~.../..T.", "{text}");
        assert_eq!(maze.no_exit().unwrap(), [0, !1, !2, 0, !8, !4, 0, 0]);
    }
}

#[test]
fn terrain_is_named_as_the_caller_spells_it() {
    assert_eq!(
        terrain(&maze("0,2.0\nmud,1", "--terrain 2 --terrain mud")),
        ".2/mud."
    );
    let unused = maze("S.G", "--terrain ~ --terrain ~");
    assert_eq!(unused.terrain().unwrap().names, ["", "~"]);
    let belt = maze(">.", "--terrain > --arrows");
    assert_eq!(
        (&*terrain(&belt), belt.no_exit()),
        (">.", Some(&[!4, 0][..]))
    );
    assert_eq!(sketch(&maze("5,~", "--costs --terrain ~")), "(5).");
    assert_eq!(sketch(&maze("Sv", "--arrows --goal-symbol v")), "SG");

    let options = options("--terrain 2");
    let mut reader = MatrixReader::new(&options, 9).unwrap();
    reader.number(0.0).unwrap();
    reader.number(2.0).unwrap();
    assert_eq!(terrain(&reader.finish().unwrap()), ".2");
}

#[test]
fn a_terrain_symbol_has_no_other_meaning() {
    for flags in ["--terrain ~ --wall ~", "--terrain 2 --terrain 2.0"] {
        fails(
            admitted("..", &options(flags)),
            "SYMBOL_NAMED_TWICE",
            &["read.terrain"],
        );
    }
    fails(
        admitted("S~~\n~G", &options("--terrain ~")),
        "RAGGED_ROWS",
        &[],
    );
}

#[test]
fn art_holds_terrain_and_arrows() {
    let text = "S~^#\nv>TG\n";
    assert_eq!(write(&maze(text, FLAGS), Layout::Art).unwrap(), text);
    assert_eq!(
        write(&maze("S.G", FLAGS), Layout::List).unwrap(),
        "[[0,0,0]]\n"
    );
}

#[test]
fn no_layer_is_dropped_in_writing() {
    let plain = || maze("...", "");
    let named = |name: &str| Terrain {
        cells: vec![0, 1, 0],
        names: vec![String::new(), name.to_owned()],
    };
    let link = Link {
        source: Cell::new(0, 0),
        target: Cell::new(0, 2),
        cost: 1.0,
    };
    let frame = Frame {
        resolution: 1.0,
        origin: Point::default(),
        yaw: 0.0,
    };
    for (maze, layout, layer) in [
        (maze(".~.", FLAGS), Layout::List, "terrain"),
        (maze(".>.", FLAGS), Layout::MovingAi, "one-way"),
        (maze("2~.", "--terrain ~ --costs"), Layout::Art, "terrain"),
        (plain().with_terrain(named("water")), Layout::Art, "terrain"),
        (plain().with_terrain(named(".")), Layout::Art, "terrain"),
        (plain().with_no_exit(vec![0, 1, 0]), Layout::Art, "one-way"),
        (plain().with_links(vec![link]), Layout::Art, "links"),
        (plain().with_frame(frame), Layout::Art, "frame"),
    ] {
        let error = write(&maze, layout).unwrap_err();
        assert!(error.to_string().contains(layer), "{error}");
    }
}
