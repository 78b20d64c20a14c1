//! Drops replies that nobody reads.
//!
//! hyper stops polling a body whose reader has stalled, so no timer inside the body can fire.
//! Instead the body notes when it last handed data over, and a watchdog around hyper's own task
//! ends that task, which resets the stream and frees all that the call holds.

use std::{cell::Cell, time::Duration};

use tokio::time::{Instant, sleep_until};

tokio::task_local! {
    static UNREAD_SINCE: Cell<Option<Instant>>;
}

/// Tells this task's watchdog whether the reader is being waited for, from now on.
pub fn waiting_for_reader(waiting: bool) {
    UNREAD_SINCE
        .try_with(|since| since.set(waiting.then(Instant::now)))
        .ok();
}

/// Runs `task` until it ends, or has waited for its reader for `timeout`.
pub async fn watch(task: impl Future, timeout: Duration) {
    let watchdog = async {
        loop {
            let now = Instant::now();
            let deadline = UNREAD_SINCE.with(Cell::get).unwrap_or(now) + timeout;
            if deadline <= now {
                break tracing::info!("dropping a reply that went unread for --stall-timeout");
            }
            sleep_until(deadline).await;
        }
    };
    let race = async {
        tokio::select! {
            biased;
            _ = task => {}
            () = watchdog => {}
        }
    };
    UNREAD_SINCE.scope(Cell::new(None), race).await;
}

/// Spawns each HTTP/2 stream under a watchdog.
#[derive(Clone, Copy)]
pub struct Executor(pub Duration);

impl<F: Future + Send + 'static> hyper::rt::Executor<F> for Executor {
    fn execute(&self, task: F) {
        tokio::spawn(watch(task, self.0));
    }
}
