//! Lets work in by memory and by count, behind a short queue.
//!
//! Work leases an upper bound on its memory before it spends any. A reserve is kept for small
//! leases, and request bodies and streams each have only a share of the rest, so that neither
//! slow senders nor stalled readers can shut everyone else out.

use std::sync::Arc;
use std::time::Duration;

use bytesize::ByteSize;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::Limits;
use crate::error::{Error, ErrorKind, Result};

/// Memory is counted in these units, since a semaphore hands out at most `u32::MAX` at once.
const UNIT: usize = 1 << 10;
/// The largest lease that may draw on the reserve: enough for a request of some kilobytes.
const SMALL_BYTES: usize = 192 << 10;
/// Streams up to this size are bounded by their count alone.
const SMALL_STREAM_BYTES: usize = 1 << 20;
const LONGEST_WAIT: Duration = Duration::from_secs(1);

pub struct Admission {
    small_reserve: Gate,
    memory: Gate,
    body_share: Gate,
    stream_share: Gate,
    searches: Gate,
    streams: Gate,
    writes: Gate,
    queue: Semaphore,
}

/// Admitted memory and places, given back on drop.
#[derive(Debug, Default)]
pub struct Lease {
    memory: Option<OwnedSemaphorePermit>,
    /// A share of the memory and a stream's place, where it has them.
    others: [Option<OwnedSemaphorePermit>; 2],
}

impl Lease {
    pub fn bytes(&self) -> usize {
        self.memory
            .as_ref()
            .map_or(0, |permit| permit.num_permits() * UNIT)
    }

    /// Gives back whatever memory is held beyond `bytes`.
    pub fn shrink_to(&mut self, bytes: usize) {
        if let Some(permit) = &mut self.memory {
            drop(permit.split(permit.num_permits().saturating_sub(bytes.div_ceil(UNIT))));
        }
    }

    /// Keeps only the memory.
    pub fn leave_share(&mut self) {
        self.others = [None, None];
    }

    fn of_memory(permit: OwnedSemaphorePermit) -> Self {
        Self {
            memory: Some(permit),
            ..Self::default()
        }
    }
}

struct Gate {
    permits: Arc<Semaphore>,
    capacity: usize,
    /// What has run out when this gate is full, and the flag that gives more.
    shortage: (&'static str, &'static str),
}

impl Gate {
    fn new(capacity: usize, shortage: (&'static str, &'static str)) -> Self {
        let capacity = capacity.min(Semaphore::MAX_PERMITS).min(u32::MAX as usize);
        Self {
            permits: Arc::new(Semaphore::new(capacity)),
            capacity,
            shortage,
        }
    }

    fn try_enter(&self, count: usize) -> Option<OwnedSemaphorePermit> {
        let count = u32::try_from(count).ok()?;
        self.permits.clone().try_acquire_many_owned(count).ok()
    }

    fn in_use(&self) -> usize {
        self.capacity - self.permits.available_permits()
    }
}

impl Admission {
    pub(super) fn new(budget: usize, limits: &Limits) -> Self {
        let units = budget / UNIT;
        let reserve = units / 16;
        Self {
            small_reserve: Gate::new(reserve, ("memory", "--max-memory")),
            memory: Gate::new(units - reserve, ("memory", "--max-memory")),
            body_share: Gate::new(units / 4, ("memory for requests", "--max-memory")),
            stream_share: Gate::new(units / 3, ("memory for streams", "--max-memory")),
            searches: Gate::new(limits.max_searches, ("room for searches", "--max-searches")),
            streams: Gate::new(limits.max_streams, ("room for streams", "--max-streams")),
            writes: Gate::new(limits.max_writes, ("room for writes", "--max-writes")),
            queue: Semaphore::new(limits.max_queue.min(Semaphore::MAX_PERMITS)),
        }
    }

    pub async fn memory(&self, bytes: usize) -> Result<Lease> {
        if let Some(lease) = self.try_memory(bytes) {
            return Ok(lease);
        }
        self.unreserved_memory(bytes).await
    }

    /// Memory, if it can be had without waiting.
    pub fn try_memory(&self, bytes: usize) -> Option<Lease> {
        let units = bytes.div_ceil(UNIT);
        let reserved = (bytes <= SMALL_BYTES).then(|| self.small_reserve.try_enter(units));
        let permit = reserved.flatten().or_else(|| self.memory.try_enter(units));
        permit.map(Lease::of_memory)
    }

    /// Memory that may be held for long, and so never comes from the reserve.
    pub async fn unreserved_memory(&self, bytes: usize) -> Result<Lease> {
        self.check_fits(bytes)?;
        let permit = self.enter(&self.memory, bytes.div_ceil(UNIT)).await?;
        Ok(Lease::of_memory(permit))
    }

