## In a chat.

too_much_text = That doesn't fit into the contract, which holds at most { $limit } characters of your own terms. Shorten it, or remove one of the clauses that you have added. The contract is unchanged.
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
contract_term_unknown = clause `{ $clause }` uses `{ $term }`, which none of the fields' kinds gives.

## Mistakes in a clause's text. The TOML parser quotes them, with their line.

clause_bracket_unopened = a `]` has no `[`
clause_bracket_unclosed = a `[` is not closed
clause_brace_unclosed = a `{"{"}` is not closed
clause_case_unknown = `:{ $case }` is not a case that terms have; there is only `:gen`
