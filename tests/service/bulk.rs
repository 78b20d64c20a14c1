//! `SolveBatch`, `ComputeMatrix` and `ComputeField`, each checked against `Solve`.

use serde_json::{Value, json};

use crate::support::{Server, cell, floor};

const TERRAIN: &str = "\
1,9,1,0,1
2,1,3,0,1
0,5,1,0,0";

fn terrain() -> Value {
    json!({"text": TERRAIN, "read": {"costs": true}})
}

fn open_cells() -> Vec<Value> {
    let positions = (0..3).flat_map(|row| (0..5).map(move |col| (row, col)));
    let symbols = TERRAIN.split([',', '\n']);
    let open = positions.zip(symbols).filter(|&(_, symbol)| symbol != "0");
    open.map(|((row, col), _)| cell(row, col)).collect()
}

/// A solution's cost as matrices and fields report it, which is infinite if there is no route.
fn cost(solution: &Value) -> f64 {
    if solution["outcome"] == "OUTCOME_FOUND" {
        solution["cost"].as_f64().unwrap_or(0.0)
    } else {
        f64::INFINITY
    }
}

fn assert_costs(listed: &Value, solution: &Value) {
    let (listed, cost) = (listed.as_f64().unwrap_or(f64::INFINITY), cost(solution));
    assert!(
        listed.total_cmp(&cost).is_eq() || (listed - cost).abs() < 1e-9,
        "{listed} for {solution}"
    );
}

fn results(replies: &[Value]) -> Vec<Value> {
    let mut results: Vec<_> = replies
        .iter()
        .flat_map(|reply| reply["results"].as_array().unwrap().clone())
        .collect();
    results.sort_by_key(|result| result["index"].as_u64());
    results
}

#[tokio::test]
async fn a_batch_and_a_matrix_agree_with_single_queries() {
    let server = Server::start(&[]);
    let (client, cells) = (server.client(), open_cells());
    for diagonal in ["DIAGONAL_NEVER", "DIAGONAL_ONE_SIDE_OPEN"] {
        let query = |start, goal| json!({"start": start, "goals": [goal], "diagonal": diagonal});
        let queries: Vec<_> = cells
            .iter()
            .flat_map(|start| cells.iter().map(move |goal| query(start, goal)))
            .collect();
        let batch = results(
            &client
                .stream("SolveBatch", json!({"maze": terrain(), "queries": queries}))
                .await,
        );
        let request =
            json!({"maze": terrain(), "sources": cells, "targets": cells, "diagonal": diagonal});
        let matrix = client.call("ComputeMatrix", request).await;
        assert_eq!(batch.len(), queries.len());
        for (index, query) in queries.into_iter().enumerate() {
            let solution = client.solve(terrain(), query).await;
            assert_costs(&json!(cost(&batch[index]["solution"])), &solution);
            assert_costs(
                &matrix["rows"][index / cells.len()]["costs"][index % cells.len()],
                &solution,
            );
        }
    }
}

#[tokio::test]
async fn a_bad_query_fails_alone() {
    let server = Server::start(&["--max-goals", "2"]);
    let queries =
        json!([{"algorithm": 99}, {}, {"goals": vec![cell(1, 1); 1000]}, {"start": cell(9, 9)}]);
    let replies = server
        .client()
        .stream("SolveBatch", json!({"maze": floor(3), "queries": queries}))
        .await;
    let results = results(&replies);
    let codes: Vec<_> = results
        .iter()
        .map(|result| result["error"]["code"].as_u64())
        .collect();
    assert_eq!(codes, [Some(3), None, Some(11), Some(3)]);
    assert_eq!(results[1]["solution"]["steps"], 4);
}

#[tokio::test]
async fn ten_thousand_results_come_in_messages_that_clients_accept() {
    let server = Server::start(&[]);
    // Over 4 MiB of paths in all.
    let maze = json!({"text": format!("S{}G", ".".repeat(120))});
    let request = json!({"maze": maze, "queries": vec![json!({"includePath": true}); 10_000]});
    let replies = server.client().open("SolveBatch", request).await.unwrap();
    assert!(replies.drain().await.unwrap() > 1);
    assert_eq!(server.metric("visits_total"), 10_000 * 122);
}

