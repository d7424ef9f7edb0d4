//! What the people behind an assistant do: follow up leads and handoffs, and answer in its place.

use std::sync::Arc;

use jiff::Timestamp;
use serde_json::json;
use sufler_domain::{Access, ChatId, MessageId, Result, Role};
use sufler_store::{Chat, ChatFilter, Db, Durability::PowerLoss, OutboxPayload, Store, Variant, VariantKind};

use crate::{
    Caller,
    api::{
        ChatView, HandoffList, HandoffView, LeadList, LeadView, OperatorReply, Page, ReplyContent, UndeliveredList,
        UndeliveredView, VariantView,
    },
    turn::{OPERATOR, Worker, check_text, telegram_peer},
};

pub struct Staff {
    pub(super) store: Store,
    pub(super) worker: Arc<Worker>,
}

impl Staff {
    pub async fn leads(&self, caller: &Caller, page: &Page) -> Result<LeadList> {
        let filter = filter(caller, page)?;
        let leads = self.store.read(move |db| db.leads(&filter)).await?;
        Ok(LeadList {
            leads: leads.into_iter().map(LeadView::from).collect(),
        })
    }

    pub async fn handoffs(&self, caller: &Caller, page: &Page) -> Result<HandoffList> {
        let filter = filter(caller, page)?;
        let handoffs = self.store.read(move |db| db.handoffs(&filter)).await?;
        Ok(HandoffList {
            handoffs: handoffs.into_iter().map(HandoffView::from).collect(),
        })
    }

    pub async fn undelivered(&self, caller: &Caller) -> Result<UndeliveredList> {
        let permit = caller.require(Access::Operator)?;
        let mut alerts = self.store.read(|db| db.undelivered_alerts()).await?;
        alerts.retain(|alert| permit.reaches(&alert.assistant));
        Ok(UndeliveredList {
            undelivered: alerts.into_iter().map(UndeliveredView::from).collect(),
        })
    }

    pub async fn retry_undelivered(&self, caller: &Caller, id: String) -> Result<()> {
        self.change_undelivered(caller, id, |db, id| db.retry_delivery(id))
            .await
    }

    pub async fn dismiss_undelivered(&self, caller: &Caller, id: String) -> Result<()> {
        self.change_undelivered(caller, id, |db, id| db.dequeue(id)).await
    }

    async fn change_undelivered(
        &self,
        caller: &Caller,
        id: String,
        change: fn(&Db<'_>, i64) -> Result<()>,
    ) -> Result<()> {
        let permit = caller.require(Access::Operator)?;
        let write = self.store.write(PowerLoss, move |db| {
            let alert = db.undelivered_alert(&id)?;
            permit.check_assistant(&alert.assistant)?;
            change(db, alert.id)
        });
        write.await
    }

    /// The assistant then stays silent in this chat until it is handed back, or the operator falls silent.
    pub async fn answer_as_operator(&self, caller: &Caller, id: ChatId, reply: OperatorReply) -> Result<VariantView> {
        let permit = caller.require(Access::Operator)?;
        check_text(&reply.text)?;
        let worker = self.worker.clone();
        let write = self.store.write(PowerLoss, move |db| {
            let mut chat = Chat {
                operator: true,
                operator_at: Some(Timestamp::now()),
                ..permit.chat(db, &id)?
            };
            worker.check_idle(db, &chat.active_branch_id)?;
            let content = Some(json!(ReplyContent {
                skill: Some(OPERATOR.into()),
                ..ReplyContent::default()
            }));
            let variant = Variant {
                content,
                ..Variant::new(MessageId::generate(), VariantKind::Operator, reply.text)
            };
            db.append_message(&chat.active_branch_id, Role::Assistant, &variant)?;
            db.save_chat(&mut chat)?;
            if let Some(peer) = telegram_peer(&chat) {
                let payload = OutboxPayload::Text {
                    peer,
                    text: variant.prompt_text.clone(),
                    buttons: Vec::new(),
                };
                db.enqueue(&chat.assistant, Some(&id), &payload)?;
            }
            VariantView::of(&variant)
        });
        write.await
    }

    pub async fn hand_back(&self, caller: &Caller, id: ChatId) -> Result<ChatView> {
        let permit = caller.require(Access::Operator)?;
        let write = self.store.write(PowerLoss, move |db| {
            let mut chat = Chat {
                operator: false,
                ..permit.chat(db, &id)?
            };
            db.close_handoff(&id)?;
            db.save_chat(&mut chat)?;
            Ok(chat.into())
        });
        write.await
    }
}

fn filter(caller: &Caller, page: &Page) -> Result<ChatFilter> {
    let mut filter = caller.require(Access::Operator)?.filter(page);
    if page.is_export && page.limit.is_none() {
        filter.limit = usize::MAX;
    }
    Ok(filter)
}
