//! The indexes of stored mazes and of batches, each checked against Dijkstra's search.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::{Client, Server, cell, eventually};

const SIDE: usize = 40;
const EIGHT_WAY: &str = "DIAGONAL_BOTH_SIDES_OPEN";

/// A fifth of the cells are walls, but none in the even rows' even columns, where queries begin and end.
fn field(rng: &mut Rng, max_cost: u8) -> Value {
    let row = |row| {
        let mut cost = |col| match rng.u8(..4) {
            0 if (row | col) % 2 == 1 => 0,
            _ => rng.u8(1..=max_cost),
        };
        (0..SIDE)
            .map(|col| cost(col).to_string())
            .collect::<Vec<_>>()
            .join(",")
    };
    json!({"text": (0..SIDE).map(row).collect::<Vec<_>>().join("\n"), "read": {"costs": true}})
}

fn endpoint(rng: &mut Rng) -> Value {
    cell(2 * rng.usize(..SIDE / 2), 2 * rng.usize(..SIDE / 2))
}

fn any_query(rng: &mut Rng, diagonal: &str) -> Value {
    json!({"start": endpoint(rng), "goals": [endpoint(rng)], "diagonal": diagonal})
}

fn stored() -> Value {
    json!({"stored": {"name": "map"}})
}

fn cost(solution: &Value) -> f64 {
    match solution["outcome"].as_str() {
        Some("OUTCOME_FOUND") => solution["cost"].as_f64().unwrap_or(0.0),
        _ => f64::INFINITY,
    }
}

async fn assert_cheapest(client: &Client, maze: Value, mut query: Value, found: f64) {
    query["algorithm"] = json!("ALGORITHM_DIJKSTRA");
    let cheapest = cost(&client.solve(maze, query.clone()).await);
    let is_right = found.total_cmp(&cheapest).is_eq() || (found - cheapest).abs() < 1e-9;
    assert!(is_right, "{query} costs {cheapest}, not {found}");
}

async fn wait_for(client: &Client, method: &str, rng: &mut Rng, diagonal: &str) {
    eventually(method, async || {
        client.solve(stored(), any_query(rng, diagonal)).await["method"] == method
    })
    .await;
}

/// Solves random queries on the stored maze until this method answers. Each must get a cheapest route.
async fn solve_until_served_by(client: &Client, rng: &mut Rng, method: &str) {
    eventually(method, async || {
        let query = any_query(rng, EIGHT_WAY);
        let solution = client.solve(stored(), query.clone()).await;
        assert_cheapest(client, stored(), query, cost(&solution)).await;
        solution["method"] == method
    })
    .await;
}

#[tokio::test]
async fn landmarks_serve_every_version_from_its_first_query() {
    let (server, rng) = (Server::start(&[]), &mut Rng::with_seed(1));
    let client = server.client();
    for diagonal in ["DIAGONAL_NEVER", EIGHT_WAY, "DIAGONAL_ALWAYS"] {
        client.put("map", field(rng, 9)).await;
        wait_for(&client, "landmark index", rng, diagonal).await;
        for _ in 0..20 {
            // A road or a fence along an odd row.
            let corner = cell(1 + 2 * rng.usize(..SIDE / 2), rng.usize(..SIDE - 12));
            let price = rng.choice([0.0, 0.2, 1.0, 30.0]);
            client
                .edit("map", json!([{"cell": corner, "width": 12, "cost": price}]))
                .await;
            let query = any_query(rng, diagonal);
            let solution = client.solve(stored(), query.clone()).await;
            assert!(solution["method"] == "landmark index" || cost(&solution).is_infinite());
            assert_cheapest(&client, stored(), query, cost(&solution)).await;
        }
    }
}

#[tokio::test]
async fn indexes_serve_links_and_one_way_cells_through_edits() {
    let (server, rng) = (Server::start(&[]), &mut Rng::with_seed(6));
    let client = server.client();
    let edit = |rng: &mut Rng, is_link| {
        if is_link {
            json!({"cell": endpoint(rng), "link": {"target": endpoint(rng), "cost": 2}})
        } else {
            json!({"cell": endpoint(rng), "noExit": 0b1111_0110})
        }
    };
    for (is_link, method) in [(true, "hierarchy index"), (false, "landmark index")] {
        client.put("map", field(rng, 1)).await;
        for _ in 0..2 {
            client
                .edit("map", (0..20).map(|_| edit(rng, is_link)).collect())
                .await;
            solve_until_served_by(&client, rng, method).await;
        }
    }
}

