## In a chat.

too_much_text = Это в договор уже не поместится: в нём может быть не больше { $limit } знаков ваших собственных слов и не больше { $records } позиций и платежей. Сократите текст или уберите что-нибудь. Договор остался прежним.
contract_type_gone = Тип договора, с которым начат этот чат, удалён. Верните файл contracts/{ $id }.toml или начните новый чат.

## Mistakes in an assistant's settings and in its types of contract.

hard_limit_zero = В assistant.toml указано hard_limit = 0, и ассистент не сможет задать ни одного вопроса. Поставьте 1 или больше.
contract_type_invalid = Исправьте файл contracts/{ $id }.toml: { $cause }

## These are causes for `contract_type_invalid`.

contract_section_untitled = у раздела «{ $section }» нет названия (title), а в common.toml такого раздела нет.
contract_needs_parties = в нём должно быть ровно одно поле вида parties.
contract_needs_mandatory_section = в нём нужен хотя бы один раздел с mandatory = true.
contract_field_unknown = в списке fields одного из разделов указано «{ $field }», а такого поля нет.
contract_reference_unknown = пункт «{ $clause }» ссылается на «{ $reference }», а такого пункта или раздела нет.
contract_term_unknown = пункт «{ $clause }» использует «{ $term }», но это имя нигде не объявлено. Проверьте написание или добавьте его в `terms` либо `phrases`.

## Mistakes in a clause's text. The TOML parser quotes them, with their line.

