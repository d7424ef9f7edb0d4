## In a chat.

too_much_text = That won't fit: a contract holds up to { $limit } characters of your own words, and up to { $records } items and payments. Shorten it, or remove something. The contract is as it was.
contract_type_gone = This chat's contract type is gone. Restore contracts/{ $id }.toml, or start a new chat.

## Mistakes in an assistant's settings and in its types of contract.

hard_limit_zero = `hard_limit` is 0, so nothing could be asked. Make it 1 or more.
contract_type_invalid = Correct contracts/{ $id }.toml: { $cause }

## These are causes for `contract_type_invalid`.

contract_section_untitled = section `{ $section }` has no `title`, and is not in common.toml.
contract_needs_parties = it needs exactly one field of the kind `parties`.
contract_needs_mandatory_section = it needs a section with `mandatory = true`.
contract_field_unknown = a section's `fields` has `{ $field }`, which is not a field.
contract_reference_unknown = clause `{ $clause }` refers to `{ $reference }`, which is no clause or section.
contract_term_unknown = clause `{ $clause }` uses `{ $term }`, which is not declared. Check its spelling, or add it to `terms` or `phrases`.

## Mistakes in a clause's text. The TOML parser quotes them, with their line.

clause_bracket_unopened = a `]` has no `[`
clause_bracket_unclosed = a `[` is not closed
clause_brace_unclosed = a `{"{"}` is not closed
clause_case_unknown = terms have no case `:{ $case }`, only `:gen`, `:dat`, `:acc` and `:ins`

## The interview.

introduction = I draft contracts under Russian law, in Russian: I ask a few questions and prepare a Word file. Describe the deal in your own words, or pick a type.
who_i_am = I'm a program that drafts contracts: I ask for the main terms and assemble the text from set clauses.
foreign_law = I only draft contracts under Russian law. Another jurisdiction needs a local lawyer. If Russian law will do, describe the deal again.
no_review = I can't do that: I don't review or translate contracts, or write claims. I can draft a contract, and an act, an invoice, a specification or an addendum to it.
message_too_long = The message is too long: I read up to { $limit } characters at a time. Send the terms in parts.
ask_type = Which contract do you need?
ask_type_among = Which contract is it: { $types } or { $last }?
ask_type_to_amend = Which type of contract is the addendum to?
ask_type_hint = Pick one, or describe the deal: who does what, and for whom.
paper_needs_contract = I make an act, an invoice or a specification from a contract's terms. First describe the deal or pick a type, and then ask for the paper.
start_contract = Let's draft the { $name }.
start_other = Let's draft a contract from your description.
start_addendum = Let's draft the addendum.
left_blank = Left blank for now: { $fields }.
ask_one = Could you tell me { $ask }?
ask_two = Could you tell me { $first }, and { $last }?
ask_several = Could you tell me { $rest }; and { $last }?
for_example = For example: *{ $examples }*.
may_leave_blank = If you don't know something yet, say so and I'll leave a blank.
back_to_contract = Back to the contract. { $question }

## Buttons.

button_stop = Enough, just write it
button_plain = In plain language
button_short = Shorter
button_yes = Yes
button_no = No
button_dismiss = Leave these out

## The finished contract.

ready = **{ $title }: the draft is ready, in Russian.**
ready_with_blanks = **{ $title }: the draft is ready, in Russian.** What is unknown is left blank.
ready_at_limit = **{ $title }: the draft is ready, in Russian.** No more questions: what is unknown is left blank.
term_with_value = { $term }: { $value }
party = Party
total = Total
side_we = you
side_they = the other party
may_be_unconcluded = **Without these terms the contract may count as unconcluded:** { $terms }.
warnings_heading = **Please note:**
blanks = **Blanks:** { $blanks }.
blank_in_clauses = { $label } (clause { $numbers })
blank_details = the parties' details
assumed_heading = **Assumed:**
assumed_per = the price is «{ $per }»
in_own_words = **In your own words**, to be reviewed (blue in the file): clause { $numbers }.
by_model = **Written by a language model**, to be reviewed (green in the file): clause { $numbers }.
may_also_set = You may also set: { $examples }.
how_to_go_on = Ask for changes in plain words, or paste the parties' details. I can also make an act, an invoice, a specification or an addendum. It rests on { $law }. Have a lawyer read it before signing.

