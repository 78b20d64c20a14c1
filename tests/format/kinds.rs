//! Naming a format, settings that do not suit one, kinds that are not read, and cancelling.

use std::cell::Cell;

use labyrinth::ErrorKind;
use labyrinth::internal::format::{Format, read, read_until};

use crate::support::{admitted, attaching, fails, options, reads};
use crate::{npy, ros, tiled, workbooks};

#[test]
fn naming_the_recognised_format_changes_nothing() {
    let sheet = workbooks::workbook(&[("a", "0,1")]);
    for input in [
        &b"[[0,1]]"[..],
        b"0,1",
        b"01\n00",
        b"# . #\nS . G",
        b"+-+\n| |\n+-+",
        b"type octile\nheight 1\nwidth 1\nmap\n.",
        b"P2 2 1 255\n0 255",
        &npy::file("|u1", "(1, 2)", &[0, 1]),
        &sheet,
        tiled::tmx("", &tiled::layer("walls", "0,0,0,1,0,0")).as_bytes(),
    ] {
        let (mut options, found) = (options(""), read(input, &options(""), 9).unwrap());
        options.format = Some(found.format);
        assert_eq!(read(input, &options, 9).unwrap(), found);
        options.format = Some(if found.format == Format::Npy {
            Format::Image
        } else {
            Format::Npy
        });
        assert_eq!(
            read(input, &options, 9).unwrap_err().reason(),
            "WRONG_FORMAT"
        );
    }
}

#[test]
fn a_named_format_settles_what_recognition_cannot() {
    reads("11 1\n1 11", "--costs --read-format table", "(11)./.(11)");
    reads("11 1\n1 11", "--costs --read-format text-art", "..../....");
    reads("P1 #1\n#####", "--read-format text-art", "S#.##/#####");
    reads("S . G", "--read-format table", "S.G");
    for format in ["list", "wall-drawing", "moving-ai", "tiled"] {
        let named = options(&format!("--read-format {format}"));
        fails(admitted("S.G", &named), "WRONG_FORMAT", &["read.format"]);
    }
}

#[test]
fn a_setting_that_would_be_ignored_is_refused() {
    let (picture, map) = ("P2 2 1 255\n0 255", tiled::tmx("", ""));
    for (input, flags, field) in [
        ("S.G", "--threshold 9", "read.threshold"),
        ("S.G", "--sheet a", "read.sheet"),
        (picture, "--arrows", "read.arrows"),
        (picture, "--terrain red", "read.terrain"),
        (ros::YAML, "--wall black", "read.walls"),
        (ros::YAML, "--threshold 9", "read.threshold"),
        (&map, "--costs", "read.costs"),
        (&map, "--open grass", "read.open"),
    ] {
        fails(admitted(input, &options(flags)), "UNUSED_SETTING", &[field]);
    }
    fails(
        admitted("S.G", &attaching("", &[("a", b"")])),
        "UNUSED_SETTING",
        &["attachments"],
    );
}

#[test]
fn known_kinds_are_refused_by_name() {
    let zipped = |name| workbooks::zip(&[(name, b"")]);
    for (input, clues) in [
        (&b"%PDF-1.7\n[[0]]"[..], ["PDF", "PNG"]),
        (b"<svg><style>a{}</style></svg>", ["SVG", "PNG"]),
        (
            b"\xef\xbb\xbf<?xml version='1.0'?>\n<!-- a --><!DOCTYPE svg>\n<svg/>",
            ["SVG", "PNG"],
        ),
        (
            b"<!DOCTYPE html>\n<html><body>Not found</body></html>",
            ["web page", "text"],
        ),
        (
            b"<?xml version='1.0'?><tileset name='a'/>",
            ["tileset", "map"],
        ),
        (
            b"return {tilesets = {}, layers = {{type = 'tilelayer'}}}",
            ["Tiled", "TMX"],
        ),
        (b"II*\0\x08\0\0\0", ["TIFF", "PNG"]),
        (b"\0\0\0\x18ftypheic", ["HEIC", "PNG"]),
        (b"\x1f\x8b\x08\0", ["gzip", "unpack"]),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", ["Office", ".xlsx"]),
        (b"{\\rtf1 {0,1}}", ["RTF", "plain text"]),
        (
            b"version https://git-lfs.github.com/spec/v1\n",
            ["LFS", "git lfs pull"],
        ),
        (&zipped("arr_0.npy"), [".npz", "numpy.save"]),
        (&zipped("word/document.xml"), ["Word", "text"]),
        (&zipped("maze.txt"), ["zip", "unpack"]),
    ] {
        fails(admitted(input, &options("")), "UNSUPPORTED_FORMAT", &clues);
    }
    reads("<v>\n<<^", "--arrows", ".../...");
    reads("<html><script>maze = [[0, 1]];</script></html>", "", ".#");
}

#[test]
fn every_reader_stops_when_told_to() {
    const CELLS: usize = 600 * 600;
    let (row, bits) = ("0,".repeat(599) + "0", vec![0; CELLS]);
    let picture = [b"P5 600 600 255\n", &bits[..]].concat();
    let layer = tiled::layer("walls", &"0,".repeat(CELLS)).replace(tiled::SIZE, "");
    let map = tiled::tmx("", &layer).replace(tiled::SIZE, r#"width="600" height="600""#);
    for (input, options) in [
        (".".repeat(CELLS).into_bytes(), options("")),
        (format!("{row}\n").repeat(600).into(), options("")),
        (format!("[[{}]]", "0,".repeat(CELLS)).into(), options("")),
        (npy::file("|u1", "(600, 600)", &bits), options("")),
        (workbooks::workbook(&[("a", &row)]), options("")),
        (map.into(), options("")),
        (ros::YAML.into(), attaching("", &[("m.pgm", &picture)])),
    ] {
        let polls = Cell::new(0);
        let on_the_second_poll = || polls.replace(polls.get() + 1) > 0;
        let result = read_until(&input, &options, CELLS, &on_the_second_poll);
        assert_eq!(
            result.map(|it| it.format).map_err(|it| it.kind()),
            Err(ErrorKind::TimedOut)
        );
    }
}
