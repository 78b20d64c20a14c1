//! Tests that a busy server stays within its memory budget and serves every call that fits.

use futures_util::future::join_all;
use serde_json::{Value, json};
use tokio::task::JoinSet;
use tonic::Code::{DeadlineExceeded, ResourceExhausted};

use crate::support::{Client, Server, cell, encode, endless_matrix, eventually, floor, long_trace};

/// Starts a server whose waits are so long that a slow machine does not cause refusals.
fn patient_server(flags: &[&str]) -> Server {
    Server::start(&[&["--max-wait", "10m", "--threads", "2"], flags].concat())
}

fn stored(name: &str) -> Value {
    json!({"stored": {"name": name}})
}

fn dijkstra_to(row: usize, col: usize) -> Value {
    json!({"algorithm": "ALGORITHM_DIJKSTRA", "start": cell(0, 0), "goals": [cell(row, col)]})
}

/// Makes the same call so many times at once, and reads every reply.
async fn all_succeed(client: &Client, count: usize, method: &str, request: Value) {
    let request = encode(method, request);
    let call = async |_| {
        client
            .open_encoded(method, request.clone())
            .await?
            .drain()
            .await
    };
    for outcome in join_all((0..count).map(call)).await {
        outcome.unwrap();
    }
}

/// Starts more matrices than the server can admit. They run until the set is dropped.
async fn flood_with_matrices(server: &Server) -> JoinSet<()> {
    let client = server.client();
    client.put("wide", floor(600)).await;
    let mut matrix = endless_matrix();
    matrix["maze"] = stored("wide");
    let (request, mut flood) = (encode("ComputeMatrix", matrix), JoinSet::new());
    for _ in 0..40 {
        let (client, request) = (client.clone(), request.clone());
        flood.spawn(async move { _ = client.open_encoded("ComputeMatrix", request).await });
    }
    eventually("many wait", async || server.metric("waiting_calls") >= 20).await;
    flood
}

#[tokio::test]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
async fn freed_memory_goes_back_to_the_system() {
    let server = patient_server(&["--max-memory", "256MiB"]);
    let client = server.client();
    client.call("ParseMaze", json!({"maze": floor(10)})).await;
    let before = server.memory("RssAnon");
    for side in [2000, 1800, 1600, 1400] {
        all_succeed(&client, 8, "ParseMaze", json!({"maze": floor(side)})).await;
    }
    eventually("it has shrunk", async || {
        server.memory("RssAnon") < before + (12 << 20)
    })
    .await;
    assert!(server.memory("VmHWM") < 256 << 20);
}

#[tokio::test]
async fn a_burst_waits_its_turn() {
    let server = patient_server(&["--max-memory", "128MiB"]);
    let client = server.client();
    client.put("a", floor(400)).await;
    let request = json!({"maze": stored("a"), "query": dijkstra_to(60, 60)});
    all_succeed(&client, 250, "Solve", request).await;
}

#[tokio::test]
async fn requests_that_wait_do_not_block_their_connection() {
    let server = patient_server(&["--max-memory", "256MiB"]);
    let request = json!({"maze": floor(1600), "query": dijkstra_to(0, 1)});
    all_succeed(&server.client(), 20, "Solve", request).await;
}

#[tokio::test]
async fn a_wait_ends_at_its_limit_or_before_the_deadline() {
    for (max_wait, deadline) in [("100ms", "10M"), ("10m", "8S")] {
        let server = Server::start(&["--max-streams", "1", "--max-wait", max_wait]);
        let _held = server
            .client()
            .open("SolveTrace", long_trace())
            .await
            .unwrap();
        let client = server.client().with_header("grpc-timeout", deadline);
        let small = json!({"maze": floor(2)});
        client
            .refuses("SolveTrace", small, ResourceExhausted, &["--max-streams"])
            .await;
    }
}

#[tokio::test]
async fn a_large_batch_leaves_room_for_other_streams() {
    let server = Server::start(&[
        "--max-memory",
        "256MiB",
        "--max-queue",
        "0",
        "--threads",
        "2",
    ]);
    let client = server.client();
    let batch = json!({"maze": floor(1200), "queries": vec![dijkstra_to(1199, 1199); 2000]});
    let _running = client.open("SolveBatch", batch).await.unwrap();
    for (method, request) in [
        (
            "SolveBatch",
            json!({"maze": floor(256), "queries": [{}, {}]}),
        ),
        ("SolveTrace", json!({"maze": floor(256), "batchSize": 4096})),
        ("ComputeField", json!({"maze": floor(256)})),
    ] {
        all_succeed(&server.client(), 1, method, request).await;
    }
}

#[tokio::test]
async fn an_admitted_batch_finishes_in_a_flood() {
    let server = patient_server(&["--max-memory", "128MiB"]);
    // The routes are long, so that the batch cannot end before it is read.
    let query = json!({"algorithm": "ALGORITHM_GREEDY", "includePath": true});
    let batch = json!({"maze": floor(600), "queries": vec![query; 600]});
    let mut replies = server.client().open("SolveBatch", batch).await.unwrap();
    let first = replies.next().await.unwrap().unwrap();
    assert!(first["results"][0]["solution"].is_object());
    let _flood = flood_with_matrices(&server).await;
    assert_eq!(server.metric("open_streams"), 1);
    assert!(replies.drain().await.unwrap() > 0);
}

