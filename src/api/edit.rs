//! Edits, from the wire.

use super::pb;
use super::query::{each, not_negative, optional_cell};
use crate::engine::{Limits, check_count};
use crate::error::{Error, Result};
use crate::maze::{Change, Edit, entry_cost};

impl TryFrom<pb::Edit> for Edit {
    type Error = Error;

    fn try_from(edit: pb::Edit) -> Result<Self> {
        let missing = |what: &str| Error::invalid(format!("give {what}"));
        let cell = optional_cell(edit.cell, "cell")?;
        let cell =
            cell.ok_or_else(|| missing("the cell to change, as in {\"row\": 0, \"col\": 0}"))?;
        let change = edit
            .change
            .ok_or_else(|| missing("one of wall, cost, eastWall and southWall"))?;
        let change = match change {
            pb::edit::Change::Wall(wall) => Change::Wall(wall),
            pb::edit::Change::EastWall(wall) => Change::EastWall(wall),
            pb::edit::Change::SouthWall(wall) => Change::SouthWall(wall),
            pb::edit::Change::Cost(cost) => entry_cost(cost)
                .map_err(|cause| Error::invalid(format!("{cell}: {cause}")).within("cost"))?
                .map_or(Change::Wall(true), Change::Cost),
            _ => return Err(missing("one of wall, cost, eastWall and southWall")),
        };
        Ok(Self {
            cell,
            height: not_negative(edit.height, "height")?.max(1) as u32,
            width: not_negative(edit.width, "width")?.max(1) as u32,
            change,
        })
    }
}

pub fn edits(edits: Vec<pb::Edit>, limits: &Limits) -> Result<Vec<Edit>> {
    if edits.is_empty() {
        return Err(Error::invalid("there are none; give at least one edit").within("edits"));
    }
    check_count(edits.len(), limits.max_batch, "--max-batch")
        .map_err(|error| error.within("edits"))?;
    each(edits, "edits", Edit::try_from)
}
