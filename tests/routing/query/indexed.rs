//! Indexes know nothing of links, one-way cells, turns and zones, and still give cheapest routes.

use std::collections::BTreeMap;
use std::sync::Mutex;

use fastrand::Rng;
use labyrinth::internal::maze::Grid;
use labyrinth::internal::routing::index::{IndexKind, IndexSet, LookupLimit};
use labyrinth::internal::routing::query::{Solve, ValidatedQuery, Work};
use labyrinth::internal::routing::space::{CallView, Overlay, ViewKey};
use labyrinth::{Cell, Diagonal, Link, Move, Outcome, Query, Solution};

use crate::query::cases::{Case, any_cell, complete, complete_in_bound, for_seeds, pick};

/// Builds each kind of index that `is_wanted`, on the grid that the query would use.
fn indexes_for(solve: &Solve, mut is_wanted: impl FnMut(IndexKind) -> bool) -> Option<IndexSet> {
    let (grid, task) = solve.indexable()?;
    let set = IndexSet::new(task.diagonal);
    for kind in IndexKind::ALL.into_iter().filter(|&kind| is_wanted(kind)) {
        if let Some(index) = kind.build(grid, task.diagonal, u64::MAX, &|| false) {
            set.insert(grid, index, ());
        }
    }
    Some(set)
}

/// Answers as the server does: by a short lookup, then by a long one, and then by a search.
fn answer(solve: &mut Solve, indexes: &IndexSet) -> Solution {
    (solve.look_up(indexes, LookupLimit::Short))
        .or_else(|_| solve.look_up(indexes, LookupLimit::Long))
        .unwrap_or_else(|_| complete(solve).unwrap())
}

/// Resolves a query whose zones are either its own, or shared as a batch's are.
fn prepare(case: &Case, mut query: Query, shares_zones: bool) -> Solve {
    let shared = if shares_zones {
        std::mem::take(&mut query.zones)
    } else {
        Vec::new()
    };
    let overlay = Overlay::new(&case.maze, Vec::new(), &shared).unwrap();
    let validated = ValidatedQuery::new(&case.maze, query).unwrap();
    let view = CallView::from(case.view(validated.view_key()))
        .with_overlay(&case.maze, validated.view_key(), &overlay)
        .flattened();
    validated.resolve(&case.maze, view).unwrap()
}

#[test]
fn any_subset_of_the_indexes_honours_every_rule() {
    let served = Mutex::new(BTreeMap::<_, usize>::new());
    for_seeds(250, |rng| {
        let case = Case::with(rng, |_, maze, _| maze.cells().len() > 400);
        let goals: Vec<_> = (0..pick(rng, &[1, 1, 3]))
            .map(|_| pick(rng, &case.positions))
            .collect();
        let query = case.query(pick(rng, &case.starts), &goals);
        let mut solve = prepare(&case, query.clone(), rng.bool());
        let Some(indexes) = indexes_for(&solve, |_| rng.u8(..4) > 0) else {
            return;
        };
        let solution = answer(&mut solve, &indexes);
        case.judge(query.start).verify(&solution, None, &goals);
        let rules = [
            ("links", solution.route.contains('[')),
            ("one-way cells", case.maze.no_exit().is_some()),
            (
                "diagonals among inner walls",
                case.maze.inner_walls().is_some() && query.diagonal != Diagonal::Never,
            ),
            ("turn costs", query.profile.turn_cost > 0.0),
            ("zones", query.zones.iter().any(|zone| zone.factor > 1.0)),
        ];
        for (rule, applies) in rules {
            let is_served = applies && solution.method.ends_with("index");
            *served.lock().unwrap().entry(rule).or_default() += usize::from(is_served);
        }
    });
    let served = served.into_inner().unwrap();
    assert!(served.values().all(|&count| count >= 5), "{served:?}");
}

#[test]
fn indexes_find_the_nearest_cell_to_a_wall() {
    let served = Mutex::new(0);
    for_seeds(100, |rng| {
        let case = Case::with(rng, |_, maze, _| maze.cells().len() > 400);
        let cells = std::iter::repeat_with(|| any_cell(rng, &case.maze));
        let Some(wall) = cells.take(50).find(|it| !case.positions.contains(it)) else {
            return;
        };
        let mut query = case.query(pick(rng, &case.starts), &[wall]);
        query.nearest = true;
        let mut solve = prepare(&case, query.clone(), false);
        let Some(indexes) = indexes_for(&solve, |_| true) else {
            return;
        };
        let (solution, judge) = (answer(&mut solve, &indexes), case.judge(query.start));
        assert_eq!(solution.outcome, Outcome::Nearest);
        judge.verify(&solution, None, &judge.nearest_cells(solution.start, wall));
        *served.lock().unwrap() += usize::from(solution.method.ends_with("index"));
    });
    assert!(served.into_inner().unwrap() > 20);
}

