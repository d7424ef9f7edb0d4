//! After the skeleton: the user goes on talking, the facts change, and the contract is written again.

mod cards;
mod orders;

use sufler_domain::{Phase, escape_markdown};
use sufler_lang::words;

use crate::{
    Style,
    conversation::{Answer, Conversation, Outcome},
    model::Clauses,
    paper::Paper,
    phrase::Message,
    profile::Profile,
    vocabulary::Cue,
};

/// A message longer than this is not offered back as a choice.
const MOST_OFFERED_CHARS: usize = 300;

impl<'a> Conversation<'a> {
    pub(crate) async fn revise(&mut self, profile: &'a Profile, whole: &Message) -> Answer {
        let (before, old_facts) = (self.contract(profile), self.state.facts.clone());
        let is_order = [Cue::Change, Cue::Add, Cue::Remove].into_iter().any(|cue| {
            whole
                .phrases
                .iter()
                .any(|phrase| phrase.words.iter().any(|word| cue.hold(word) && !word.is("быть")))
        });
        let is_question = !is_order
            && whole
                .phrases
                .iter()
                .any(|phrase| phrase.asks || phrase.has(Cue::AsksBack) || phrase.has(Cue::Where));
        let (style, is_thanks) = (Style::asked_for(whole), whole.has(Cue::Done) || whole.has(Cue::Enough));
        let (mut remarks, mut choices, mut unplaced) = (Vec::new(), Vec::new(), Vec::new());
        if whole.has(Cue::Undo) {
            self.state.facts = self.state.earlier.take().unwrap_or_else(|| old_facts.clone());
        } else if !is_question {
            unplaced = self.apply(profile, &before, &mut remarks, &mut choices).await;
            if self.state.facts == old_facts
                && remarks.is_empty()
                && style.is_none()
                && !is_thanks
                && !whole.has(Cue::Show)
            {
                self.extract(profile, profile.fields.iter().collect()).await;
            }
            if self.state.facts.notes != old_facts.notes {
                self.word_notes(profile).await;
            }
        }

        let mut parts = self.changes(&before.paper, &self.contract(profile).paper);
        if self.state.facts != old_facts {
            self.state.earlier = Some(old_facts);
        }
        parts.extend(style.map(|style| self.restyle(profile, style)));
        let is_changed = !parts.is_empty();
        parts.extend(remarks);
        parts.extend(self.unplaced(&unplaced).filter(|_| is_changed));
        match () {
            () if is_changed => Answer {
                choices,
                ..Outcome::Edited.with(parts.join("\n\n"))
            },
            () if !parts.is_empty() => Answer {
                choices,
                ..Outcome::Clarify.with(parts.join("\n\n"))
            },
            () if whole.has(Cue::Show) => self.presentation(profile, &[]),
            () if is_question => Outcome::Clarify.with(self.look_up(&before.paper, whole)),
            () if is_thanks => Outcome::SmallTalk.with(self.say(
                "Пожалуйста! Понадобятся правки или ещё один договор — пишите.",
                "You're welcome! Write if you need a change or another contract.",
            )),
            () => self.not_understood(),
        }
    }

    /// Changes the facts as the message says, and returns the phrases that went nowhere.
    async fn apply(
        &mut self,
        profile: &'a Profile,
        contract: &crate::assemble::Contract<'_>,
        remarks: &mut Vec<String>,
        choices: &mut Vec<String>,
    ) -> Vec<String> {
        let old_facts = self.state.facts.clone();
        let rest = self.take_cards(profile, remarks, choices);
        let mut message = Message::new(&orders::separated(&rest));
        let wants_addition = message.has(Cue::Add);
        self.obey(profile, contract, &mut message, remarks);
        // «Если партия больше…, то по 16» is a condition of its own, and no new price.
        if message.has(Cue::Proviso) {
            message.phrases.clear();
        }
        self.weigh(&mut message).await;
        let heard = self.listener(profile, &[]).listen(&message, &mut self.state.facts);
        self.host.note(Phase::Pre, "phrases", heard.report());
        if self.state.facts == old_facts && remarks.is_empty() && wants_addition {
            self.add_clause(profile, &rest);
            return Vec::new();
        }
        heard.unplaced
    }

    fn restyle(&mut self, profile: &'a Profile, style: Style) -> String {
        self.state.style = Some(style);
        let count = self.contract(profile).sources.len();
        match style {
            Style::Formal => self.say(
                format!("Договор изложен полностью, официальным языком. Пунктов: {count}."),
                format!("The contract is now in full, formal wording: {count} clauses."),
            ),
            Style::Plain => self
                .say(
                    "Договор переписан простым языком; условия те же.",
                    "The contract is now in plain language; its terms are the same.",
                )
                .into(),
            Style::Short => self.say(
                format!("В договоре оставлено главное и ваши условия. Пунктов: {count}."),
                format!("The contract now keeps the essentials and your terms: {count} clauses."),
            ),
        }
    }

    /// A question gets the clause that shares its rarest words, and no advice.
    fn look_up(&self, paper: &Paper, question: &Message) -> String {
        let clauses: Vec<_> = paper
            .clauses()
            .map(|(number, clause)| (number, clause.text(), words(&clause.text())))
            .collect();
        let mut scores = vec![0.0; clauses.len()];
        for word in question
            .words()
            .iter()
            .filter(|word| word.is_subject() && !Cue::Contract.hold(word))
        {
            let holding: Vec<_> = (0..clauses.len())
                .filter(|at| {
                    clauses[*at]
                        .2
                        .iter()
                        .any(|own| own.is_kin_of(word) || Cue::Prepay.hold(own) && Cue::Prepay.hold(word))
                })
                .collect();
            holding.iter().for_each(|at| scores[*at] += 1.0 / holding.len() as f32);
        }
        let best = (0..clauses.len())
            .rev()
            .filter(|at| scores[*at] >= 0.25)
            .max_by(|a, b| scores[*a].total_cmp(&scores[*b]));
        let no_advice = self.say(
            "Юридических советов я не даю: с этим лучше обратиться к юристу.",
            "I give no legal advice: ask a lawyer about that.",
        );
        match best.map(|at| &clauses[at]) {
            Some((number, text, _)) => format!(
                "{} {number}:\n\n> {}",
                self.say("Ближе всего к вопросу пункт", "The nearest to your question is clause"),
                escape_markdown(text)
            ),
            None => format!(
                "{} {no_advice}",
                self.say(
                    "В тексте договора ответа на это не нашлось.",
                    "I found no answer to that in the contract."
                )
            ),
        }
    }

    fn not_understood(&self) -> Answer {
        let text = self.say(
            "В договоре ничего не изменилось. Записать это отдельным пунктом? Можно также назвать новое условие («поменяй цену на 20 000 рублей»), убрать раздел или пункт, вставить реквизиты.",
            "Nothing in the contract has changed. Shall I add this as a clause? You can also give a new term (\"change the price to 20000 roubles\"), remove a section or a clause, or paste the details.",
        );
        let choice = format!("{}: {}", self.say("Добавь пункт", "Add a clause"), self.text.trim());
        Answer {
            choices: Vec::from_iter((choice.chars().count() <= MOST_OFFERED_CHARS).then_some(choice)),
            ..Outcome::Clarify.with(text)
        }
    }

    /// Lets a model write clauses for what the library has none for.
    pub(crate) async fn word_notes(&mut self, profile: &'a Profile) {
        if let Some(task) = Clauses::new(profile, &self.state.facts) {
            self.state.facts = self.host.ask(task).await;
        }
    }
}
