//! Measures calls in which one ordinary feature could make everything far slower. Each is compared
//! with a *twin*, which is a similar call without that feature, by the server's CPU time.

use fastrand::Rng;
use labyrinth::internal::maze::{Cell, Grid, InnerWalls, Link, Move, OPEN, Rectangle, WALL};
use labyrinth::internal::pb::{self, Diagonal};

use crate::maps::{Pair, islands, random_pairs, with_random_costs};
use crate::process::Server;
use crate::race::agree;
use crate::table::{Table, duration};
use crate::wire::{self, Mazes, Solver, cpu_per_call};

const SIDE: u32 = 512;
const QUERIES: usize = 300;
const EIGHT_WAY: Diagonal = Diagonal::BothSidesOpen;
/// So many of a batch's answers are checked against Dijkstra's search.
const CHECKED: usize = 8;

/// A server, and the table of its results.
struct Comparison {
    server: Server,
    solver: Solver,
    table: Table,
}

impl Comparison {
    fn new(title: &str) -> Self {
        let server = Server::start(&[]);
        Self {
            solver: Solver::new(server.channel()),
            server,
            table: Table::new(title, &["Call", "Twin", "Time", "Twin's", "Ratio"]),
        }
    }

    async fn store(&self, maze: &Grid) -> pb::Maze {
        wire::put(&Mazes::new(self.server.channel()), "map", maze).await;
        wire::stored("map")
    }

    fn report(&mut self, names: [&str; 2], [own, twin]: [f64; 2]) {
        let texts = [names[0], names[1], &duration(own), &duration(twin)];
        self.table.row(&texts, &[own / twin]);
    }

    async fn time_batch(&self, request: pb::SolveBatchRequest) -> f64 {
        let mut sample = request.clone();
        sample.queries.truncate(CHECKED);
        for query in &mut sample.queries {
            query.algorithm = pb::Algorithm::Dijkstra.into();
        }
        let expected = wire::batch_costs(&self.solver, sample).await;
        let call = async || {
            let costs = wire::batch_costs(&self.solver, request.clone()).await;
            assert!(costs.iter().zip(&expected).all(|(&a, &b)| agree(a, b)));
        };
        cpu_per_call(&self.server, call).await
    }

    async fn time_matrix(&self, maze: &pb::Maze, sources: &[Cell], targets: &[Cell]) -> f64 {
        let request = pb::ComputeMatrixRequest {
            maze: Some(maze.clone()),
            sources: cells(sources),
            targets: cells(targets),
            diagonal: EIGHT_WAY.into(),
            ..Default::default()
        };
        let pairs: Vec<_> = targets.iter().map(|&target| (sources[0], target)).collect();
        let first_row = wire::batch_costs(&self.solver, batch(maze, &pairs, |_, _| {})).await;
        let call = async || {
            let reply = self.solver.clone().compute_matrix(request.clone()).await;
            let costs = &reply.unwrap().into_inner().rows[0].costs;
            assert!(costs.iter().zip(&first_row).all(|(&a, &b)| agree(a, b)));
        };
        cpu_per_call(&self.server, call).await
    }
}

fn cells(cells: &[Cell]) -> Vec<pb::Cell> {
    cells.iter().map(|&cell| cell.into()).collect()
}

/// An eight-way batch. `change` adjusts each query, given its index.
fn batch(
    maze: &pb::Maze,
    pairs: &[Pair],
    change: impl Fn(usize, &mut pb::Query),
) -> pb::SolveBatchRequest {
    let query = |(index, &pair)| {
        let mut query = wire::query(pair, EIGHT_WAY);
        change(index, &mut query);
        query
    };
    pb::SolveBatchRequest {
        maze: Some(maze.clone()),
        queries: pairs.iter().enumerate().map(query).collect(),
        ..Default::default()
    }
}

fn set_profile(query: &mut pb::Query, size: usize, turn_cost: f64) {
    query.profile = Some(Box::new(pb::Profile {
        size: size as i32,
        turn_cost,
        ..Default::default()
    }));
}

fn add_zone(query: &mut pb::Query, centre: Cell) {
    query.zones = vec![pb::Zone {
        cell: Some(centre.into()),
        radius: 8.0,
        factor: 5.0,
        ..Default::default()
    }];
}