clause_bracket_unopened = у скобки «]» нет парной «[»
clause_bracket_unclosed = скобка «[» не закрыта
clause_brace_unclosed = скобка «{"{"}» не закрыта
clause_case_unknown = падежа «:{ $case }» у условий нет, есть только «:gen», «:dat», «:acc» и «:ins»

## The interview.

introduction = Я помогаю составить договор по российскому праву: задаю несколько вопросов и готовлю файл Word. Опишите сделку своими словами или выберите вид договора.
who_i_am = Я программа, которая составляет договоры: спрашиваю главное и собираю текст из готовых пунктов.
foreign_law = Я составляю договоры только по праву Российской Федерации. Для другой юрисдикции нужен местный юрист. Если подойдёт российское право, опишите сделку ещё раз.
no_review = Этого я не умею: не проверяю и не перевожу договоры, не пишу претензий и исков. Могу составить договор, а к нему — акт, счёт, спецификацию или допсоглашение.
message_too_long = Сообщение слишком длинное: я читаю не больше { $limit } знаков за раз. Пришлите условия по частям.
ask_type = Какой договор вам нужен?
ask_type_among = Какой договор здесь нужен: { $types } или { $last }?
ask_type_to_amend = К какому договору нужно допсоглашение?
ask_type_hint = Выберите вид или опишите сделку: кто, что и для кого делает.
paper_needs_contract = Акт, счёт и спецификацию я делаю из условий договора. Сначала опишите сделку или выберите вид договора, а потом попросите нужный документ.
start_contract = Составим { $name }.
start_other = Составим договор по вашему описанию.
start_addendum = Составим дополнительное соглашение.
left_blank = Пока оставлю пропуск: { $fields }.
ask_one = Подскажите, { $ask }?
ask_two = Подскажите, { $first }, а также { $last }?
ask_several = Подскажите, { $rest }; а также { $last }?
for_example = Например: *{ $examples }*.
may_leave_blank = Если чего-то пока не знаете, так и напишите: оставлю пропуск.
back_to_contract = Вернёмся к договору. { $question }

## Buttons.

button_stop = Хватит, делай
button_plain = Простым языком
button_short = Покороче
button_yes = Да
button_no = Нет
button_dismiss = Это можно не вносить

## The finished contract.

ready = **{ $title }: проект готов.**
ready_with_blanks = **{ $title }: проект готов.** На месте неизвестного стоят пропуски.
ready_at_limit = **{ $title }: проект готов.** Больше не спрашиваю: на месте неизвестного стоят пропуски.
term_with_value = { $term } — { $value }
party = Сторона
total = Итого
side_we = вы
side_they = другая сторона
may_be_unconcluded = **Без этих условий договор может считаться незаключённым:** { $terms }.
warnings_heading = **Обратите внимание:**
blanks = **Пропуски:** { $blanks }.
blank_in_clauses = { $label } (п. { $numbers })
blank_details = данные и реквизиты сторон
assumed_heading = **Принято по умолчанию:**
assumed_per = цена — { $per }
in_own_words = **Записано вашими словами**, проверьте формулировку (в файле голубым): п. { $numbers }.
by_model = **Написано языковой моделью**, проверьте (в файле зелёным): п. { $numbers }.
may_also_set = По желанию можно уточнить: { $examples }.
how_to_go_on = Правки пишите обычными словами; реквизиты можно просто вставить. К договору могу сделать акт, счёт, спецификацию или допсоглашение. Правовая основа — { $law }. Перед подписанием покажите проект юристу.

## What isn't placed.

unplaced_heading = **Пока не вошло в договор:**
unplaced_more = - и ещё { $count }
unplaced_hint = Скажите это иначе или продиктуйте дословно: «добавь пункт: …».
ask_guess = Верно ли так: **{ $guess }**?
ask_which = Что из этого имеется в виду?
ask_whose = Чьи это данные?
ask_side = Какая из сторон — вы?
ask_roles = Кто здесь { $role }?
we_are = Мы — { $role }
say_it_again = Хорошо. Скажите это, пожалуйста, иначе.
items_disagree = Названо { $stated }, а по позициям выходит { $computed } — взять эту сумму? Если нет, поправьте цену или количество.
payments_disagree = Платежи не сходятся с ценой: вместе { $computed }, а цена — { $total } Поправьте платёж или цену.
shares_disagree = Доли платежей не складываются в 100 %. Поправьте одну из них.
detail_invalid = { $detail } не проходит проверку: в номере ошибка, поэтому он не вписан. Проверьте цифры.

## Edits.

clause_now = **Пункт { $number }:** { $text }
clause_removed = **Убран прежний пункт { $number }:** { $text }
with_former = { $text } *(Было: { $former })*
more_changes = Других изменённых пунктов: { $count }.
row_now = **Спецификация:** { $row }
heading_now = **Номер, место и дата:** { $text }
preamble_now = **Преамбула:** { $text }
section_removed = Убран раздел «{ $title }»; нумерация и ссылки обновлены.
section_added = Добавлен раздел «{ $title }»; нумерация и ссылки обновлены.
section_is_there = Раздел «{ $title }» уже есть. Чтобы дополнить его, назовите само условие.
section_is_mandatory = Раздел «{ $title }» обязательный, убрать его нельзя. Можно убрать отдельный пункт: назовите его номер.
clause_is_core = Это один из основных пунктов: убрать его нельзя, но условие в нём можно изменить.
clause_not_found = Пункта { $number } в договоре нет.
removal_not_found = Такого в договоре не нашлось. Назовите номер пункта или раздела, например: «убери пункт 5.2».
value_unreadable = Такое значение сюда не подходит, и условие осталось прежним. Напишите его так же, как записано прежнее.
text_unchanged = В тексте договора ничего не изменилось.
nothing_changed = В договоре ничего не изменилось. Можно назвать новое условие («поменяй цену на 20 000 рублей»), убрать раздел или пункт, вставить реквизиты или продиктовать пункт: «добавь пункт: …».
you_are_welcome = Хорошо! Понадобятся правки или ещё один договор — пишите.
nearest_clause = Ближе всего к вопросу пункт { $number }:
no_clause_answers = В тексте договора ответа на это не нашлось. Юридических советов я не даю: с этим лучше обратиться к юристу.
style_formal = Договор изложен полностью, официальным языком. Пунктов: { $count }.
style_plain = Договор переписан простым языком; условия те же.
style_short = В договоре оставлено главное и ваши условия. Пунктов: { $count }.
style_of_template = Этот договор заполняется по шаблону владельца, поэтому его слог не меняется.

## Other papers.

paper_ready = **{ $title }: документ готов.**
ask_what_changes = Что меняем в договоре? Например: *цена теперь 90 000 рублей, срок до 31 декабря*. Правки войдут в допсоглашение, а сам договор останется прежним.
addendum_goes_on = Следующие правки тоже войдут в это допсоглашение. Чтобы начать другое дело, напишите «новый договор».

## Mistakes in an owner's Word template and own details.

template_invalid = Исправьте шаблон contracts/{ $id }.docx: { $cause }
template_type_unknown = типа договора с таким именем нет. Назовите файл по типу, например supply.docx.
template_too_large = он больше { $limit } КБ. Сожмите или уберите картинки.
template_unreadable = это не документ Word. Сохраните его в формате .docx.
template_term_unknown = в нём есть метка «{ $term }», а такого условия или пункта нет.
own_details_unreadable = В own_details из assistant.toml не нашлось ровно одного названия или имени. Начните с него, например: ООО «Ромашка», ИНН …
own_details_unclear = В own_details из assistant.toml не удалось разобрать «{ $words }». Проверьте это место или уберите его.

## Further mistakes in a type's file.

contract_shared_unknown = пункт «{ $clause }» берёт общий пункт «{ $shared }», а такого нет.
contract_clause_empty = у пункта «{ $clause }» нет ни text, ни shared.
clause_condition_invalid = в условии «{ $condition }» после знака сравнения должно стоять число
