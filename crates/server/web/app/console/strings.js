import { formatNumber, plural, strings } from '../i18n.js';

/**
 * @typedef {(text: string) => string} Text
 * @typedef {(...texts: string[]) => string} Texts
 * @typedef {(count: number) => string} Count
 */

const ru = {
  title: 'Консоль', sections: 'Разделы консоли', assistant: 'Ассистент', allAssistants: 'Все ассистенты', noAssistants: 'На сервере нет ни одного ассистента.',
  more: 'Показать ещё', remove: 'Удалить', download: 'Скачать', cancel: 'Отмена', uploading: 'Загружается…', leftOut: 'Не загружен, ничего не изменилось.',
  /** @type {Text} */ trouble: (name) => `Ассистент «${name}»: не удалось прочитать настройки или документы.`,
  tabs: { documents: 'Документы', unanswered: 'Без ответа', conversations: 'Диалоги', leads: 'Заявки', bars: 'Котировки', model: 'Модель', widget: 'Виджет' },
  channels: { api: 'Приложение и API', widget: 'Виджет', telegram: 'Telegram', openai: 'OpenAI API' },
  documents: {
    title: 'Документы', text: 'Ассистент отвечает только по ним. Изменения действуют сразу.',
    drop: { title: 'Перетащите или выберите файлы', text: 'Word, PDF, Excel, Markdown, HTML и другие. Файл с тем же именем заменит прежний.' },
    empty: { title: 'Документов пока нет', text: 'Загрузите прайс-лист, описание услуг или ответы на частые вопросы.' },
    adminUploads: 'Загрузить их может администратор.',
    unused: 'У этого ассистента нет навыка consult, поэтому по документам он не отвечает.',
    filter: 'Найти по названию', added: 'Прочитан и добавлен.', ready: 'готов', failed: 'не прочитан', fromFolder: 'из папки', uploaded: 'загружен',
    reading: 'распознаётся', recognising: 'Добавлен. Это скан: текст появится, когда он будет распознан.', recognised: 'распознано со скана',
    confirm: 'Удалить документ?', staysOnDisk: 'Сам файл останется в папке и вернётся в базу, если его изменить.',
    /** @type {Text} */ removal: (name) => `Ассистент перестанет отвечать по файлу «${name}».`,
    /** @type {Count} */ count: (count) => plural(count, 'документ', 'документа', 'документов'),
    /** @type {Count} */ page: (page) => `с. ${page}`,
  },
  tables: {
    hidden: 'Скрытые столбцы: ассистент их не видит', hide: 'Скрыть',
    roles: {
      ignored: 'не используется', code: 'артикул', name: 'название', unit: 'единица', currency: 'валюта', price: 'цена', stock: 'наличие',
      duration: 'срок', hours: 'часы работы', address: 'адрес', measure: 'число', label: 'признак', description: 'описание',
    },
    /** @type {Text} */ hideColumn: (name) => `Скрыть от посетителей столбец «${name}»`,
    /** @type {Text} */ show: (name) => `Вернуть «${name}»`,
    /** @type {(shown: number, all: number) => string} */ rows: (shown, all) => (shown < all ? `Первые ${shown} строк из ${formatNumber(all)}` : plural(all, 'строка', 'строки', 'строк')),
  },
  findings: {
    title: 'Замечания', error: 'ошибка', tip: 'совет',
    /** @type {Count} */ errors: (count) => plural(count, 'ошибка', 'ошибки', 'ошибок'),
    /** @type {Count} */ tips: (count) => plural(count, 'совет', 'совета', 'советов'),
  },
  unanswered: {
    title: 'Вопросы без ответа', text: 'Ответ не нашёлся или не понравился. Похожие вопросы собраны вместе.',
    empty: { title: 'Вопросов без ответа нет', text: 'Они появятся здесь, если ассистент чего-то не найдёт или ответу поставят низкую оценку.' },
    attach: 'Указать раздел', dismiss: 'Скрыть',
    /** @type {Count} */ times: (count) => `спросили ${plural(count, 'раз', 'раза', 'раз')}`,
    /** @type {Count} */ downVotes: (count) => plural(count, 'низкая оценка', 'низкие оценки', 'низких оценок'),
  },
  attach: {
    title: 'Где ответ на этот вопрос?', question: 'Вопрос', document: 'Документ', section: 'Раздел', untitled: 'Без заголовка',
    noSection: 'Выберите раздел.', submit: 'Привязать', done: 'Готово: теперь на этот вопрос есть ответ',
  },
  examples: {
    title: 'Примеры вопросов', text: 'На эти и похожие вопросы ассистент отвечает указанным разделом.',
    empty: 'Примеров пока нет. Нажмите «Указать раздел» рядом с вопросом, и он появится здесь.', orphan: 'документ удалён',
    adminAdds: 'Примеров пока нет. Добавить их может администратор.',
  },
  conversations: {
    title: 'Диалоги', text: 'Переписка из всех каналов, свежая сверху.', search: 'Поиск по сообщениям', channel: 'Канал', allChannels: 'Все каналы',
    untitled: 'Без названия', withOperator: 'отвечает оператор',
    empty: { title: 'Диалогов пока нет', text: 'Здесь будет переписка из приложения, виджета и Telegram.' },
    noMatch: { title: 'Ничего не найдено', text: 'Попробуйте другие слова или снимите фильтры.' },
  },
  transcript: {
    back: 'Все диалоги', openChat: 'Открыть в чате', messages: 'Сообщения', earlier: 'Показать более ранние',
    authors: { user: 'Собеседник', assistant: 'Ассистент', operator: 'Оператор' },
    reply: 'Ответ оператора', send: 'Отправить', handBack: 'Вернуть ассистенту',
    free: 'После вашего ответа ассистент замолчит, пока вы не вернёте ему диалог.', taken: 'Диалог ведёте вы, ассистент молчит.',
  },
  leads: {
    title: 'Заявки', text: 'Кто оставил телефон и ждёт звонка.', export: 'Скачать заявки в CSV', nameless: 'Без имени', conversation: 'Диалог',
    empty: { title: 'Заявок пока нет', text: 'Заявка появится, когда собеседник попросит записать его и оставит телефон.' },
    cancelled: 'отменена', wishes: 'Пожелания', otherPhones: 'Другие телефоны', history: 'История изменений', updated: 'изменена',
    consent: { before: 'Текст согласия показан до получения телефона', after: 'Текст согласия показан после получения телефона', none: 'показ согласия не записан' },
  },
  undelivered: {
    title: 'Недоставленные уведомления', text: 'Их не удалось отправить. Устраните причину и повторите.',
    destinations: { webhook: 'Вебхук', telegram: 'Telegram' }, retry: 'Повторить', dismiss: 'Скрыть', queued: 'Уведомление снова в очереди на отправку',
  },
  handoffs: {
    title: 'Обращения к оператору', text: 'Диалоги, в которых нужен человек.', export: 'Скачать обращения в CSV',
    open: 'открыто', closed: 'закрыто', close: 'Закрыть', answer: 'Ответить', noRequest: 'Без описания',
    empty: { title: 'Обращений нет', text: 'Сюда попадают жалобы, срочные случаи и просьбы позвать человека.' },
  },
  bars: {
    title: 'Котировки', text: 'Данные, по которым считают ассистенты с навыком analyze.', columns: ['Инструмент', 'Период', 'Дней'], synthetic: 'демоданные',
    upload: { title: 'Загрузка', text: 'Укажите тикер. Остальное обычно понятно из самого файла.' },
    noSymbol: 'Сначала укажите тикер, затем выберите файл.',
    symbol: 'Тикер', timezone: 'Часовой пояс', stamp: 'Время бара', automatic: 'Определить по файлу', stamps: { open: 'По открытию', close: 'По закрытию' },
    dateOrder: 'Порядок в дате', dateOrders: { dmy: 'День, месяц, год', mdy: 'Месяц, день, год', ymd: 'Год, месяц, день' }, span: 'Минут в баре',
    adminUploads: 'Загрузить их может администратор.',
    undo: 'Откатить', undoAction: 'Откатить загрузку', undoEffect: 'Котировки станут такими, какими были до неё.', undone: 'Загрузка отменена',
    /** @type {Text} */ undoQuestion: (symbol) => `Откатить последнюю загрузку ${symbol}?`,
    /** @type {Text} */ importAgain: (symbols) => `Котировки ${symbols} сохранены по правилам, которые с тех пор изменились. Загрузите их файлы заново.`,
    /** @type {Texts} */ imported: (symbol, added, changed) => `Котировки загружены: ${symbol}. Новых дней: ${added}, изменённых: ${changed}.`,
    drop: { title: 'Перетащите или выберите CSV', text: 'Выгрузки Финама, MetaTrader, NinjaTrader, TradingView, Binance и другие.' },
    empty: { title: 'Котировок пока нет', text: 'Загрузите выгрузку из терминала: подойдут бары от минуты до дня.' },
  },
  preview: {
    period: 'Период', days: 'Дней', newDays: 'Новых дней', changedDays: 'Изменится дней', replacedBars: 'Заменится баров', skippedRows: 'Пропущено строк',
    volume: 'Объёмы', present: 'есть', absent: 'нет',
    actions: { none: 'Загрузить', replace: 'Заменить', ticker: 'Всё равно загрузить', start_over: 'Заменить целиком' },
    /** @type {Record<'replace' | 'ticker' | 'start_over', Texts>} */
    questions: {
      replace: (symbol) => `Цены в файле расходятся с уже сохранёнными ценами ${symbol}. Заменить сохранённые?`,
      ticker: (symbol, other) =>
        `${other ? `В файле указан тикер ${other}, а не ${symbol}` : `Цены в файле далеки от цен ${symbol} в соседние дни`}. Всё равно загрузить его как ${symbol}?`,
      start_over: (symbol) => `Котировки ${symbol} сохранены по прежним правилам или с другими границами дня. Останется только то, что есть в этом файле. Заменить их целиком?`,
    },
    /** @type {Text} */ title: (symbol) => `Загрузить котировки ${symbol}?`,
    /** @type {Text} */ jumps: (days) => `Резкие скачки цены: ${days} — проверьте, тот ли это инструмент и не было ли сплита или смены контракта.`,
    /** @type {Count} */ andMore: (count) => ` и ещё ${formatNumber(count)}`,
  },
  model: {
    title: 'Модель', text: 'Модель предлагает, код проверяет. Если она недоступна, код отвечает сам.',
    check: 'Проверить связь', hint: 'Проверка отправит модели один короткий запрос', unchecked: 'не проверялась', up: 'на связи', down: 'не отвечает',
    none: { title: 'Модель не подключена', text: 'Ассистенты работают и без неё. Чтобы ответы звучали живее, укажите при запуске любой OpenAI-совместимый сервер:' },
    /** @type {Count} */ latency: (milliseconds) => `ответ за ${formatNumber(milliseconds, 0)} мс`,
  },
  usage: {
    title: 'Расход', text: 'За последний 31 день.', day: 'День',
    figures: { calls: 'Вызовы', promptTokens: 'Токены на входе', completionTokens: 'Токены на выходе', cost: 'Стоимость' },
    empty: { title: 'Вызовов модели не было', text: 'Здесь будут токены и стоимость по дням и ассистентам.' },
  },
  widget: {
    title: 'Виджет для сайта', text: 'Один тег — и на странице появляется чат. Посетитель видит только свой диалог.',
    open: 'Ассистент открыт для посетителей', origins: 'Виджет работает на этих сайтах:',
    closed: 'Откройте ассистента для посетителей', allow: 'Укажите, на каких сайтах работает виджет',
    paste: 'Вставьте тег на сайт', where: 'В любое место каждой страницы, где нужен чат.', copy: 'Скопировать',
    loopback: 'Этот адрес доступен только с вашего компьютера. Для настоящего сайта замените его публичным адресом сервера.',
    /** @type {Text} */ howToOpen: (file) => `Задайте два ключа в начале файла ${file}: public разрешает писать без токена, а origins перечисляет ваши сайты.`,
  },
};