#[tokio::test]
async fn a_field_leads_every_cell_to_its_cheapest_goal() {
    let server = Server::start(&[]);
    let client = server.client();
    let goals = json!([cell(0, 0), cell(2, 2)]);
    let field = client
        .call("ComputeField", json!({"maze": terrain(), "goals": goals}))
        .await;
    for start in open_cells() {
        let offset = start["row"].as_u64().unwrap() * 5 + start["col"].as_u64().unwrap();
        let solution = client
            .solve(terrain(), json!({"start": start, "goals": goals}))
            .await;
        assert_costs(&field["costs"][offset as usize], &solution);
    }
    assert_eq!(
        (&field["moves"][1], &field["moves"][2]),
        (&json!("MOVE_W"), &json!("MOVE_S"))
    );

    let near = client
        .call(
            "ComputeField",
            json!({"maze": terrain(), "goals": goals, "maxCost": 1}),
        )
        .await;
    assert_eq!(
        (&near["costs"][1], &near["costs"][2]),
        (&json!(1.0), &json!("Infinity"))
    );
}

#[tokio::test]
async fn a_large_field_comes_in_runs_that_cover_the_maze() {
    let server = Server::start(&[]);
    let runs = server
        .client()
        .stream(
            "ComputeField",
            json!({"maze": floor(150), "goals": [cell(0, 0)]}),
        )
        .await;
    assert!(runs.len() > 1);
    let mut offset = 0;
    for run in runs {
        assert_eq!(run["offset"].as_u64().unwrap_or(0), offset);
        for cost in run["costs"].as_array().unwrap() {
            assert_eq!(cost, (offset / 150 + offset % 150) as f64);
            offset += 1;
        }
    }
    assert_eq!(offset, 150 * 150);
}

#[tokio::test]
async fn a_matrix_opens_the_margin_only_to_pairs_that_end_in_it() {
    let server = Server::start(&[]);
    // Rows of margin, `.#.`, `.#.` and `...`.
    let grid =
        json!({"height": 4, "width": 3, "cells": "AQEBAAEAAAEAAAAA", "margin": "AQEBAAAAAAAAAAAA"});
    let request = json!({"maze": {"grid": grid}, "sources": [cell(1, 0), cell(0, 0)], "targets": [cell(0, 2), cell(1, 2)]});
    let matrix = server.client().call("ComputeMatrix", request).await;
    assert_eq!(
        matrix["rows"],
        json!([{"costs": [3.0, 6.0]}, {"costs": [2.0, 3.0]}])
    );
}

/// One of the packed lists of a batch's replies, joined into one.
fn packed(replies: &[Value], field: &str) -> Vec<Value> {
    let lists = replies.iter().filter_map(|reply| reply[field].as_array());
    lists.flatten().cloned().collect()
}

#[tokio::test]
async fn packed_pairs_agree_with_single_queries() {
    let server = Server::start(&[]);
    let client = server.client();
    let shared = json!({"diagonal": "DIAGONAL_ALWAYS", "blocked": [cell(1, 1)], "snap": 1});
    // Some starts are walls that `snap` moves, and the last column cannot be reached.
    let pairs: Vec<_> = (0..15).map(|at| [at / 5, at % 4, 0, at % 3 * 2]).collect();
    let numbers = [pairs.concat(), vec![0, 0, 99, 0]].concat();
    let request = json!({"maze": terrain(), "pairs": numbers, "shared": shared});
    let replies = client.stream("SolveBatch", request).await;
    let [indexes, costs, routes, starts, refused] =
        ["indexes", "costs", "routes", "starts", "results"].map(|it| packed(&replies, it));
    assert_eq!(refused.len(), 1);
    assert_eq!(refused[0]["index"], pairs.len());
    assert_eq!(indexes.len(), pairs.len());
    for (entry, index) in indexes.iter().enumerate() {
        let [row, col, goal_row, goal_col] = pairs[index.as_u64().unwrap() as usize];
        let mut query = shared.clone();
        (query["start"], query["goals"]) = (cell(row, col), json!([cell(goal_row, goal_col)]));
        let single = client.solve(terrain(), query.clone()).await;
        assert_costs(&costs[entry], &single);
        let start = ["row", "col"].map(|it| single["start"][it].as_i64().unwrap_or(0));
        assert_eq!(json!(starts[2 * entry..][..2]), json!(start));
        if costs[entry].is_number() {
            let check = json!({"maze": terrain(), "query": query, "route": routes[entry]});
            let check = client.call("CheckRoute", check).await;
            assert_eq!(check["verdict"], "VERDICT_REACHES_GOAL");
        }
    }
}

