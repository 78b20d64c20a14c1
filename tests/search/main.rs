//! The searches, judged by the `pathfinding` crate and on small drawn mazes.

#![expect(clippy::float_cmp, reason = "whole costs are exact")]

#[path = "../common/allocator.rs"]
mod allocator;
mod cases;
mod examples;
mod fields;
mod judge;
mod memory;
mod routes;
mod shortcuts;
mod support;
mod traces;
