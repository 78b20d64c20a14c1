//! No algorithm ignores a rule.

use std::collections::HashSet;

use labyrinth::internal::maze::{Grid, Verdict};
use labyrinth::internal::routing::query::ValidatedQuery;
use labyrinth::internal::routing::search::grid::{Event, Observer};
use labyrinth::internal::routing::space::{CallView, Overlay};
use labyrinth::{Algorithm, Cell, Diagonal, Move, Outcome, Zone};

use crate::allocator::measure;
use crate::query::cases::{Case, any_cell, complete, complete_in_bound, for_seeds, pick};
use crate::query::geometry::{distance, sees};
use crate::query::judge::close;

#[test]
fn every_algorithm_honours_every_rule_or_refuses() {
    use Algorithm::{AStar, Auto, Bfs, BidirectionalBfs, Dfs, Dijkstra, Greedy, Jps};
    for_seeds(250, |rng| {
        let case = Case::any(rng);
        let goals: Vec<_> = (0..pick(rng, &[1, 1, 3, 20]))
            .map(|_| pick(rng, &case.positions))
            .collect();
        let mut query = case.query(pick(rng, &case.starts), &goals);
        query.heading = rng.bool().then(|| pick(rng, &Move::ALL));
        let judge = case.judge(query.start);
        for algorithm in [
            Auto,
            AStar,
            Dijkstra,
            pick(rng, &[Bfs, Dfs, Greedy, BidirectionalBfs, Jps]),
        ] {
            query.algorithm = algorithm;
            let must = matches!(algorithm, Auto | AStar | Dijkstra);
            match case.solve(&query) {
                Ok(solution) => {
                    assert!(solution.optimal || !must || solution.end.is_none());
                    judge.verify(&solution, query.heading, &goals);
                }
                Err(error) => assert!(!must && error.reason() == "UNSUITABLE_ALGORITHM", "{error}"),
            }
        }
    });
}

#[derive(Default)]
struct Visits(Vec<Event>);

impl Observer for Visits {
    fn visit(&mut self, event: Event) {
        self.0.push(event);
    }

    fn join_frontier(&mut self, _: Event) {}
}

#[test]
fn a_trace_visits_each_cell_once_and_validation_agrees() {
    for_seeds(150, |rng| {
        let case = Case::any(rng);
        let mut query = case.query(pick(rng, &case.starts), &[pick(rng, &case.positions)]);
        query.heading = rng.bool().then(|| pick(rng, &Move::ALL));
        let (mut visits, mut seen) = (Visits::default(), HashSet::new());
        let solution = case.trace(&query, &mut visits);
        let costs = case
            .judge(query.start)
            .costs_from(solution.start, query.heading);
        for visit in &visits.0 {
            assert!(seen.insert(visit.cell) && seen.contains(&visit.parent));
            assert!(close(visit.cost, costs[&visit.cell]), "{visit:?}");
        }
        assert_eq!(solution.visited, visits.0.len());
        if solution.outcome == Outcome::Found {
            assert_eq!(visits.0.last().map(|it| it.cell), solution.end);
            let check = case.prepare(&query).unwrap().check_route(&solution.route);
            assert!(check.verdict == Verdict::ReachesGoal && close(check.cost, solution.cost));
        }
    });
}

#[test]
fn within_stops_in_sight_and_nearest_heads_for_the_goal_itself() {
    for_seeds(200, |rng| {
        let case = Case::any(rng);
        let goals: Vec<_> = (0..rng.u8(1..3))
            .map(|_| any_cell(rng, &case.maze))
            .collect();
        let mut query = case.query(pick(rng, &case.starts), &goals);
        (query.within, query.nearest) = (pick(rng, &[0.5, 1.0, 1.5, 3.2, 7.0]), rng.bool());
        query.through_walls = rng.u8(..3) == 0;
        let arrives = |cell| {
            goals.iter().any(|&goal| {
                distance(cell, goal) <= query.within
                    && (query.through_walls || sees(&case.maze, goal, cell, true))
            })
        };
        let gap = |cell| {
            goals
                .iter()
                .map(|&it| distance(cell, it))
                .fold(f64::INFINITY, f64::min)
        };
        let (judge, solution) = (case.judge(query.start), case.solve(&query).unwrap());
        let reached = judge.costs_from(solution.start, None);
        let least = reached
            .keys()
            .map(|&it| gap(it))
            .fold(f64::INFINITY, f64::min);
        let falls_short = query.nearest && !reached.keys().any(|&it| arrives(it));
        let mut ends = case.positions.clone();
        ends.retain(|&it| {
            if falls_short {
                gap(it) <= least
            } else {
                arrives(it)
            }
        });
        assert_eq!(solution.outcome == Outcome::Nearest, falls_short);
        judge.verify(&solution, None, &ends);
    });
}

#[test]
fn nearest_is_cheapest_whatever_ran_first() {
    for_seeds(100, |rng| {
        let case = Case::without_turns(rng);
        let goal = any_cell(rng, &case.maze);
        let mut query = case.query(pick(rng, &case.starts), &[goal]);
        (query.nearest, query.algorithm) = (
            true,
            pick(rng, &[Algorithm::Bfs, Algorithm::Dfs, Algorithm::Greedy]),
        );
        let (judge, solution) = (case.judge(query.start), case.solve(&query).unwrap());
        let ends = judge.nearest_cells(solution.start, goal);
        assert!(ends == [goal] || (solution.outcome == Outcome::Nearest && solution.optimal));
        judge.verify(&solution, None, &ends);
    });
}