    /// Refuses what would not fit even on an idle server, since trying again cannot help it.
    pub fn check_fits(&self, bytes: usize) -> Result<()> {
        if bytes <= self.capacity() {
            return Ok(());
        }
        Err(Error::too_large(format!(
            "this needs up to {} of memory, and one call may have {}; \
             send less or raise --max-memory",
            ByteSize(bytes as u64),
            ByteSize(self.capacity() as u64)
        )))
    }

    /// Memory for a request's body. One that `is_awaited` may be long in coming, however small.
    pub async fn body(&self, bytes: usize, is_awaited: bool) -> Result<Lease> {
        if !is_awaited && bytes <= SMALL_BYTES {
            return self.memory(bytes).await;
        }
        let share = Some(self.share(&self.body_share, bytes).await?);
        Ok(Lease {
            others: [share, None],
            ..self.unreserved_memory(bytes).await?
        })
    }

    /// A place among the writes, and the memory that one holds until the database has it.
    pub async fn write(&self, bytes: usize) -> Result<Lease> {
        let place = Some(self.enter(&self.writes, 1).await?);
        Ok(Lease {
            others: [None, place],
            ..self.memory(bytes).await?
        })
    }

    /// A stream's place and its `buffers`. It will also keep `pinned` bytes of other leases alive.
    pub async fn stream(&self, buffers: usize, pinned: usize) -> Result<Lease> {
        let place = Some(self.enter(&self.streams, 1).await?);
        let mut share = None;
        if buffers + pinned > SMALL_STREAM_BYTES {
            share = Some(self.share(&self.stream_share, buffers + pinned).await?);
        }
        Ok(Lease {
            others: [share, place],
            ..self.unreserved_memory(buffers).await?
        })
    }

    /// A place among the large jobs.
    pub async fn search(&self) -> Result<OwnedSemaphorePermit> {
        self.enter(&self.searches, 1).await
    }

    /// The most memory that one call can lease.
    pub fn capacity(&self) -> usize {
        self.memory.capacity.saturating_mul(UNIT)
    }

    pub(super) fn admitted_bytes(&self) -> usize {
        (self.memory.in_use() + self.small_reserve.in_use()) * UNIT
    }

    pub(super) fn open_streams(&self) -> usize {
        self.streams.in_use()
    }

    /// Work larger than a share may run if it has it all.
    async fn share(&self, gate: &Gate, bytes: usize) -> Result<OwnedSemaphorePermit> {
        self.enter(gate, bytes.div_ceil(UNIT).min(gate.capacity))
            .await
    }

    async fn enter(&self, gate: &Gate, count: usize) -> Result<OwnedSemaphorePermit> {
        match gate.try_enter(count) {
            Some(permit) => Ok(permit),
            // Slow paths are boxed throughout, since small calls pay for the size of their futures.
            None => Box::pin(self.wait(gate, count)).await,
        }
    }

    async fn wait(&self, gate: &Gate, count: usize) -> Result<OwnedSemaphorePermit> {
        if let Ok(_place_in_queue) = self.queue.try_acquire() {
            let wait = gate.permits.clone().acquire_many_owned(count as u32);
            if let Ok(Ok(permit)) = tokio::time::timeout(LONGEST_WAIT, wait).await {
                return Ok(permit);
            }
        }
        let (what, flag) = gate.shortage;
        let message =
            format!("the server is out of {what}; try again shortly, and raise {flag} if it lasts");
        Err(Error::new(ErrorKind::Busy, message))
    }
}

#[cfg(test)]
mod tests {
    use std::pin::pin;

    use futures_util::FutureExt;

    use super::*;

    /// An admission whose unreserved memory is all under the returned lease.
    async fn full(max_queue: usize) -> (Admission, Lease) {
        let mut limits = Limits::local(1).unwrap();
        limits.max_queue = max_queue;
        let admission = Admission::new(64 << 20, &limits);
        let all = admission.memory(admission.capacity()).await.unwrap();
        (admission, all)
    }

    #[tokio::test]
    async fn only_small_calls_draw_on_the_reserve() {
        let (admission, _all) = full(0).await;
        assert!(admission.try_memory(SMALL_BYTES).is_some());
        assert!(admission.try_memory(SMALL_BYTES + 1).is_none());
    }

    #[tokio::test]
    async fn a_call_beyond_the_queue_is_refused_at_once() {
        let (admission, all) = full(1).await;
        let mut queued = pin!(admission.memory(1 << 20));
        assert!((&mut queued).now_or_never().is_none());
        let beyond = admission.memory(1 << 20).now_or_never();
        assert_eq!(beyond.unwrap().unwrap_err().kind(), ErrorKind::Busy);
        drop(all);
        assert!(queued.await.is_ok());
    }
}
