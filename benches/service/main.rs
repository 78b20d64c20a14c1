//! Measures a real server through a real client, on loopback, checking every answer. Linux only.
//!
//!     cargo bench --bench service -- [CASE...] [--maps FOLDER] [--minutes N]

mod batches;
mod calls;
mod game;
mod load;
mod profiles;
mod rushes;
mod trace;
mod twins;
mod wire;

// Each of these has more than this benchmark uses.
#[allow(dead_code)]
#[path = "../solver/maps.rs"]
mod maps;
#[allow(dead_code)]
#[path = "../solver/peers.rs"]
mod peers;
#[allow(dead_code)]
#[path = "../../tests/service/support/process.rs"]
mod process;
#[allow(dead_code)]
#[path = "../solver/race.rs"]
mod race;
#[allow(dead_code)]
#[path = "../solver/table.rs"]
mod table;

use std::path::PathBuf;

use clap::{Parser, ValueEnum};

#[derive(Parser)]
struct Arguments {
    /// What to measure [default: all but rushes and load]
    cases: Vec<Case>,
    /// A folder of Moving AI maps, each NAME.map beside its NAME.map.scen
    #[arg(long)]
    maps: Option<PathBuf>,
    /// How long the load runs
    #[arg(long, default_value = "10", value_parser = clap::value_parser!(u64).range(1..=120))]
    minutes: u64,
    /// Cargo adds this
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Case {
    Calls,
    Trace,
    Cores,
    Inline,
    Game,
    Profiles,
    Twins,
    Rushes,
    Load,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), String> {
    let arguments = Arguments::parse();
    let maps = || {
        arguments
            .maps
            .as_deref()
            .map_or_else(|| Ok(maps::generated()), maps::moving_ai)
    };
    let usual = [
        Case::Calls,
        Case::Trace,
        Case::Cores,
        Case::Inline,
        Case::Game,
        Case::Profiles,
        Case::Twins,
    ];
    for case in if arguments.cases.is_empty() {
        &usual[..]
    } else {
        &arguments.cases
    } {
        match case {
            Case::Calls => calls::puzzle_against_health().await,
            Case::Trace => trace::against_canned().await,
            Case::Cores => batches::two_cores_against_one().await,
            Case::Inline => batches::inline_against_peers(&maps()?).await,
            Case::Game => game::play().await,
            Case::Profiles => profiles::against_applied().await,
            Case::Twins => twins::matrix_against_batch(&maps()?).await,
            Case::Rushes => rushes::measure().await,
            Case::Load => load::overload(arguments.minutes).await,
        }
    }
    Ok(())
}
