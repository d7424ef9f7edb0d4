//! Running a skill off the async workers, under a deadline.
//!
//! A skill computes between its awaits, and on an async worker that would hold up every connection. So each poll of its
//! future runs on a blocking thread. While the skill waits for a model it holds no thread, and a caller that stops
//! waiting for it is free at once, whatever it is computing.

use std::{
    sync::{Arc, LazyLock},
    task::{Context, Poll, Wake, Waker},
    time::{Duration, Instant},
};

use sufler_domain::{Error, ErrorCode, Result, message};
use tokio::sync::{Notify, Semaphore};

/// More skills than processors may compute at once, so that a short turn doesn't queue behind long ones.
const THREADS_PER_PROCESSOR: usize = 8;
/// A turn ends after this long even if its model never stops writing.
const MAX_TURN_TIME: Duration = Duration::from_mins(15);

static THREADS: LazyLock<Semaphore> = LazyLock::new(|| {
    Semaphore::new(THREADS_PER_PROCESSOR * std::thread::available_parallelism().map_or(1, usize::from))
});

struct Wakeup(Notify);

impl Wake for Wakeup {
    fn wake(self: Arc<Self>) {
        self.0.notify_one();
    }
}

/// Fails once `work` has computed for longer than `limit`. The time for which it waits doesn't count.
pub(super) async fn with_deadline<T: Send + 'static>(
    limit: Duration,
    work: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    tokio::time::timeout(MAX_TURN_TIME, poll_on_threads(limit, work))
        .await
        .map_err(|_| too_long(MAX_TURN_TIME))?
}

async fn poll_on_threads<T: Send + 'static>(
    limit: Duration,
    work: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    let mut work = Box::pin(work);
    let mut time_left = limit;
    let wakeup = Arc::new(Wakeup(Notify::new()));
    loop {
        let thread = THREADS.acquire().await.map_err(Error::internal)?;
        let waker = Waker::from(wakeup.clone());
        let started = Instant::now();
        let step = tokio::task::spawn_blocking(move || {
            let poll = work.as_mut().poll(&mut Context::from_waker(&waker));
            drop(thread);
            (work, poll)
        });
        let stepped = tokio::time::timeout(time_left, step)
            .await
            .map_err(|_| too_long(limit))?;
        let (rest, poll) = stepped.map_err(|_| Error::internal("the skill panicked"))?;
        if let Poll::Ready(result) = poll {
            return result;
        }
        work = rest;
        time_left = time_left.saturating_sub(started.elapsed());
        wakeup.0.notified().await;
    }
}

fn too_long(limit: Duration) -> Error {
    ErrorCode::TurnTimeout.with(message!("turn_timeout", seconds = limit.as_secs()))
}
