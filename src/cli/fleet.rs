//! `labyrinth fleet`.

use clap::Args;

use super::{Client, Result, Target};
use crate::api::pb;

/// Plan routes on which no two agents collide
#[derive(Args)]
pub struct Fleet {
    #[command(flatten)]
    pub target: Target,
}

impl Fleet {
    pub async fn run(&self, client: &Client) -> Result<bool> {
        client
            .solver()
            .solve_fleet(pb::SolveFleetRequest::default())
            .await?;
        Ok(true)
    }
}