#[tokio::test]
async fn a_games_ticks_go_on_in_a_flood() {
    let server = patient_server(&["--max-memory", "128MiB"]);
    let client = server.client().with_header("grpc-timeout", "1M");
    client.put("level", floor(256)).await;
    let _flood = flood_with_matrices(&server).await;
    for col in 0..5 {
        client
            .edit("level", json!([{"cell": cell(200, col), "wall": true}]))
            .await;
        let solution = client.solve(stored("level"), dijkstra_to(100, 100)).await;
        assert_eq!(solution["steps"], 200);
    }
}

#[tokio::test]
async fn a_short_search_passes_long_ones_on_the_same_maze() {
    // The matrices never end, and between them they take either all the memory or all the slots.
    for flags in [["--max-memory", "128MiB"], ["--max-searches", "1"]] {
        let server = patient_server(&flags);
        let client = server.client().with_header("grpc-timeout", "1M");
        client.put("large", floor(1000)).await;
        let _flood = flood_with_matrices(&server).await;
        // The flood takes more memory as it settles, so one early success would prove little.
        for _ in 0..20 {
            let solution = client.solve(stored("large"), dijkstra_to(0, 3)).await;
            assert_eq!(solution["route"], "EEE");
        }
    }
}

/// Thirty agents that cross a small floor, whose plan cannot soon be proved optimal.
fn fleet_that_improves_for_long() -> Value {
    let agent =
        |it: usize| json!({"start": cell(it / 6, it % 6), "goal": cell(6 - it / 6, 6 - it % 6)});
    json!({"maze": floor(7), "agents": (0..30).map(agent).collect::<Vec<_>>(), "improveFor": "60s"})
}

#[tokio::test]
async fn improving_fleets_yield_their_slots_and_memory() {
    let server = Server::start(&[
        "--max-memory",
        "128MiB",
        "--max-searches",
        "2",
        "--max-wait",
        "30s",
    ]);
    let (client, mut fleets) = (server.client(), Vec::new());
    for _ in 0..12 {
        let fleet = client.open("SolveFleet", fleet_that_improves_for_long());
        let mut plans = fleet.await.unwrap();
        assert_eq!(
            plans.next().await.unwrap().unwrap()["outcome"],
            "OUTCOME_FOUND"
        );
        fleets.push(plans);
    }
    let solution = client.solve(floor(1800), dijkstra_to(200, 200)).await;
    assert_eq!(solution["steps"], 400);
    assert_eq!(server.metric("open_streams"), 12);
}

#[tokio::test]
async fn a_lone_caller_is_not_refused_for_the_cache_or_an_index() {
    let server = patient_server(&["--max-memory", "64MiB"]);
    let client = server.client().with_header("grpc-timeout", "1M");
    for name in (0..16).map(|number| format!("m{number}")) {
        client.put(&name, floor(1000)).await;
        assert_eq!(
            client.solve(stored(&name), dijkstra_to(0, 1)).await["route"],
            "E"
        );
        all_succeed(&client, 1, "GetMaze", json!({"name": name})).await;
    }
}

#[tokio::test]
async fn the_cache_keeps_what_was_used_last() {
    let server = Server::start(&["--max-cache-size", "1MiB"]);
    let client = server.client();
    client.put("hot", floor(100)).await;
    for number in 0..60 {
        client.put(&format!("m{number}"), floor(100)).await;
        client.solve(stored("hot"), dijkstra_to(0, 1)).await;
    }
    assert_eq!(server.metric("cache_misses_total"), 0);
    eventually("it fits", async || server.metric("cache_bytes") <= 1 << 20).await;
    client.solve(stored("m0"), dijkstra_to(0, 1)).await;
    assert_eq!(server.metric("cache_misses_total"), 1);
}

#[tokio::test]
async fn a_whole_call_has_a_time_limit() {
    let server = Server::start(&["--max-call-time", "100ms"]);
    let stops: Vec<_> = (0..600).map(|it| cell(it, it * 7 % 600)).collect();
    for (method, request) in [
        ("ComputeMatrix", endless_matrix()),
        (
            "SolveTour",
            json!({"maze": floor(600), "stops": stops, "diagonal": "DIAGONAL_ALWAYS"}),
        ),
        (
            "SolveBatch",
            json!({"maze": floor(600), "queries": vec![dijkstra_to(599, 599); 5000]}),
        ),
    ] {
        server
            .client()
            .refuses(method, request, DeadlineExceeded, &["--max-call-time"])
            .await;
    }
}

#[tokio::test]
#[cfg(target_os = "linux")]
async fn improving_fleets_reserve_only_what_they_use() {
    let server = Server::start(&["--max-memory", "4GiB"]);
    let (client, mut fleets) = (server.client(), Vec::new());
    for _ in 0..8 {
        let fleet = client.open("SolveFleet", fleet_that_improves_for_long());
        let mut plans = fleet.await.unwrap();
        // The second plan shows that the improvement has begun.
        plans.next().await.unwrap().unwrap();
        plans.next().await.unwrap().unwrap();
        fleets.push(plans);
    }
    assert!(server.metric("admitted_memory_bytes") < 3 * server.memory("VmHWM") as u64);
}
