//! The limits on what calls may ask for. Each is a flag and an environment variable.

use std::sync::LazyLock;
use std::{num::NonZeroUsize, thread, time::Duration};

use clap::{Args, Parser, builder::RangedU64ValueParser};

use super::memory;
use crate::error::{Error, Result};
use crate::maze::{DEFAULT_MAX_CELLS, HIGHEST_MAX_CELLS};

/// The limits of one server. The comment on each field is its text in `--help`.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Limits")]
pub struct Limits {
    /// The largest request, after decompression
    #[arg(long, env = "LABYRINTH_MAX_REQUEST_SIZE", value_name = "SIZE", default_value = "32MiB", value_parser = size)]
    pub max_request_size: usize,

    /// Cells in a maze
    #[arg(long, env = "LABYRINTH_MAX_CELLS", value_name = "COUNT", default_value_t = DEFAULT_MAX_CELLS, value_parser = count())]
    pub max_cells: usize,

    /// Goals in a query
    #[arg(long, env = "LABYRINTH_MAX_GOALS", value_name = "COUNT", default_value = "100000", value_parser = count())]
    pub max_goals: usize,

    /// Blocked cells in a query
    #[arg(long, env = "LABYRINTH_MAX_BLOCKED", value_name = "COUNT", default_value = "100000", value_parser = count())]
    pub max_blocked: usize,

    /// Queries in a batch, or edits in a call
    #[arg(long, env = "LABYRINTH_MAX_BATCH", value_name = "COUNT", default_value = "100000", value_parser = count())]
    pub max_batch: usize,

    /// Sources times targets in a matrix
    #[arg(long, env = "LABYRINTH_MAX_MATRIX", value_name = "COUNT", default_value = "250000", value_parser = count())]
    pub max_matrix: usize,

    /// Stops in a tour
    #[arg(long, env = "LABYRINTH_MAX_STOPS", value_name = "COUNT", default_value = "1000", value_parser = count())]
    pub max_stops: usize,

    /// Agents in a fleet
    #[arg(long, env = "LABYRINTH_MAX_AGENTS", value_name = "COUNT", default_value = "20000", value_parser = count())]
    pub max_agents: usize,

    /// Open watches of stored mazes
    #[arg(long, env = "LABYRINTH_MAX_WATCHES", value_name = "COUNT", default_value = "4096", value_parser = count())]
    pub max_watches: usize,

    /// Open continuous runs of fleets
    #[arg(long, env = "LABYRINTH_MAX_RUNS", value_name = "COUNT", default_value = "64", value_parser = count())]
    pub max_runs: usize,

    /// Computing time for one search
    #[arg(long, env = "LABYRINTH_MAX_SEARCH_TIME", value_name = "TIME", default_value = "60s", value_parser = humantime::parse_duration)]
    pub max_search_time: Duration,

    /// Computing time for a whole call, such as a matrix or a tour, with every thread at work
    #[arg(long, env = "LABYRINTH_MAX_CALL_TIME", value_name = "TIME", default_value = "1h", value_parser = humantime::parse_duration)]
    pub max_call_time: Duration,

    /// Searches running on the threads at once, not counting streams
    #[arg(long, env = "LABYRINTH_MAX_SEARCHES", value_name = "COUNT", default_value = "64", value_parser = count())]
    pub max_searches: usize,

    /// Open streams, not counting watches
    #[arg(long, env = "LABYRINTH_MAX_STREAMS", value_name = "COUNT", default_value = "256", value_parser = count())]
    pub max_streams: usize,

    /// Database writes in progress at once
    #[arg(long, env = "LABYRINTH_MAX_WRITES", value_name = "COUNT", default_value = "256", value_parser = count())]
    pub max_writes: usize,

    /// Calls that may wait for memory, or for each kind of slot, when the server is full
    #[arg(
        long,
        env = "LABYRINTH_MAX_QUEUE",
        value_name = "COUNT",
        default_value = "4096"
    )]
    pub max_queue: usize,

    /// How long a call may wait for memory or for a slot
    #[arg(long, env = "LABYRINTH_MAX_WAIT", value_name = "TIME", default_value = "10s", value_parser = humantime::parse_duration)]
    pub max_wait: Duration,

    /// Memory for the whole process [default: 4GiB, or 3/4 of what the machine, its control groups and ulimit allow if that is less]
    #[arg(long, env = "LABYRINTH_MAX_MEMORY", value_name = "SIZE", default_value_t = memory::default_budget(), hide_default_value = true, value_parser = size)]
    pub max_memory: usize,

    /// Memory for stored mazes and their indexes; at most two fifths of --max-memory is used
    #[arg(long, env = "LABYRINTH_MAX_CACHE_SIZE", value_name = "SIZE", default_value = "1GiB", value_parser = size)]
    pub max_cache_size: usize,

    /// Mazes in the database
    #[arg(
        long,
        env = "LABYRINTH_MAX_STORED_MAZES",
        value_name = "COUNT",
        default_value = "10000"
    )]
    pub max_stored_mazes: usize,

    /// The total size of the mazes in the database
    #[arg(long, env = "LABYRINTH_MAX_STORED_SIZE", value_name = "SIZE", default_value = "4GiB", value_parser = size)]
    pub max_stored_size: usize,

    /// Threads that search [default: one for each core]
    #[arg(long, env = "LABYRINTH_THREADS", value_name = "COUNT")]
    threads: Option<NonZeroUsize>,
}

impl Limits {
    /// The limits for a command that runs without a server. It works on its own user's files, so
    /// only the cell limit and the storage quotas apply.
    pub fn local(max_cells: usize) -> Result<Self, clap::Error> {
        #[derive(Parser)]
        struct Defaults {
            #[command(flatten)]
            limits: Limits,
        }
        let unlimited = HIGHEST_MAX_CELLS;
        Ok(Self {
            max_cells,
            max_goals: unlimited,
            max_blocked: unlimited,
            max_batch: unlimited,
            max_matrix: unlimited,
            max_agents: unlimited,
            max_search_time: Duration::MAX,
            max_call_time: Duration::MAX,
            max_wait: Duration::MAX,
            max_memory: usize::MAX,
            ..Defaults::try_parse_from(["labyrinth"])?.limits
        })
    }

    /// The number of threads that search.
    pub fn threads(&self) -> usize {
        // Asking the system reads several files, which takes longer than most calls.
        static CORES: LazyLock<usize> =
            LazyLock::new(|| thread::available_parallelism().map_or(1, NonZeroUsize::get));
        self.threads.map_or_else(|| *CORES, NonZeroUsize::get)
    }
}

/// Refuses more than `limit` entries, naming the flag that raises it.
pub fn check_count(count: usize, limit: usize, flag: &str) -> Result<()> {
    if count <= limit {
        return Ok(());
    }
    Err(
        Error::too_large(format!("there are more than the limit of {limit}"))
            .because("TOO_MANY")
            .advise("send fewer")
            .advise(format!("raise {flag}")),
    )
}

fn count() -> RangedU64ValueParser<usize> {
    (1..=HIGHEST_MAX_CELLS as u64).into()
}

fn size(text: &str) -> Result<usize, String> {
    let size: bytesize::ByteSize = text.parse().map_err(|_| "give a size such as 64MiB")?;
    Ok(usize::try_from(size.as_u64()).unwrap_or(usize::MAX))
}
