//! `WatchMaze`.

use std::sync::Arc;

use super::pb;
use super::stream::{Deadline, Replies};
use crate::engine::{Engine, Lease};
use crate::error::{Error, Result};

pub async fn open(
    _: &Arc<Engine>,
    _: pb::WatchMazeRequest,
    _: Deadline,
) -> Result<(Replies<pb::WatchMazeResponse>, Lease)> {
    Err(Error::invalid("this server does not have WatchMaze"))
}
