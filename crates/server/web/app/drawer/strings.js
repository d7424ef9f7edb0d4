import { formatNumber, plural, strings } from '../i18n.js';

/**
 * @typedef {(text: string) => string} Text
 * @typedef {(count: number) => string} Count
 * @typedef {(first: number, second: number) => string} Counts
 */

const ru = {
  empty: { title: 'Ответов пока нет', text: 'Отправьте сообщение — и здесь появится разбор: как оно понято, что найдено и кто написал ответ.' },
  download: 'Отчёт в JSON', copyId: 'ID запуска',
  /** @type {Text} */ quote: (text) => `«${text}»`,
  /** @type {Text} */ seconds: (value) => `${value}\u00a0с`,
  /** @type {Text} */ milliseconds: (value) => `${value}\u00a0мс`,
  /** @type {Counts} */ outOf: (part, whole) => `${part} из ${whole}`,
  /** @type {Count} */ stepCount: (count) => plural(count, 'шаг', 'шага', 'шагов'),
  sections: {
    steps: 'Ход работы', route: 'Выбор навыка', search: 'Поиск', topics: 'Темы', query: 'Запрос к данным', fields: 'Условия договора',
    proposals: 'Предложения модели', prompt: 'Промпт', comparison: 'Отличия от прошлого промпта', profile: 'Профиль', state: 'Состояние диалога',
  },
  outcomes: {
    answered: 'Ответ найден в документах', not_found: 'Ответ не найден', exhausted: 'По этой теме всё уже рассказано',
    small_talk: 'Реплика, на которую не нужен поиск', lead: 'Идёт оформление заявки', handoff: 'Разговор передан человеку',
    clarify: 'Понадобилось уточнение', data: 'Ответ рассчитан по котировкам', concept: 'Объяснён термин', explain: 'Объяснён прошлый результат',
    unsupported: 'Такого ассистент не умеет', question: 'Задан вопрос об условиях договора', skeleton: 'Договор составлен',
    edited: 'Договор исправлен', paper: 'Составлен документ к договору', chat: 'Свободный разговор, без документов', operator: 'Ответил оператор', '': 'Ассистент промолчал',
  },
  endings: { running: 'Ответ ещё пишется', incomplete: 'Ответ оборвался', aborted: 'Ответ остановлен', failed: 'Ответить не удалось', interrupted: 'Работа была прервана' },
  why: {
    title: 'Почему такой ответ',
    skill: 'Навык', input: 'Ввод', message: 'Сообщение', source: 'Источник', search: 'Поиск', query: 'Запрос', terms: 'Условия', text: 'Текст', next: 'Дальше',
    transforms: { normalized: 'Исправлены раскладка или лишние символы', rewritten: 'Сообщение переформулировала модель' },
    contact: 'Ответ на просьбу оставить контакты', noPassage: 'Ни один фрагмент не подошёл однозначно',
    newQuery: 'Новый запрос', refinedQuery: 'Уточнение прошлого запроса', nothingMissing: 'Всё необходимое известно',
    byCode: 'Составлен кодом', checked: 'код проверил и принял', repaired: 'код принял со второй попытки', booking: 'Предложена запись',
    rejected: 'Вариант модели не прошёл проверку, ответил код', modelDown: 'Модель недоступна, ответил код', brokeOff: 'Модель не договорила',
    /** @type {Text} */ byModel: (model) => `Написан моделью ${model}`,
    /** @type {Text} */ inReplyTo: (topic) => `в ответ на предложение ${topic}`,
    /** @type {Text} */ confidence: (share) => `уверенность ${share}`,
    /** @type {Text} */ unknownWords: (words) => `В документах не встречается: ${words}`,
    /** @type {Text} */ missing: (fields) => `Не хватает: ${fields}`,
    /** @type {Text} */ offered: (topic) => `Предложена тема ${topic}`,
    /** @type {Counts} */ rows: (rows, days) => `${plural(rows, 'строка', 'строки', 'строк')} · данные за ${plural(days, 'день', 'дня', 'дней')}`,
  },
  figures: { time: 'Время', calls: 'Вызовы модели', tokens: 'Токены' },
  intents: {
    question: 'Вопрос по существу', yes: 'Согласие', no: 'Отказ', social: 'Приветствие или вежливая фраза', booking: 'Просьба записать',
    person: 'Просьба позвать человека', complaint: 'Жалоба', emergency: 'Срочный случай',
  },
  skills: { consult: 'Консультация', analyze: 'Анализ данных', draft: 'Договоры', chat: 'Свободный разговор' },
  sources: { 'built-in': 'встроенный', global: 'общий', entity: 'от ассистента', chat: 'от чата' },
  statuses: { accepted: 'принято', rejected: 'отклонено', incomplete: 'оборвано', interrupted: 'прервано', failed: 'ошибка', not_sent: 'без модели' },
  steps: {
    profile: 'Профиль', message_transform: 'Очистка ввода', route: 'Выбор навыка', reading: 'Разбор сообщения', expansion: 'Расширение запроса',
    search: 'Поиск', prompt: 'Сборка промпта', guard: 'Сверка с источником', decision: 'Решение', reply: 'Итог', parse: 'Разбор запроса',
    rows: 'Поиск в таблицах', query: 'Расчёт', document_type: 'Вид договора', phrases: 'Разбор фраз', fields: 'Проверка условий',
  },
  tasks: {
    answer: 'Ответ', chat: 'Ответ', expand: 'Расширение', rewrite: 'Переформулировка', parse: 'Разбор', summary: 'Вывод', route: 'Выбор навыка',
    rows: 'Выбор строк', recognise: 'Вид договора', extract: 'Извлечение', question: 'Вопрос', clauses: 'Пункты договора', audit: 'Сверка с перепиской',
  },
  route: { chosen: 'выбран', by: { code: 'выбор сделал код', model: 'оценки были близки, выбрала модель' } },
  search: {
    refinements: 'Уточнения', subqueries: 'Подзапросы', notes: 'Заметки', mode: 'Способ', confidence: 'Уверенность',
    unknownWords: 'Незнакомые слова', cited: 'в ответе', modes: { lexical: 'по словам', hybrid: 'по словам и по смыслу' },
    /** @type {Count} */ gist: (count) => plural(count, 'фрагмент', 'фрагмента', 'фрагментов'),
  },
  topics: {
    current: 'Текущие', covered: 'Раскрытые', offered: 'Предложена',
    /** @type {Count} */ gist: (count) => `раскрыто: ${count}`,
  },
  query: {
    columns: ['ParsedQuery', 'Было', 'Стало'], fresh: 'новый', same: 'Запрос остался прежним.',
    /** @type {Count} */ gist: (count) => plural(count, 'изменение', 'изменения', 'изменений'),
  },
  fields: {
    type: 'Вид', missing: 'Не хватает', covered: 'Известно', declined: 'Пропущено', questions: 'Вопросов', heard: 'Услышано',
    reasons: {
      covered: 'поэтому вопросы закончились', only_declined_left: 'остальное пользователь решил не указывать',
      hard_limit: 'лимит вопросов исчерпан', user_stopped: 'пользователь попросил закончить',
    },
    /** @type {Count} */ gist: (count) => (count ? `не хватает: ${count}` : 'всё известно'),
  },
  proposals: {
    /** @type {Counts} */ gist: (accepted, all) => `принято ${accepted} из ${all}`,
    /** @type {Counts} */ usage: (input, output) => `токены: ${formatNumber(input)} на входе, ${formatNumber(output)} на выходе`,
  },
  prompt: {
    pick: 'Какой промпт показать', template: 'Шаблон', kept: 'Вошло', trimmed: 'Отброшено', nothingTrimmed: 'ничего, всё поместилось',
    shares: { used: 'Промпт', free: 'Свободно', margin: 'Запас', reply: 'Под ответ' },
    origins: { template: 'Шаблон', policy: 'Правило', history: 'История', request: 'Запрос', repair: 'Исправление' },
    redacted: 'Телефоны, почта и ключи в этой копии скрыты.', truncated: 'Длинные сообщения сокращены.',
    copyHash: 'Скопировать хеш', verify: 'Пересобрать и сверить', verified: 'Промпт заново собран из базы, хеш совпал.',
    mismatch: 'Хеш не совпал', replaced: 'запись в базе изменилась',
    gist: (/** @type {string} */ used, /** @type {string} */ room) => `токены: ${used} из ${room}`,
    /** @type {Count} */ window: (count) => `Окно модели — ${plural(count, 'токен', 'токена', 'токенов')}`,
    /** @type {Count} */ omitted: (count) => `Ранних сообщений не показано: ${count}.`,
    /** @type {Counts} */ keptCounts: (passages, messages) => `${plural(passages, 'фрагмент', 'фрагмента', 'фрагментов')}, ${plural(messages, 'сообщение', 'сообщения', 'сообщений')} истории`,
    /** @type {Count} */ passagesDropped: (count) => `${plural(count, 'фрагмент', 'фрагмента', 'фрагментов')}: не хватило токенов`,
    /** @type {Count} */ droppedByTokens: (count) => `${plural(count, 'сообщение', 'сообщения', 'сообщений')}: не хватило токенов`,
    /** @type {Counts} */ droppedByLimit: (count, limit) => `${plural(count, 'сообщение', 'сообщения', 'сообщений')}: лимит истории — ${limit}`,
  },
  comparison: {
    impossible: 'У одного из двух ответов нет промпта, сравнивать не с чем.', identical: 'Промпты одинаковы: хеши совпадают.',
    hidden: 'Промпты различаются только тем, чего в этой копии не видно.',
    /** @type {Counts} */ counts: (added, removed) => `Строк добавлено: ${added}, убрано: ${removed}`,
    /** @type {Count} */ folded: (count) => `${plural(count, 'строка', 'строки', 'строк')} без изменений`,
  },
  profile: {
    source: 'Источник', id: 'Профиль', revision: 'Ревизия', parameters: 'Параметры',
    own: 'Свой профиль для этого чата', hint: 'Пустые поля наследуются от ассистента.', apply: 'Применить', reset: 'Сбросить',
    saved: 'Сохранено. Подействует со следующего ответа.', cleared: 'Чат вернулся к профилю ассистента.',
    labels: {
      model: 'Модель', temperature: 'Температура', context: 'Окно, токенов', history: 'История, сообщений',
      transform: 'Обработка ввода', policies: 'Правила, по одному в строке', template: 'Системный промпт (Liquid)',
    },
    transforms: { '': 'Как у ассистента', none: 'Не менять', normalized: 'Очищать кодом', rewritten: 'Переформулировать моделью' },
  },
};

