//! The outbox, as the process that delivers it sees it. No request reaches it, so it takes no caller.

use jiff::Timestamp;
use sufler_domain::Result;
use sufler_store::{Durability, Lease, OutboxMessage, Store};

pub struct Outbox {
    pub(super) store: Store,
}

impl Outbox {
    /// Of all the processes on a database, the one that holds this lease delivers.
    pub fn lease(&self) -> Result<Lease> {
        self.store.lease("channels")
    }

    /// Gives the first message of each lane, if its time has come.
    pub async fn due(&self) -> Result<Vec<OutboxMessage>> {
        self.store.read(|db| db.due_outbox_messages()).await
    }

    pub async fn remove(&self, id: i64) -> Result<()> {
        self.store.write(Durability::PowerLoss, move |db| db.dequeue(id)).await
    }

    pub async fn postpone(&self, id: i64, until: Timestamp, failure: String) -> Result<()> {
        self.store
            .write(Durability::Crash, move |db| db.postpone_delivery(id, until, &failure))
            .await
    }

    /// Takes a message out of its lane, and keeps it for the owner to retry.
    pub async fn give_up(&self, id: i64, failure: String) -> Result<()> {
        self.store
            .write(Durability::PowerLoss, move |db| db.give_up_delivery(id, &failure))
            .await
    }
}