#[tokio::test]
async fn a_maze_that_replaces_another_gets_indexes_of_its_own() {
    let (server, rng) = (Server::start(&[]), &mut Rng::with_seed(2));
    let client = server.client();
    for (max_cost, method) in [
        (9, "landmark index"),
        (3, "landmark index"),
        (1, "hierarchy index"),
    ] {
        client.put("map", field(rng, max_cost)).await;
        solve_until_served_by(&client, rng, method).await;
    }
}

#[tokio::test]
async fn a_long_batch_builds_an_index_for_itself_and_a_short_one_does_not() {
    let (server, rng) = (Server::start(&[]), &mut Rng::with_seed(3));
    let client = server.client();
    for (max_cost, count, method) in [
        (1, 2000, "hierarchy index"),
        (9, 2000, "landmark index"),
        (9, 6, ""),
    ] {
        let maze = field(rng, max_cost);
        let top_to_bottom = |_| {
            let mut query = any_query(rng, EIGHT_WAY);
            (query["start"]["row"], query["goals"][0]["row"]) = (json!(0), json!(SIDE - 2));
            query
        };
        let queries: Vec<_> = (0..count).map(top_to_bottom).collect();
        let replies = client
            .stream("SolveBatch", json!({"maze": maze, "queries": queries}))
            .await;
        let mut results: Vec<_> = replies
            .iter()
            .flat_map(|it| it["results"].as_array().unwrap())
            .collect();
        results.sort_by_key(|result| result["index"].as_u64());
        assert_eq!(results.len(), count);
        let methods = results
            .iter()
            .map(|result| result["solution"]["method"].as_str().unwrap());
        assert_eq!(
            methods.rev().find(|it| it.ends_with("index")).unwrap_or(""),
            method
        );
        for (query, result) in queries.into_iter().zip(results).step_by(97) {
            assert_cheapest(&client, maze.clone(), query, cost(&result["solution"])).await;
        }
    }
}

#[tokio::test]
async fn a_batch_on_open_ground_goes_on_jumping() {
    let server = Server::start(&[]);
    let posts = |row: usize| {
        (0..128).map(move |col| {
            if row % 16 == 9 && col % 16 == 9 {
                '#'
            } else {
                '.'
            }
        })
    };
    let rows: Vec<String> = (0..128).map(|row| posts(row).collect()).collect();
    let rng = &mut Rng::with_seed(5);
    let queries: Vec<_> = (0..400).map(|_| any_query(rng, EIGHT_WAY)).collect();
    let request = json!({"maze": {"text": rows.join("\n")}, "queries": queries});
    for reply in server.client().stream("SolveBatch", request).await {
        for result in reply["results"].as_array().unwrap() {
            assert_eq!(result["solution"]["method"], "jump point search");
        }
    }
}

#[tokio::test]
async fn a_matrix_on_an_indexed_maze_agrees_with_single_queries_either_way_round() {
    let (server, rng) = (Server::start(&[]), &mut Rng::with_seed(4));
    let client = server.client();
    for (max_cost, method) in [(1, "hierarchy index"), (9, "landmark index")] {
        client.put("map", field(rng, max_cost)).await;
        wait_for(&client, method, rng, EIGHT_WAY).await;
        for sides in [[2, 5], [5, 2], [1, 1]] {
            let [sources, targets] =
                sides.map(|count| (0..count).map(|_| endpoint(rng)).collect::<Vec<_>>());
            let request = json!({"maze": stored(), "sources": sources, "targets": targets, "diagonal": EIGHT_WAY});
            let matrix = client.call("ComputeMatrix", request).await;
            for (row, source) in sources.iter().enumerate() {
                for (col, target) in targets.iter().enumerate() {
                    let listed = matrix["rows"][row]["costs"][col]
                        .as_f64()
                        .unwrap_or(f64::INFINITY);
                    let query = json!({"start": source, "goals": [target], "diagonal": EIGHT_WAY});
                    assert_cheapest(&client, stored(), query, listed).await;
                }
            }
        }
    }
}
