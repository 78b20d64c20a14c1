//! The database's life: its making, its formats, and its absence.

use std::fs;

use serde_json::json;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tonic::Code;

use crate::stored::{stored, wall};
use crate::support::{BFS_ROUTE, Database, Server, assert_mentions, cell, eventually, puzzle, run};

crate::on_both_databases!(the_first_format_opens_whole, a_newer_format_is_refused);

async fn the_first_format_opens_whole(database: Database) {
    let mut dump = include_str!("format_1.sql").to_owned();
    if database.is_postgres() {
        dump = dump
            .replace("BLOB", "BYTEA")
            .replace("BINARY", "\"C\"")
            .replace("X'", "'\\x");
    }
    database.execute(&dump).await;
    let server = database.serve(&[]);
    let client = server.client();
    let grid = json!({"height": 2, "width": 3, "cells": "AAAAAAAB", "costs": [1.0, 2.5, 1.0, 4.0, 4.0, 1.0],
        "eastWalls": "AAAAAAAA", "southWalls": "AQAAAAAA", "margin": "AAAAAAAB", "start": {}, "goals": [cell(1, 1)]});
    let info = json!({"name": "old", "version": "7", "height": 2, "width": 3});
    assert_eq!(
        client.call("GetMaze", json!({"name": "old"})).await,
        json!({"info": info, "grid": grid})
    );
    assert_eq!(client.solve(stored("old"), json!({})).await["cost"], 6.5);
    assert_eq!(client.edit("old", json!([wall(0, 2, true)])).await, 10);
}

async fn a_newer_format_is_refused(database: Database) {
    let running = database.serve(&[]);
    let version = running.client().put("a", puzzle()).await;
    database
        .execute("UPDATE labyrinth_state SET format = 99")
        .await;

    let put = json!({"name": "b", "maze": puzzle()});
    running
        .client()
        .refuses("PutMaze", put, Code::Unavailable, &["format 99"])
        .await;
    let ran = run(
        &[
            "serve",
            "--listen",
            "127.0.0.1:0",
            "--database",
            &database.url,
        ],
        "",
    );
    assert_eq!(ran.status, 3);
    assert_mentions(&ran.err, &["format 99", "upgrade"]);
    assert_eq!(
        database.number("SELECT format FROM labyrinth_state").await,
        99
    );
    assert_eq!(
        database
            .number("SELECT last_write FROM labyrinth_state")
            .await,
        version
    );
}

#[tokio::test]
async fn a_newer_sqlite_file_keeps_every_byte() {
    let database = Database::sqlite();
    database
        .execute(
            "CREATE TABLE labyrinth_state (format BIGINT); INSERT INTO labyrinth_state VALUES (3)",
        )
        .await;
    let file = database.url.trim_start_matches("sqlite:");
    let before = fs::read(file).unwrap();
    assert_eq!(
        run(
            &["store", "put", "a", "-", "--database", &database.url],
            "SG"
        )
        .status,
        3
    );
    assert_eq!(fs::read(file).unwrap(), before);
}

#[tokio::test]
#[cfg(target_os = "linux")]
async fn the_default_database_is_made_by_the_first_write() {
    let server = Server::start(&[]);
    let (client, folder) = (server.client(), server.home.path().join("labyrinth"));
    client.call("ListMazes", json!({})).await;
    client
        .refuses("DeleteMaze", json!({"name": "a"}), Code::NotFound, &[])
        .await;
    assert!(!folder.exists());
    client.put("a", puzzle()).await;
    assert!(folder.join("mazes.db").exists());
}

#[tokio::test]
async fn a_host_that_cannot_be_written_to_still_solves() {
    let not_a_folder = tempfile::NamedTempFile::new().unwrap();
    let server = Server::start(&[
        "--database",
        &format!("sqlite:{}/mazes.db", not_a_folder.path().display()),
    ]);
    let client = server.client();
    client
        .refuses(
            "PutMaze",
            json!({"name": "a", "maze": puzzle()}),
            Code::Unavailable,
            &["--database"],
        )
        .await;
    assert_eq!(client.solve(puzzle(), json!({})).await["route"], BFS_ROUTE);
}

#[derive(Clone, Copy, PartialEq)]
enum Link {
    Up,
    /// Connections are closed.
    Down,
    /// Connections stay open, and never carry another byte.
    Silent,
}

/// Stands between a server and PostgreSQL, and returns the URL that leads through it.
async fn relay(database: &Database, link: watch::Receiver<Link>) -> String {
    let target = database.url.split(['@', '/']).nth(3).unwrap().to_owned();
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = database
        .url
        .replace(&target, &listener.local_addr().unwrap().to_string());
    tokio::spawn(async move {
        while let Ok((mut near, _)) = listener.accept().await {
            let (mut far, mut link) = (TcpStream::connect(&target).await.unwrap(), link.clone());
            tokio::spawn(async move {
                let falls_silent = tokio::select! {
                    biased;
                    state = link.wait_for(|&state| state != Link::Up) => state.is_ok_and(|state| *state == Link::Silent),
                    _ = tokio::io::copy_bidirectional(&mut near, &mut far) => false,
                };
                if falls_silent {
                    std::future::pending::<()>().await;
                }
            });
        }
    });
    url
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn the_server_outlasts_its_database() {
    let database = Database::postgres().await;
    let (link, watched) = watch::channel(Link::Down);
    let url = relay(&database, watched).await;
    let server = Server::start(&["--database", &url, "--log-level", "trace"]);
    let client = server.client();
    let put = json!({"name": "a", "maze": puzzle()});
    for outage in [Link::Down, Link::Silent, Link::Up] {
        link.send_replace(Link::Up);
        eventually("writes work", async || {
            client.try_call("PutMaze", put.clone()).await.is_ok()
        })
        .await;
        if link.send_replace(outage) == outage {
            break;
        }
        client
            .refuses("PutMaze", put.clone(), Code::Unavailable, &["database"])
            .await;
        for maze in [puzzle(), stored("a")] {
            assert_eq!(client.solve(maze, json!({})).await["route"], BFS_ROUTE);
        }
    }
    let password = url.split([':', '@']).nth(2).unwrap();
    assert!(!server.log().contains(password));
}

#[test]
fn a_malformed_url_is_not_echoed() {
    for url in [
        "postgres://me:hunter2@host:port/db",
        "mysql://me:hunter2@host/db",
    ] {
        let ran = run(&["serve", "--database", url], "");
        assert_eq!(ran.status, 2);
        assert!(
            ran.err.contains("--database") && !ran.err.contains("hunter2"),
            "{ran:?}"
        );
    }
}