## What isn't placed.

unplaced_heading = **Not in the contract yet:**
unplaced_more = - and { $count } more
unplaced_hint = Put it another way, or dictate it word for word: “add a clause: …”.
ask_guess = Is this right: **{ $guess }**?
ask_which = Which of these do you mean?
ask_whose = Whose are these?
ask_side = Which party are you?
ask_roles = Who is the { $role }?
we_are = We are the { $role }
say_it_again = All right. Please put it another way.
items_disagree = You said { $stated }, but the items come to { $computed } Shall I take that sum? If not, correct a price or a quantity.
payments_disagree = The payments don't match the price: they come to { $computed }, and the price is { $total } Correct one of them.
shares_disagree = The payments' shares don't add up to 100%. Correct one of them.
detail_invalid = { $detail } fails its check, so it is left out. Check the digits.

## Edits.

clause_now = **Clause { $number }:** { $text }
clause_removed = **Removed the former clause { $number }:** { $text }
with_former = { $text } *(It was: { $former })*
more_changes = Other clauses changed: { $count }.
row_now = **Specification:** { $row }
heading_now = **Number, place and date:** { $text }
preamble_now = **Preamble:** { $text }
section_removed = Removed the section «{ $title }»; numbers and references are updated.
section_added = Added the section «{ $title }»; numbers and references are updated.
section_is_there = The section «{ $title }» is there already. To add to it, give the term itself.
section_is_mandatory = The section «{ $title }» is mandatory. You can remove one of its clauses: give its number.
clause_is_core = That clause is a core one: it can't be removed, but its terms can be changed.
clause_not_found = There is no clause { $number }.
removal_not_found = I can't find that in the contract. Give a number, such as “remove clause 5.2”.
value_unreadable = That value doesn't fit here, so the term is as it was. Write it the way the old one is written.
text_unchanged = Nothing in the contract's text has changed.
nothing_changed = Nothing in the contract has changed. You can give a new term (“change the price to 20000 roubles”), remove a section or a clause, paste the details, or dictate a clause: “add a clause: …”.
you_are_welcome = All right! Write if you need a change or another contract.
nearest_clause = The nearest to your question is clause { $number }:
no_clause_answers = I found no answer to that in the contract. I give no legal advice: ask a lawyer about that.
style_formal = The contract is now in full, formal wording: { $count } clauses.
style_plain = The contract is now in plain language; its terms are the same.
style_short = The contract now keeps the essentials and your terms: { $count } clauses.
style_of_template = This contract is filled in from the owner's template, so its style stays.

## Other papers.

paper_ready = **{ $title }: the paper is ready, in Russian.**
ask_what_changes = What changes in the contract? For example: *the price is now 90000 roubles*. The edits go into the addendum, and the contract itself stays as it is.
addendum_goes_on = Further edits go into this addendum too. To start something else, write “new contract”.

## Mistakes in an owner's Word template and own details.

template_invalid = Mend the template contracts/{ $id }.docx: { $cause }
template_type_unknown = no type of contract has that name. Name the file after its type, as in supply.docx.
template_too_large = it is over { $limit } KB. Shrink or remove its pictures.
template_unreadable = it is no Word document. Save it as .docx.
template_term_unknown = it has the placeholder `{ $term }`, and there is no such term or clause.
own_details_unreadable = `own_details` in assistant.toml must name exactly one party. Start with its name, as in: ООО «Ромашка», ИНН …
own_details_unclear = In `own_details` in assistant.toml, «{ $words }» can't be read. Check it, or remove it.

## Further mistakes in a type's file.

contract_shared_unknown = the clause `{ $clause }` takes the shared clause `{ $shared }`, and there is none.
contract_clause_empty = the clause `{ $clause }` has neither `text` nor `shared`.
clause_condition_invalid = the condition `{ $condition }` needs a number after its sign
