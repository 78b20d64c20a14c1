//! Races the solver against its peers in one process, checking every answer.
//!
//!     cargo bench --bench solver -- [CASE...] [--maps FOLDER]

mod maps;
mod matrix;
mod peers;
mod prepared_peer;
mod race;
mod rules;
mod single;
mod sizes;
mod stored;
mod table;
mod twins;

use std::path::PathBuf;
use std::process::ExitCode;

use maps::Map;

/// A name for the command line, and what it runs.
type Case = (&'static str, fn(&[Map]));

const CASES: &[Case] = &[
    ("puzzle", sizes::puzzle),
    ("four-way", single::four_way),
    ("eight-way", single::eight_way),
    ("costs", single::costs),
    ("matrix", matrix::matrix),
    ("perfect", sizes::perfect),
    ("scaling", sizes::scaling),
    ("twins", twins::twins),
    ("stored-four-way", stored::four_way),
    ("stored-eight-way", stored::eight_way),
    ("stored-costs", stored::costs),
    ("indexes", stored::indexes),
    ("general", rules::general),
    ("smoothing", rules::smoothing),
    ("tours", rules::tours),
];

fn main() -> ExitCode {
    match run(std::env::args().skip(1)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("{message}");
            ExitCode::from(2)
        }
    }
}

fn run(mut arguments: impl Iterator<Item = String>) -> Result<(), String> {
    let (mut chosen, mut folder) = (Vec::new(), None);
    while let Some(argument) = arguments.next() {
        match &*argument {
            // Cargo adds this.
            "--bench" => {}
            "--maps" => folder = Some(PathBuf::from(arguments.next().ok_or_else(usage)?)),
            name => chosen.push(*CASES.iter().find(|case| case.0 == name).ok_or_else(usage)?),
        }
    }
    let maps = match folder {
        Some(folder) => maps::moving_ai(&folder)?,
        None => maps::generated(),
    };
    for (_, case) in if chosen.is_empty() { CASES } else { &chosen } {
        case(&maps);
    }
    Ok(())
}

fn usage() -> String {
    let names: Vec<_> = CASES.iter().map(|case| case.0).collect();
    format!(
        "usage: cargo bench --bench solver -- [CASE...] [--maps FOLDER]\n\
         cases: {}\n\
         FOLDER holds Moving AI maps, each NAME.map beside its NAME.map.scen",
        names.join(", ")
    )
}