/** @type {typeof ru} */
const en = {
  empty: { title: 'No replies yet', text: 'Send a message, and see here how it was read, what was found and who wrote the answer.' },
  download: 'Report as JSON', copyId: 'Run ID',
  quote: (text) => `“${text}”`,
  seconds: (value) => `${value}\u00a0s`,
  milliseconds: (value) => `${value}\u00a0ms`,
  outOf: (part, whole) => `${part} of ${whole}`,
  stepCount: (count) => plural(count, 'step', 'steps'),
  sections: {
    steps: 'Steps', route: 'Routing', search: 'Search', topics: 'Topics', query: 'Data query', fields: 'Contract fields',
    proposals: 'Model’s proposals', prompt: 'Prompt', comparison: 'Diff with the previous prompt', profile: 'Profile', state: 'Dialogue state',
  },
  outcomes: {
    answered: 'Found in the documents', not_found: 'No answer was found', exhausted: 'This topic has been covered in full',
    small_talk: 'Small talk, with nothing to look up', lead: 'Taking a booking request', handoff: 'Handed over to a person',
    clarify: 'Something needed clarifying', data: 'Calculated from price bars', concept: 'A term was explained', explain: 'The last result was explained',
    unsupported: 'The assistant can’t do that', question: 'Asked about the contract’s terms', skeleton: 'The contract was drafted',
    edited: 'The contract was revised', paper: 'A paper was made from the deal', chat: 'Free conversation, with no documents', operator: 'An operator replied', '': 'The assistant stayed silent',
  },
  endings: { running: 'Still being written', incomplete: 'The reply broke off', aborted: 'The reply was stopped', failed: 'The reply failed', interrupted: 'The run was interrupted' },
  why: {
    title: 'Why this answer',
    skill: 'Skill', input: 'Input', message: 'Message', source: 'Source', search: 'Search', query: 'Query', terms: 'Terms', text: 'Wording', next: 'Next',
    transforms: { normalized: 'Keyboard layout or stray characters fixed', rewritten: 'The model rephrased the message' },
    contact: 'A reply to the request for contact details', noPassage: 'No passage was a clear fit',
    newQuery: 'A new query', refinedQuery: 'The previous query, refined', nothingMissing: 'Everything essential is known',
    byCode: 'Composed by code', checked: 'checked and accepted by code', repaired: 'accepted by code on the second try', booking: 'Offered a booking',
    rejected: 'The model’s text failed a check, so code answered', modelDown: 'The model was unavailable, so code answered', brokeOff: 'The model didn’t finish',
    byModel: (model) => `Written by ${model}`,
    inReplyTo: (topic) => `to the offer of ${topic}`,
    confidence: (share) => `${share} confidence`,
    unknownWords: (words) => `The documents never mention ${words}`,
    missing: (fields) => `Missing: ${fields}`,
    offered: (topic) => `Offered ${topic}`,
    rows: (rows, days) => `${plural(rows, 'row', 'rows')} from ${plural(days, 'day', 'days')} of data`,
  },
  figures: { time: 'Time', calls: 'Model calls', tokens: 'Tokens' },
  intents: {
    question: 'A question', yes: 'A yes', no: 'A no', social: 'A greeting or a courtesy', booking: 'A request to book',
    person: 'A request for a person', complaint: 'A complaint', emergency: 'An emergency',
  },
  skills: { consult: 'Consulting', analyze: 'Data analysis', draft: 'Contracts', chat: 'Free conversation' },
  sources: { 'built-in': 'built-in', global: 'global', entity: 'assistant’s', chat: 'this chat’s' },
  statuses: { accepted: 'accepted', rejected: 'rejected', incomplete: 'cut off', interrupted: 'interrupted', failed: 'failed', not_sent: 'not sent' },
  steps: {
    profile: 'Profile', message_transform: 'Input clean-up', route: 'Routing', reading: 'Reading', expansion: 'Query expansion',
    search: 'Search', prompt: 'Prompt assembly', guard: 'Source check', decision: 'Decision', reply: 'Result', parse: 'Query parsing',
    rows: 'Table lookup', query: 'Calculation', document_type: 'Contract type', phrases: 'Reading', fields: 'Field check',
  },
  tasks: {
    answer: 'Answer', chat: 'Answer', expand: 'Expansion', rewrite: 'Rewrite', parse: 'Parsing', summary: 'Summary', route: 'Routing',
    rows: 'Row choice', recognise: 'Contract type', extract: 'Extraction', question: 'Question', clauses: 'Clauses', audit: 'Check against the chat',
  },
  route: { chosen: 'chosen', by: { code: 'chosen by code', model: 'a close call, settled by the model' } },
  search: {
    refinements: 'Refinements', subqueries: 'Subqueries', notes: 'Notes', mode: 'Mode', confidence: 'Confidence',
    unknownWords: 'Unknown words', cited: 'cited', modes: { lexical: 'by words', hybrid: 'by words and meaning' },
    gist: (count) => plural(count, 'passage', 'passages'),
  },
  topics: { current: 'Current', covered: 'Covered', offered: 'Offered', gist: (count) => `${count} covered` },
  query: { columns: ['ParsedQuery', 'Before', 'After'], fresh: 'new', same: 'The query is unchanged.', gist: (count) => plural(count, 'change', 'changes') },
  fields: {
    type: 'Type', missing: 'Missing', covered: 'Known', declined: 'Skipped', questions: 'Questions asked', heard: 'Heard',
    reasons: {
      covered: 'so the questions are over', only_declined_left: 'the user chose to leave the rest blank',
      hard_limit: 'the limit on questions was reached', user_stopped: 'the user asked to finish',
    },
    gist: (count) => (count ? `${count} missing` : 'all known'),
  },
  proposals: {
    gist: (accepted, all) => `${accepted} of ${all} accepted`,
    usage: (input, output) => `${formatNumber(input)} tokens in, ${formatNumber(output)} out`,
  },
  prompt: {
    pick: 'Prompt to show', template: 'Template', kept: 'Included', trimmed: 'Trimmed', nothingTrimmed: 'nothing: it all fitted',
    shares: { used: 'Prompt', free: 'Free', margin: 'Margin', reply: 'For the reply' },
    origins: { template: 'Template', policy: 'Policy', history: 'History', request: 'Request', repair: 'Repair' },
    redacted: 'Phones, e-mail addresses and keys are hidden in this copy.', truncated: 'Long messages are shortened.',
    copyHash: 'Copy the hash', verify: 'Rebuild and verify', verified: 'Rebuilt from the database: the hash matches.',
    mismatch: 'Hash mismatch', replaced: 'the stored record has changed',
    gist: (used, room) => `${used} of ${room} tokens`,
    window: (count) => `The model’s window: ${plural(count, 'token', 'tokens')}`,
    omitted: (count) => `${plural(count, 'early message is', 'early messages are')} not shown.`,
    keptCounts: (passages, messages) => `${plural(passages, 'passage', 'passages')}, ${plural(messages, 'message', 'messages')} of history`,
    passagesDropped: (count) => `${plural(count, 'passage', 'passages')}: out of tokens`,
    droppedByTokens: (count) => `${plural(count, 'message', 'messages')}: out of tokens`,
    droppedByLimit: (count, limit) => `${plural(count, 'message', 'messages')}: history is limited to ${limit}`,
  },
  comparison: {
    impossible: 'One of the two replies has no prompt to compare.', identical: 'The prompts are identical: their hashes match.',
    hidden: 'The prompts differ only in what this copy doesn’t show.',
    counts: (added, removed) => `${plural(added, 'line', 'lines')} added, ${removed} removed`,
    folded: (count) => plural(count, 'unchanged line', 'unchanged lines'),
  },
  profile: {
    source: 'Source', id: 'Profile', revision: 'Revision', parameters: 'Parameters',
    own: 'This chat’s own profile', hint: 'Empty fields are inherited from the assistant.', apply: 'Apply', reset: 'Reset',
    saved: 'Saved. It applies from the next reply.', cleared: 'The chat is back on the assistant’s profile.',
    labels: {
      model: 'Model', temperature: 'Temperature', context: 'Window, tokens', history: 'History, messages',
      transform: 'Input transform', policies: 'Policies, one per line', template: 'System prompt (Liquid)',
    },
    transforms: { '': 'As the assistant’s', none: 'Leave as typed', normalized: 'Clean up by code', rewritten: 'Rephrase by the model' },
  },
};

export const t = strings({ ru, en });