/// Three floors side by side, and links among a few cells, so that some links share an end.
fn floors_with_links(rng: &mut Rng, links: usize) -> Case {
    let is_wall = |at: u32, rng: &mut Rng| at % 48 % 16 == 15 || rng.u8(..12) == 0;
    let mut maze = Grid::new(
        20,
        48,
        (0..20 * 48).map(|at| is_wall(at, rng).into()).collect(),
    );
    if rng.u8(..3) == 0 {
        maze = maze.with_costs((0..20 * 48).map(|_| pick(rng, &[0.3, 1.0, 4.0])).collect());
    }
    let ends: Vec<_> = (0..=pick(rng, &[links, 4 * links]))
        .map(|_| any_cell(rng, &maze))
        .collect();
    let link = |_| Link {
        source: pick(rng, &ends),
        target: pick(rng, &ends),
        cost: pick(rng, &[0.0, 2.5, 9.0]),
    };
    let mut case = Case::plain(maze.with_links((0..links).map(link).collect()));
    case.rules.diagonal = pick(rng, &[Diagonal::Never, Diagonal::BothSidesOpen]);
    case.positions = case.judge(None).positions.into_keys().collect();
    case.positions.sort_unstable();
    case
}

#[test]
fn routes_through_up_to_64_links_need_no_search_of_the_state_space() {
    let counts = Mutex::new([0; 2]);
    for_seeds(24, |rng| {
        let links = pick(rng, &[2, 8, 64]);
        let mut case = floors_with_links(rng, links);
        let ends: Vec<Cell> = (case
            .maze
            .links()
            .iter()
            .flat_map(|it| [it.source, it.target]))
        .filter(|&cell| case.maze.is_open(cell))
        .chain([case.positions[0]])
        .collect();
        let first = case.prepare(&case.query(ends[0], &ends[..1])).unwrap();
        let indexes = indexes_for(&first, |_| true).unwrap();
        for round in 0..8 {
            let mut any = || {
                let cells = if rng.u8(..4) == 0 {
                    &ends
                } else {
                    &case.positions
                };
                pick(rng, cells)
            };
            let (start, goals) = (any(), [any()]);
            case.rules.blocked = (0..round / 4 * 10).map(|_| any()).collect();
            let (query, judge) = (case.query(start, &goals), case.judge(Some(start)));
            let indexed = answer(&mut case.prepare(&query).unwrap(), &indexes);
            let view = case.view(&ViewKey::default());
            let searched = complete_in_bound(&mut case.prepare(&query).unwrap(), &view);
            for (solution, count) in [indexed, searched].iter().zip(&mut *counts.lock().unwrap()) {
                judge.verify(solution, None, &goals);
                *count += usize::from(solution.route.contains('[') && solution.method != "A*");
            }
        }
    });
    let [indexed, searched] = counts.into_inner().unwrap();
    assert!(indexed > 80 && searched > 50, "{indexed} and {searched}");
}

#[test]
fn a_start_that_one_way_cells_shut_in_needs_no_search_for_legs() {
    let (start, goal) = (Cell::new(0, 0), Cell::new(199, 199));
    let mut barred = vec![0; 200 * 200];
    barred[0] = Move::E.exit_bit() | Move::S.exit_bit();
    let link = Link {
        source: Cell::new(0, 199),
        target: Cell::new(199, 0),
        cost: 1.0,
    };
    let mut rng = Rng::with_seed(1);
    let costs = (0..200 * 200).map(|_| pick(&mut rng, &[1.0, 4.0, 9.0]));
    let maze = Grid::new(200, 200, vec![0; 200 * 200]).with_costs(costs.collect());
    let case = Case::plain(maze.with_no_exit(barred).with_links(vec![link]));
    let mut solve = case.prepare(&case.query(start, &[goal])).unwrap();
    let found = (0..3).find_map(|_| solve.advance(500, &()).unwrap());
    assert_eq!(found.map(|it| it.outcome), Some(Outcome::NoRoute));
}