/// Adds staircases, each of which is a link in both directions between one of these pairs.
fn with_staircases(maze: &Grid, pairs: &[Pair]) -> Grid {
    let both_ways = pairs
        .iter()
        .flat_map(|&(one, other)| [(one, other), (other, one)]);
    let link = |(source, target)| Link {
        source,
        target,
        cost: 5.0,
    };
    maze.clone().with_links(both_ways.map(link).collect())
}

/// A layer in which one cell in `rarity` has this value, and the others have 0.
fn sparse_layer(maze: &Grid, rarity: u32, value: u8, rng: &mut Rng) -> Vec<u8> {
    (maze
        .cells()
        .iter()
        .map(|_| value * u8::from(rng.u32(..rarity) == 0)))
    .collect()
}

/// Each rule that a maze itself can have, added to this one.
fn with_each_rule(maze: &Grid, stairs: &[Pair]) -> [(&'static str, Grid); 5] {
    let rng = &mut Rng::with_seed(2);
    let one_way = |rarity, rng: &mut Rng| {
        maze.clone()
            .with_no_exit(sparse_layer(maze, rarity, Move::E.exit_bit(), rng))
    };
    let [east, south] = [(); 2].map(|()| sparse_layer(maze, 200, 1, rng));
    [
        ("8 links", with_staircases(maze, &stairs[..4])),
        ("64 links", with_staircases(maze, &stairs[..32])),
        ("1 in 5,000 one-way", one_way(5000, rng)),
        ("1 in 50 one-way", one_way(50, rng)),
        (
            "walls between cells",
            maze.clone().with_inner_walls(InnerWalls { east, south }),
        ),
    ]
}

/// Random pairs of cells with a route between them, and other such pairs for staircases.
fn pairs_and_stairs(maze: &Grid) -> (Vec<Pair>, Vec<Pair>) {
    let (pool, rng) = (random_pairs(maze), &mut Rng::with_seed(3));
    let (stairs, ends) = pool.split_at(32);
    let mut end = || ends[rng.usize(..ends.len())];
    (
        (0..QUERIES).map(|_| (end().0, end().1)).collect(),
        stairs.to_vec(),
    )
}

/// Times a batch of long queries under each rule, against the same batch without it.
pub async fn rules_in_a_batch() {
    for (title, maze) in [
        ("even costs", islands(SIDE)),
        ("costs", with_random_costs(&islands(SIDE))),
    ] {
        let mut bench = Comparison::new(&format!("300 queries on a stored maze with {title}"));
        let (pairs, stairs) = pairs_and_stairs(&maze);
        let stored = bench.store(&maze).await;
        let plain = bench.time_batch(batch(&stored, &pairs, |_, _| {})).await;
        let zone = bench
            .time_batch(batch(&stored, &pairs, |_, it| add_zone(it, stairs[0].0)))
            .await;
        bench.report(["a zone in each query", "without"], [zone, plain]);
        let turns = bench
            .time_batch(batch(&stored, &pairs, |_, it| set_profile(it, 1, 1.0)))
            .await;
        bench.report(["a turn cost", "without"], [turns, plain]);
        for (rule, maze) in with_each_rule(&maze, &stairs) {
            let stored = bench.store(&maze).await;
            let own = bench.time_batch(batch(&stored, &pairs, |_, _| {})).await;
            bench.report([rule, "without"], [own, plain]);
        }
    }
}

/// Times short queries on a large maze under each rule, and `nearest` to a wall.
pub async fn rules_in_a_short_query() {
    const LARGE: u32 = 2048;
    let mut bench = Comparison::new("A call with one short query, on a stored 2048x2048 maze");
    let (start, beside, wall) = (
        Cell::new(900, 900),
        Cell::new(900, 902),
        Cell::new(900, 903),
    );
    let mut cells = vec![OPEN; (LARGE * LARGE) as usize];
    cells[(wall.row * LARGE + wall.col) as usize] = WALL;
    let maze = Grid::new(LARGE, LARGE, cells);
    let stairs: Vec<_> = (0..32)
        .map(|it| (Cell::new(9, 60 * it), Cell::new(2000, 60 * it)))
        .collect();
    let mut plain = None;
    let mazes = with_each_rule(&maze, &stairs).map(|(rule, maze)| (rule, maze, 0.0));
    let own_rules = [("no rule", maze.clone(), 0.0), ("a turn cost", maze, 1.0)];
    for (rule, maze, turn_cost) in own_rules.into_iter().chain(mazes) {
        let stored = bench.store(&maze).await;
        let time = async |goal| {
            let change = |_, query: &mut pb::Query| {
                query.nearest = goal == wall;
                set_profile(query, 1, turn_cost);
            };
            bench
                .time_batch(batch(&stored, &[(start, goal)], change))
                .await
        };
        let (to_goal, to_wall) = (time(beside).await, time(wall).await);
        if let Some(plain) = plain {
            bench.report([rule, "without"], [to_goal, plain]);
        }
        plain.get_or_insert(to_goal);
        bench.report(
            [&format!("nearest, {rule}"), "a goal beside the wall"],
            [to_wall, to_goal],
        );
    }
}

/// Times long lists, an unreachable target and many profiles.
pub async fn shapes_of_a_call() {
    let mut bench = Comparison::new("Calls against their cheap twins");
    let maze = islands(SIDE);
    let rng = &mut Rng::with_seed(4);

    let mut short_pair = || {
        let start = Cell::new(rng.u32(8..200), rng.u32(8..SIDE - 8));
        (
            start,
            Cell::new(start.row + rng.u32(..8), start.col + rng.u32(..8)),
        )
    };
    let is_clear = |&(start, goal): &Pair| {
        Rectangle::at(start)
            .including(goal)
            .cells()
            .all(|it| maze.is_open(it))
    };
    let short: Vec<_> = std::iter::repeat_with(&mut short_pair)
        .filter(is_clear)
        .take(1000)
        .collect();
    let far: Vec<_> = (0..10_000)
        .map(|_| Cell::new(rng.u32(300..SIDE), rng.u32(..SIDE)))
        .collect();
    for (kind, maze) in [
        ("stored", bench.store(&maze).await),
        ("inline", wire::inline(&maze)),
    ] {
        let twin = batch(&maze, &short, |_, _| {});
        let blocked = pb::SolveBatchRequest {
            blocked: cells(&far),
            ..twin.clone()
        };
        let times = [
            bench.time_batch(blocked).await,
            bench.time_batch(twin).await,
        ];
        bench.report(
            [
                &format!("1,000 short queries, 10,000 far blocked cells, {kind}"),
                "without",
            ],
            times,
        );
    }

    let pocket = Cell::new(400, 400);
    let mut walled = vec![OPEN; maze.cells().len()];
    for step in Move::ALL {
        walled[maze.offset(step.from(pocket))] = WALL;
    }
    let walled = Grid::new(SIDE, SIDE, walled);
    let mut group = || {
        (0..40)
            .map(|_| Cell::new(rng.u32(50..90), rng.u32(50..90)))
            .collect::<Vec<_>>()
    };
    let (sources, targets) = (group(), group());
    for (kind, maze) in [
        ("stored", bench.store(&walled).await),
        ("inline", wire::inline(&walled)),
    ] {
        let own = bench
            .time_matrix(&maze, &sources, &[&targets[..], &[pocket]].concat())
            .await;
        let twin = bench.time_matrix(&maze, &sources, &targets).await
            + bench.time_matrix(&maze, &sources[..1], &[pocket]).await;
        bench.report(
            [
                &format!("a 40x40 matrix and a walled-in target, {kind}"),
                "each alone",
            ],
            [own, twin],
        );
    }

    let pairs = [(Cell::new(0, 0), Cell::new(300, 300)); 400];
    for (kind, maze) in [
        ("stored", wire::stored("map")),
        ("inline", wire::inline(&walled)),
    ] {
        let cycling = batch(&maze, &pairs, |index, it| {
            set_profile(it, 1 + index % 40, 0.0);
        });
        let sorted = batch(&maze, &pairs, |index, it| {
            set_profile(it, 1 + index / 10, 0.0);
        });
        let times = [
            bench.time_batch(cycling).await,
            bench.time_batch(sorted).await,
        ];
        bench.report(
            [
                &format!("a batch that cycles through 40 sizes, {kind}"),
                "sorted by size",
            ],
            times,
        );
    }
}
