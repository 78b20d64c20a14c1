//! `SolveFleet` and `CheckFleet`.

use std::sync::Arc;

use super::pb;
use super::stream::{Deadline, Replies};
use crate::engine::{Engine, Lease};
use crate::error::{Error, Result};

pub async fn open(
    _: &Arc<Engine>,
    _: pb::SolveFleetRequest,
    _: Deadline,
) -> Result<(Replies<pb::SolveFleetResponse>, Lease)> {
    Err(Error::invalid("this server does not have SolveFleet"))
}

pub async fn check(
    _: &Arc<Engine>,
    _: pb::CheckFleetRequest,
) -> Result<(pb::CheckFleetResponse, Lease)> {
    Err(Error::invalid("this server does not have CheckFleet"))
}
