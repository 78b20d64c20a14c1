//! The search memory of a batch's worker, which it keeps from one query to the next.

use std::cell::Cell;
use std::sync::Arc;

use crate::error::Result;
use crate::routing::query::WorkspacePool;
use crate::routing::search::grid::Workspace;
use crate::routing::workspaces::Workspaces;
use crate::service::runtime::{Engine, Lease};

/// A lease that covers the worker's largest search so far, and the workspace of its last search.
/// Keeping the lease stops new calls from taking that memory between two queries.
pub struct SearchMemory {
    engine: Arc<Engine>,
    lease: Lease,
    workspace: Cell<Option<Workspace>>,
}

impl SearchMemory {
    pub fn new(engine: Arc<Engine>) -> Self {
        Self {
            engine,
            lease: Lease::default(),
            workspace: Cell::new(None),
        }
    }

    /// Extends the lease to `bytes`. Returns false if that memory is not free at once.
    #[inline]
    pub fn try_extend(&mut self, bytes: usize) -> bool {
        let lacking = bytes.saturating_sub(self.lease.bytes());
        if lacking > 0 {
            let Some(more) = self.engine.admission.try_reserve(lacking) else {
                return false;
            };
            self.lease.merge(more);
            self.lease.detach();
        }
        true
    }

    /// Waits for a lease of `bytes`, and holds nothing in the meantime.
    pub async fn wait_for(&mut self, bytes: usize) -> Result<()> {
        self.release();
        self.lease = self.engine.admission.reserve(bytes).await?;
        self.lease.detach();
        Ok(())
    }

    pub fn release(&mut self) {
        if let Some(workspace) = self.workspace.take() {
            self.engine.workspaces.give_back(workspace);
        }
        self.lease = Lease::default();
    }
}

impl WorkspacePool for SearchMemory {
    fn take(&self) -> Workspace {
        (self.workspace.take()).unwrap_or_else(|| self.engine.workspaces.take(self.lease.bytes()))
    }

    fn give_back(&self, workspace: Workspace) {
        if workspace.bytes() <= Workspaces::largest_for(self.lease.bytes()) {
            self.workspace.set(Some(workspace));
        } else {
            self.engine.workspaces.give_back(workspace);
        }
    }
}

impl Drop for SearchMemory {
    fn drop(&mut self) {
        self.release();
    }
}