/// A worker reuses one query's resolved rules for the next, and a batch is reordered by profile.
#[tokio::test]
async fn no_query_of_a_batch_is_affected_by_the_one_before_it() {
    let (server, rng) = (Server::start(&[]), &mut fastrand::Rng::with_seed(1));
    let client = server.client();
    let mut row = || {
        (0..40)
            .map(|_| if rng.u8(..9) == 0 { '#' } else { '.' })
            .collect()
    };
    let rows: Vec<String> = (0..40).map(|_| row()).collect();
    client.put("map", json!({"text": rows.join("\n")})).await;
    let maze = json!({"stored": {"name": "map"}});
    let rules = [
        json!({}),
        json!({"diagonal": "DIAGONAL_BOTH_SIDES_OPEN"}),
        json!({"algorithm": "ALGORITHM_DFS"}),
        json!({"nearest": true}),
        json!({"snap": 2}),
        json!({"within": 3}),
        json!({"smooth": true}),
        json!({"profile": {"size": 2}}),
        json!({"profile": {"radius": 0.7}}),
        json!({"profile": {"turnCost": 2}, "heading": "MOVE_W"}),
        json!({"profile": {"turnCost": 2}}),
        json!({"zones": [{"cell": cell(20, 20), "radius": 9, "factor": 3}]}),
    ];
    let mut any_cell = || cell(rng.usize(..40), rng.usize(..41));
    let mut queries = Vec::new();
    for mut query in rules
        .iter()
        .flat_map(|it| [it; 6])
        .cycle()
        .take(144)
        .cloned()
    {
        (query["start"], query["goals"]) = (any_cell(), json!([any_cell()]));
        queries.push(query);
    }
    let starts = queries
        .iter()
        .step_by(3)
        .map(|query| query["start"].clone());
    for blocked in [Vec::new(), starts.filter(|it| it["col"] != 40).collect()] {
        let request = json!({"maze": maze, "queries": queries, "blocked": blocked});
        let results = results(&client.stream("SolveBatch", request).await);
        assert_eq!(results.len(), queries.len());
        for (mut query, result) in queries.iter().cloned().zip(results) {
            query["blocked"] = json!(blocked);
            let Ok(single) = client
                .try_call("Solve", json!({"maze": maze, "query": query}))
                .await
            else {
                assert!(result["error"].is_object(), "{query}");
                continue;
            };
            let (single, found) = (&single[0]["solution"], &result["solution"]);
            for field in ["outcome", "start"] {
                assert_eq!(found[field], single[field], "{query}");
            }
            assert_eq!(
                found["waypoints"].is_array(),
                single["waypoints"].is_array()
            );
            let [found, single] = [found, single].map(|it| it["cost"].as_f64().unwrap_or(0.0));
            assert!((found - single).abs() < 1e-9, "{query}");
        }
    }
}

#[tokio::test]
async fn a_packed_batch_refuses_what_it_would_ignore() {
    let server = Server::start(&["--max-batch", "2"]);
    for (mut request, field) in [
        (json!({"pairs": [0, 0, 0]}), "pairs"),
        (json!({"pairs": vec![0; 12]}), "pairs"),
        (json!({"pairs": [0, 0, 0, 1], "queries": [{}]}), "queries"),
        (json!({"shared": {}, "queries": [{}]}), "queries"),
        (
            json!({"pairs": [0, 0, 0, 1], "shared": {"smooth": true}}),
            "shared.smooth",
        ),
    ] {
        request["maze"] = terrain();
        let refusal = server
            .client()
            .try_call("SolveBatch", request)
            .await
            .unwrap_err();
        assert!(refusal.message().starts_with(field), "{refusal:?}");
    }
}