#[test]
fn snap_takes_the_first_of_the_nearest_positions_in_sight() {
    for_seeds(300, |rng| {
        let case = Case::any(rng);
        let (maze, is_wide_disc) = (&case.maze, case.rules.profile.radius > 0.5);
        let (start, goal) = (any_cell(rng, maze), any_cell(rng, maze));
        let mut query = case.query(start, &[goal]);
        query.snap = pick(rng, &[1.0, 1.5, 3.2, f64::INFINITY]);
        let snapped = |end: Cell, positions: &[Cell]| {
            let near = positions.iter().copied().filter(|&it| {
                distance(it, end) <= query.snap
                    && (!maze.is_open(end) || sees(maze, end, it, false))
            });
            near.min_by(|&a, &b| distance(a, end).total_cmp(&distance(b, end)))
        };
        // A disc also moves clear of every blocked cell but the one that it stands on.
        let clear: Vec<_> = case.judge(Some(start)).positions.into_keys().collect();
        let starts = if is_wide_disc {
            &clear
        } else {
            &case.positions
        };
        match (
            case.solve(&query),
            [snapped(start, starts), snapped(goal, &case.positions)],
        ) {
            (Ok(solution), [Some(moved), Some(goal)]) => {
                assert_eq!(solution.start, moved);
                let own_cell = if is_wide_disc { start } else { moved };
                case.judge(Some(own_cell)).verify(&solution, None, &[goal]);
            }
            (result, ends) => assert!(result.is_err() && ends.contains(&None), "{result:?}"),
        }
    });
}

#[test]
fn a_shared_overlay_combines_with_that_of_each_query() {
    for_seeds(200, |rng| {
        let case = Case::any(rng);
        let goals = [pick(rng, &case.positions)];
        let mut query = case.query(pick(rng, &case.starts), &goals);
        let blocked = query.blocked.split_off(rng.usize(..=query.blocked.len()));
        let zones = query.zones.split_off(rng.usize(..=query.zones.len()));
        let overlay = Overlay::new(&case.maze, blocked, &zones).unwrap();
        let validated = ValidatedQuery::new(&case.maze, query.clone()).unwrap();
        let shared = CallView::from(case.view(validated.view_key()))
            .with_overlay(&case.maze, validated.view_key(), &overlay)
            .flattened();
        let solution = complete(&mut validated.resolve(&case.maze, shared).unwrap()).unwrap();
        case.judge(query.start).verify(&solution, None, &goals);
    });
}

#[test]
fn a_query_copies_neither_the_shared_overlay_nor_the_maze() {
    let case = Case::plain(Grid::new(512, 512, vec![0; 1 << 18]));
    let (maze, start) = (&case.maze, Cell::new(9, 9));
    let zones = [
        Zone::rectangle(Cell::new(300, 0), 100.0, 100.0, 0.0),
        Zone::disc(Cell::new(99, 99), 50.0, 2.0),
    ];
    let overlay = Overlay::new(maze, vec![start], &zones).unwrap();
    for size in [1, 3] {
        let mut query = case.query(start, &[Cell::new(9, 19)]);
        (query.profile.size, query.blocked) = (size, vec![Cell::new(9, 14)]);
        let validated = ValidatedQuery::new(maze, query).unwrap();
        let shared = CallView::from(case.view(validated.view_key()))
            .with_overlay(maze, validated.view_key(), &overlay)
            .flattened();
        let (mut solve, peak, _) = measure(|| validated.resolve(maze, shared.clone()).unwrap());
        assert!(peak < 2048 && solve.task().blocked.len() > 10_000, "{peak}");
        assert_eq!(complete(&mut solve).unwrap().cost, 12.0);
    }
}

#[test]
fn searches_keep_within_their_memory_bounds() {
    for_seeds(200, |rng| {
        let case = Case::any(rng);
        let mut query = case.query(pick(rng, &case.starts), &[any_cell(rng, &case.maze)]);
        (query.nearest, query.smooth, query.within) = (true, rng.bool(), pick(rng, &[0.0, 2.0]));
        let view = case.view(
            ValidatedQuery::new(&case.maze, query.clone())
                .unwrap()
                .view_key(),
        );
        complete_in_bound(&mut case.prepare(&query).unwrap(), &view);
    });
}

#[test]
fn a_frontier_too_large_for_the_queue_loses_nothing() {
    // Every other row is cheap, which leaves all the expensive rows queued at once.
    let costs = (0..60 * 60).map(|at| {
        if at / 60 % 2 == 0 || at % 60 == 0 {
            1.0
        } else {
            500.0 + f64::from(at % 7)
        }
    });
    let maze = Grid::new(60, 60, vec![0; 3600]).with_costs(costs.collect());
    let mut case = Case::plain(maze);
    (case.rules.profile.turn_cost, case.rules.diagonal) = (0.5, Diagonal::Always);
    let mut query = case.query(Cell::new(0, 0), &[Cell::new(59, 59)]);
    for algorithm in [Algorithm::AStar, Algorithm::Dijkstra] {
        query.algorithm = algorithm;
        case.judge(None)
            .verify(&case.solve(&query).unwrap(), None, &query.goals);
    }
}
