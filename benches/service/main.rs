//! Measures a real server through a real client, on loopback, checking every answer. Linux only.
//!
//!     cargo bench --bench service -- [CASE...] [--maps FOLDER] [--minutes N]

mod batches;
mod bursts;
mod calls;
mod cliffs;
mod game;
mod load;
mod matrix;
mod mixes;
mod profiles;
mod trace;
mod wire;
mod zones;

// These modules are shared with other targets, and have items that this one does not use.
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

/// Measures the service through a real server and client
#[derive(Parser)]
struct Arguments {
    /// What to measure [default: all but bursts, load and its mixes]
    cases: Vec<Case>,
    /// A folder of Moving AI maps, each NAME.map beside its NAME.map.scen
    #[arg(long)]
    maps: Option<PathBuf>,
    /// How long the case `load` runs
    #[arg(long, default_value = "10", value_parser = clap::value_parser!(u64).range(1..=120))]
    minutes: u64,
    /// Cargo passes this flag to every benchmark
    #[arg(long, hide = true)]
    bench: bool,
}

/// One measurement. The file that implements it says what it measures.
#[derive(Clone, Copy, ValueEnum)]
enum Case {
    Calls,
    Trace,
    Cores,
    Overhead,
    Inline,
    Cliffs,
    Rules,
    Game,
    Profiles,
    Zones,
    Sight,
    Matrix,
    Bursts,
    Load,
    LoadFleets,
    LoadStored,
    LoadManyFleets,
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
        Case::Overhead,
        Case::Inline,
        Case::Cliffs,
        Case::Rules,
        Case::Game,
        Case::Profiles,
        Case::Zones,
        Case::Sight,
        Case::Matrix,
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
            Case::Overhead => batches::overhead().await,
            Case::Cliffs => Box::pin(cliffs::shapes_of_a_call()).await,
            Case::Rules => {
                cliffs::rules_in_a_batch().await;
                cliffs::rules_in_a_short_query().await;
            }
            Case::Game => game::play().await,
            Case::Profiles => profiles::against_applied().await,
            Case::Zones => zones::against_stored_costs().await,
            Case::Sight => zones::sight().await,
            Case::Matrix => matrix::matrix_against_batch(&maps()?).await,
            Case::Bursts => bursts::measure().await,
            Case::Load => load::overload(arguments.minutes).await,
            Case::LoadFleets => mixes::measure(&mixes::FLEETS_AND_SEARCH).await,
            Case::LoadStored => mixes::measure(&mixes::STORED_FLOOD).await,
            Case::LoadManyFleets => mixes::measure(&mixes::MANY_FLEETS).await,
        }
    }
    Ok(())
}
