//! The indexes of stored mazes, judged as the searches are, and the generators.

#![expect(clippy::float_cmp, reason = "whole costs are exact")]

#[path = "../common/allocator.rs"]
mod allocator;
#[allow(dead_code, reason = "shared with the search tests")]
#[path = "../search/cases.rs"]
mod cases;
mod components;
mod examples;
mod generators;
#[path = "../search/judge.rs"]
mod judge;
mod landmarks;
mod limits;
mod routes;
#[allow(dead_code, reason = "shared with the search tests")]
#[path = "../search/support.rs"]
mod support;
