//! Profiles, one-way cells, links, zones, ranges, sight, smoothing and tours, checked against a
//! simple independent solver.

mod bulk;
mod cases;
mod examples;
mod geometry;
mod indexed;
mod judge;
mod needless_work;
mod routes;
mod sight;
mod smoothing;
mod tours;
mod views;
