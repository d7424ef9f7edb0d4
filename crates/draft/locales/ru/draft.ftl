## In a chat.

too_much_text = Это в договор уже не поместится: ваших собственных условий в нём может быть не больше { $limit } знаков. Сократите текст или уберите один из добавленных пунктов. Договор остался прежним.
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
contract_term_unknown = пункт «{ $clause }» использует условие «{ $term }», которого не даёт ни одно из полей.

## Mistakes in a clause's text. The TOML parser quotes them, with their line.

clause_bracket_unopened = у скобки «]» нет парной «[»
clause_bracket_unclosed = скобка «[» не закрыта
clause_brace_unclosed = скобка «{"{"}» не закрыта
clause_case_unknown = падежа «:{ $case }» у условий нет, есть только «:gen»