/** @type {typeof ru} */
const en = {
  title: 'Console', sections: 'Console sections', assistant: 'Assistant', allAssistants: 'All assistants', noAssistants: 'This server has no assistants.',
  more: 'Show more', remove: 'Remove', download: 'Download', cancel: 'Cancel', uploading: 'Uploading…', leftOut: 'Not imported; nothing has changed.',
  trouble: (name) => `The settings or documents of “${name}” can’t be read.`,
  tabs: { documents: 'Documents', unanswered: 'Unanswered', conversations: 'Conversations', leads: 'Leads', bars: 'Price bars', model: 'Model', widget: 'Widget' },
  channels: { api: 'App and API', widget: 'Widget', telegram: 'Telegram', openai: 'OpenAI API' },
  documents: {
    title: 'Documents', text: 'The assistant answers from these alone. Changes apply at once.',
    drop: { title: 'Drop files here, or choose them', text: 'Word, PDF, Excel, Markdown, HTML and more. A file of the same name replaces the old one.' },
    empty: { title: 'No documents yet', text: 'Upload a price list, a description of your services, or an FAQ.' },
    adminUploads: 'An admin can upload some.',
    unused: 'This assistant lacks the consult skill, so it doesn’t answer from documents.',
    filter: 'Find by name', added: 'Read and added.', ready: 'ready', failed: 'unreadable', fromFolder: 'from the folder', uploaded: 'uploaded',
    reading: 'being recognised', recognising: 'Added. It is a scan, so its text will come once it is recognised.', recognised: 'recognised from a scan',
    confirm: 'Remove this document?', staysOnDisk: 'The file stays in the folder, and comes back if it changes.',
    removal: (name) => `The assistant will stop answering from “${name}”.`,
    count: (count) => plural(count, 'document', 'documents'),
    page: (page) => `p. ${page}`,
  },
  tables: {
    hidden: 'Hidden columns: the assistant can’t see them', hide: 'Hide',
    roles: {
      ignored: 'not used', code: 'code', name: 'name', unit: 'unit', currency: 'currency', price: 'price', stock: 'stock',
      duration: 'time', hours: 'opening hours', address: 'address', measure: 'figure', label: 'label', description: 'description',
    },
    hideColumn: (name) => `Keep the column “${name}” from visitors`,
    show: (name) => `Restore “${name}”`,
    rows: (shown, all) => (shown < all ? `The first ${shown} rows of ${formatNumber(all)}` : plural(all, 'row', 'rows')),
  },
  findings: { title: 'Findings', error: 'error', tip: 'tip', errors: (count) => plural(count, 'error', 'errors'), tips: (count) => plural(count, 'tip', 'tips') },
  unanswered: {
    title: 'Unanswered questions', text: 'No answer was found, or it was voted down. Similar questions are grouped.',
    empty: { title: 'Nothing is unanswered', text: 'A question appears here when the assistant finds nothing, or its reply is voted down.' },
    attach: 'Choose a section', dismiss: 'Dismiss',
    times: (count) => (count === 1 ? 'asked once' : `asked ${formatNumber(count)} times`),
    downVotes: (count) => plural(count, 'down-vote', 'down-votes'),
  },
  attach: {
    title: 'Where is the answer?', question: 'Question', document: 'Document', section: 'Section', untitled: 'No heading',
    noSection: 'Choose a section.', submit: 'Attach', done: 'Done: this question now has an answer',
  },
  examples: {
    title: 'Example questions', text: 'These and their paraphrases are answered from the section shown.',
    empty: 'No examples yet. Press “Choose a section” beside a question, and it will appear here.', orphan: 'a removed document',
    adminAdds: 'No examples yet. An admin can add some.',
  },
  conversations: {
    title: 'Conversations', text: 'From every channel, the latest first.', search: 'Search messages', channel: 'Channel', allChannels: 'All channels',
    untitled: 'Untitled', withOperator: 'with an operator',
    empty: { title: 'No conversations yet', text: 'Chats from the app, the widget and Telegram will appear here.' },
    noMatch: { title: 'Nothing found', text: 'Try other words, or clear the filters.' },
  },
  transcript: {
    back: 'All conversations', openChat: 'Open as a chat', messages: 'Messages', earlier: 'Show earlier',
    authors: { user: 'User', assistant: 'Assistant', operator: 'Operator' },
    reply: 'Reply as an operator', send: 'Send', handBack: 'Hand back',
    free: 'Once you reply, the assistant stays silent until you hand the chat back.', taken: 'You have this chat; the assistant is silent.',
  },
  leads: {
    title: 'Leads', text: 'People who left a phone number and expect a call.', export: 'Download leads as CSV', nameless: 'No name', conversation: 'Conversation',
    empty: { title: 'No leads yet', text: 'A lead appears when someone asks to book and leaves a phone number.' },
    cancelled: 'cancelled', wishes: 'Wishes', otherPhones: 'Other phones', history: 'History', updated: 'changed',
    consent: { before: 'Consent notice shown before the phone was given', after: 'Consent notice shown after the phone was given', none: 'no consent notice on record' },
  },
  undelivered: {
    title: 'Undelivered alerts', text: 'These couldn’t be sent. Fix the cause, then retry.',
    destinations: { webhook: 'Webhook', telegram: 'Telegram' }, retry: 'Retry', dismiss: 'Dismiss', queued: 'The alert is queued again',
  },
  handoffs: {
    title: 'Handoffs', text: 'Conversations that need a person.', export: 'Download handoffs as CSV',
    open: 'open', closed: 'closed', close: 'Close', answer: 'Reply', noRequest: 'No description',
    empty: { title: 'No handoffs', text: 'Complaints, emergencies and requests for a person land here.' },
  },
  bars: {
    title: 'Price bars', text: 'The data behind assistants with the analyze skill.', columns: ['Instrument', 'Period', 'Days'], synthetic: 'demo data',
    upload: { title: 'Upload', text: 'Enter the symbol. The rest can usually be told from the file.' },
    noSymbol: 'Enter the symbol first, then choose the file.',
    symbol: 'Symbol', timezone: 'Time zone', stamp: 'Bar’s timestamp', automatic: 'Tell from the file', stamps: { open: 'At its open', close: 'At its close' },
    dateOrder: 'Order of a date', dateOrders: { dmy: 'Day, month, year', mdy: 'Month, day, year', ymd: 'Year, month, day' }, span: 'Minutes in a bar',
    adminUploads: 'An admin can upload some.',
    undo: 'Undo', undoAction: 'Undo the import', undoEffect: 'The bars will be as they were before it.', undone: 'The import is undone',
    undoQuestion: (symbol) => `Undo the last import of ${symbol}?`,
    importAgain: (symbols) => `The bars of ${symbols} were stored under rules that have since changed. Import their files again.`,
    imported: (symbol, added, changed) => `Imported into ${symbol}. New days: ${added}; changed: ${changed}.`,
    drop: { title: 'Drop a CSV here, or choose one', text: 'Exports of Finam, MetaTrader, NinjaTrader, TradingView, Binance and more.' },
    empty: { title: 'No bars yet', text: 'Upload an export from your terminal, with bars of a minute to a day.' },
  },
  preview: {
    period: 'Period', days: 'Days', newDays: 'New days', changedDays: 'Days changed', replacedBars: 'Bars replaced', skippedRows: 'Rows skipped',
    volume: 'Volume', present: 'yes', absent: 'no',
    actions: { none: 'Import', replace: 'Replace', ticker: 'Import anyway', start_over: 'Replace it all' },
    questions: {
      replace: (symbol) => `The file’s prices differ from those stored for ${symbol}. Replace the stored ones?`,
      ticker: (symbol, other) =>
        `${other ? `The file names ${other}, not ${symbol}` : `The file’s prices are far from those of ${symbol} on adjacent days`}. Import it as ${symbol} anyway?`,
      start_over: (symbol) => `${symbol} was stored under older rules or with other day boundaries. Only what this file holds would remain. Replace the whole series?`,
    },
    title: (symbol) => `Import these bars as ${symbol}?`,
    jumps: (days) => `The price jumps sharply on ${days}. Check for a split, a change of contract or the wrong instrument.`,
    andMore: (count) => ` and ${plural(count, 'more day', 'more days')}`,
  },
  model: {
    title: 'Model', text: 'The model proposes and code checks. When it is down, code answers alone.',
    check: 'Check the connection', hint: 'A check sends the model one short request', unchecked: 'not checked', up: 'connected', down: 'not responding',
    none: { title: 'No model is connected', text: 'Assistants work without one. For more natural replies, name any OpenAI-compatible server at start:' },
    latency: (milliseconds) => `replied in ${formatNumber(milliseconds, 0)} ms`,
  },
  usage: {
    title: 'Usage', text: 'The last 31 days.', day: 'Day',
    figures: { calls: 'Calls', promptTokens: 'Tokens in', completionTokens: 'Tokens out', cost: 'Cost' },
    empty: { title: 'No model calls', text: 'Tokens and cost will appear here, by day and assistant.' },
  },
  widget: {
    title: 'Site widget', text: 'One tag puts a chat on a page. Visitors see only their own conversation.',
    open: 'The assistant is open to visitors', origins: 'The widget works on these sites:',
    closed: 'Open the assistant to visitors', allow: 'Name the sites where the widget may run',
    paste: 'Paste the tag into your site', where: 'Anywhere on each page that should have the chat.', copy: 'Copy',
    loopback: 'Only your own computer can reach this address. For a real site, replace it with the server’s public one.',
    howToOpen: (file) => `Set two keys at the top of ${file}: public lets people write with no token, and origins lists your sites.`,
  },
};

export const t = strings({ ru, en });
