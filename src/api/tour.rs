//! `SolveTour`.

use std::sync::Arc;

use super::pb;
use crate::engine::{Engine, Lease};
use crate::error::{Error, Result};

pub async fn solve(
    _: &Arc<Engine>,
    _: pb::SolveTourRequest,
) -> Result<(pb::SolveTourResponse, Lease)> {
    Err(Error::invalid("this server does not have SolveTour"))
}
