//! The fleet planner and its referee, through the library.

mod crowds;
mod oracle;
mod referee;
mod support;
mod tight_spots;
