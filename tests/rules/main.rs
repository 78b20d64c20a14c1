//! Profiles, one-way cells, links, ranges, smoothing and tours, judged by a plain solver.

#![expect(clippy::float_cmp, reason = "whole costs are exact")]

#[path = "../common/allocator.rs"]
mod allocator;
mod bulk;
mod cases;
mod examples;
mod judge;
mod routes;
mod smoothing;
mod tours;
mod views;
