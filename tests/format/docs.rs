//! The examples of `docs/formats.md`.

use labyrinth::internal::format::read;
use labyrinth::internal::maze::DEFAULT_MAX_CELLS;

use crate::support::{options, sketch};

const PAGE: &str = include_str!("../../docs/formats.md");

/// Each example follows a comment with its format, its cells and any flags.
#[test]
fn every_example_reads_as_the_page_says() {
    let examples: Vec<_> = PAGE.split("<!-- reads as ").skip(1).collect();
    assert!(examples.len() >= 6);
    for example in examples {
        let (claim, rest) = example.split_once(" -->\n```text\n").unwrap();
        let (expected, flags) = claim.split_once(" with ").unwrap_or((claim, ""));
        let text = rest.split_once("```").unwrap().0;
        let flags = flags.replace('+', "--");
        let reading = read(text.as_bytes(), &options(&flags), DEFAULT_MAX_CELLS).unwrap();
        assert_eq!(
            format!("{:?} {}", reading.format, sketch(&reading.maze)),
            expected
        );
    }
}
