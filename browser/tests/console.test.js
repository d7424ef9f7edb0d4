import assert from 'node:assert/strict';
import { text as readText } from 'node:stream/consumers';
import { test } from 'node:test';
import { assertAccessible, listen, openApp, startServer } from './harness.js';

const MARKUP = '<img src=x onerror=alert(1)>';
const REFUSED = /status of 4\d\d/;

const server = await startServer();

const shows = (locator, text) => locator.filter({ hasText: text }).first().waitFor();
const rowWith = (page, text) => page.locator('.console-page .card.console-list > li', { hasText: text });
const press = (scope, name) => scope.getByRole('button', { name }).click();
const file = (name, content) => ({ name, mimeType: 'application/octet-stream', buffer: Buffer.from(content) });
const choose = (page, ...files) => page.locator('.console-drop input').setInputFiles(files);

async function downloaded(scope, page, name) {
  const [download] = await Promise.all([page.waitForEvent('download'), press(scope, name)]);
  return readText(await download.createReadStream());
}

test('a file whose name holds markup is uploaded, viewed, downloaded and removed', async (t) => {
  const name = `${MARKUP}.md`;
  const content = '# Сертификаты\n\n## Срок действия\n\nПодарочный сертификат действует один год.\n';
  const page = await openApp(t, server, '#/console/documents/clinic');
  await choose(page, file(name, content));
  const row = rowWith(page, name);
  await shows(row, 'готов');
  assert.equal(await page.locator('.console img').count(), 0);
  await assertAccessible(page);

  await press(row, 'Сертификаты');
  await shows(page.getByRole('dialog'), /Срок действия.*один год/);
  await page.keyboard.press('Escape');
  assert.equal(await downloaded(row, page, 'Скачать'), content);

  await press(row, 'Удалить');
  await press(page.getByRole('dialog'), 'Удалить');
  await row.waitFor({ state: 'detached' });
  const { documents } = await server.api('GET', 'assistants/clinic/documents');
  assert.ok(documents.every((document) => document.name !== name));
});

test('of two dropped files, the unreadable one doesn’t stop the other', async (t) => {
  const page = await openApp(t, server, '#/console/documents/finance', { expectedErrors: REFUSED });
  const dataTransfer = await page.evaluateHandle(() => {
    const transfer = new DataTransfer();
    transfer.items.add(new File(['%PDF-1.7 broken'], 'broken.pdf'));
    transfer.items.add(new File(['# Часы работы\n\nОфис открыт по будням.'], 'hours.md'));
    return transfer;
  });
  await page.locator('.console-drop').dispatchEvent('drop', { dataTransfer });
  await shows(page.locator('.console-log .danger'), 'broken.pdf');
  await shows(rowWith(page, 'hours.md'), 'готов');
});

test('a heading that would make a poor offer is among the findings', async (t) => {
  const heading = 'Всё то, что вам обязательно нужно знать и помнить о парковке возле нашего здания зимой';
  const shop = await startServer({
    assistants: {
      'shop/assistant.toml': 'skills = ["consult"]\n',
      'shop/knowledge/parking.md': `# Парковка\n\n### Коротко\n\nОна есть.\n\n### ${heading}\n\nЕё чистят по утрам.\n`,
    },
  });
  const page = await openApp(t, shop, '#/console/documents/shop');
  await page.locator('.console-findings > summary').click();
  await shows(page.locator('.console-findings li'), 'parking.md:7');
});

test('an unanswered question becomes an example, and is then answered', async (t) => {
  const question = 'Почём наведение марафета?';
  await server.chat('clinic', question);
  const page = await openApp(t, server, '#/console/unanswered/clinic');
  await press(rowWith(page, question), 'Указать раздел');
  const dialog = page.getByRole('dialog');
  await dialog.getByRole('combobox').selectOption({ label: 'Профессиональная гигиена' });
  await dialog.getByRole('radio', { name: /^Стоимость чистки/ }).check();
  await assertAccessible(page);
  await press(dialog, 'Привязать');
  await shows(rowWith(page, question), 'Профессиональная гигиена › Стоимость чистки');
  assert.equal(await rowWith(page, question).count(), 1, 'it has left the unanswered');

  const { output } = await server.api('POST', `chats/${await server.chat('clinic')}/messages`, { text: question });
  assert.equal(output.citations[0]?.heading, 'Стоимость чистки');

  await press(rowWith(page, question), 'Удалить');
  await shows(page.locator('.console'), 'Примеров пока нет');
});

test('an operator answers a handoff, sees the next message, and hands back', async (t) => {
  const chat = await server.chat('clinic', 'Позовите живого человека');
  const page = await openApp(t, server, '#/console/leads');
  await page.getByRole('link', { name: 'Ответить' }).click();
  await page.getByLabel('Ответ оператора').fill('Здравствуйте, это Анна.');
  await page.keyboard.press('Control+Enter');
  await shows(page.locator('.console-bubble.operator'), 'это Анна');

  const { output } = await server.api('POST', `chats/${chat}/messages`, { text: MARKUP });
  assert.equal(output.answer, '');
  await shows(page.locator('.console-bubble.user'), MARKUP);
  await assertAccessible(page);

  await press(page, 'Вернуть ассистенту');
  await shows(page.locator('.console-desk'), 'После вашего ответа');
  assert.equal((await server.api('GET', `chats/${chat}`)).operator, false);
  await page.getByRole('link', { name: 'Заявки' }).click();
  await shows(rowWith(page, 'живого человека'), 'закрыто');
});

test('conversations are searched by their messages', async (t) => {
  await server.chat('chat', 'Первая беседа', 'про Жирафов');
  await server.chat('chat', 'Вторая беседа');
  const page = await openApp(t, server, '#/console/conversations');
  await rowWith(page, 'Вторая беседа').waitFor();
  await page.getByLabel('Поиск по сообщениям').fill('жирафов');
  await rowWith(page, 'Вторая беседа').waitFor({ state: 'detached' });
  await rowWith(page, 'Первая беседа').waitFor();
  await page.getByLabel('Поиск по сообщениям').fill('бегемот');
  await shows(page.locator('.console'), 'Ничего не найдено');
});

test('a lead is listed and exported', async (t) => {
  await server.chat('clinic', 'Запишите меня', 'Иван +7 916 123-45-67');
  const page = await openApp(t, server, '#/console/leads');
  await shows(rowWith(page, 'Иван'), '+79161234567');
  assert.match(await downloaded(page, page, 'Скачать заявки'), /Иван.*79161234567/);
});

/** A server whose provider answers while `isUp()`, and otherwise refuses the key. */
async function startWithModel(isUp = () => true) {
  const provider = await listen((_, response) => {
    if (!isUp()) return response.writeHead(401).end('{"error": {"message": "bad key"}}');
    const chunk = { choices: [{ delta: { content: 'Да.' }, finish_reason: 'stop' }], usage: { prompt_tokens: 321, completion_tokens: 2 } };
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
  });
  return startServer({ env: { SUFLER_LLM_URL: `${provider}/v1`, SUFLER_LLM_MODEL: 'mock' } });
}

test('the connection check tells a working provider from one that refuses', async (t) => {
  let isUp = true;
  const page = await openApp(t, await startWithModel(() => isUp), '#/console/model');
  await press(page, 'Проверить связь');
  await shows(rowWith(page, 'mock'), 'на связи');
  isUp = false;
  await press(page, 'Проверить связь');
  await shows(rowWith(page, 'mock'), /Проверьте ключ API.*не отвечает/);
});

test('a turn’s tokens show in the usage', async (t) => {
  const connected = await startWithModel();
  await connected.chat('chat', 'Привет');
  assert.equal((await connected.api('GET', 'usage')).usage.length, 1, 'the server has counted the call');
  const page = await openApp(t, connected, '#/console/model');
  await shows(page.locator('.console-totals'), '321');
});

test('the widget’s page gives the tag, and the keys that a private assistant lacks', async (t) => {
  const shops = await startServer({
    assistants: {
      'open/assistant.toml': 'skills = ["chat"]\npublic = true\norigins = ["https://shop.example"]\n',
      'private/assistant.toml': 'skills = ["chat"]\n',
    },
  });
  const page = await openApp(t, shops, '#/console/widget/private');
  await shows(page.locator('pre'), /public = true\s+origins = /);
  await page.getByRole('combobox', { name: 'Ассистент' }).selectOption('open');
  await shows(page.locator('.console .chip'), 'https://shop.example');
  assert.deepEqual(await page.locator('pre').allTextContents(), [`<script src="${shops.url}/widget.js" data-assistant="open" async></script>`]);
});

test('a page that fails to load can be retried', async (t) => {
  const page = await openApp(t, server, '#/console/widget', { expectedErrors: /status of 500/ });
  const error = { code: 'storage', reason: 'sqlite_failed', params: {}, message: 'The disk is full.', translations: { ru: 'На диске нет места.' } };
  await page.route('**/api/bars', (route) => route.fulfill({ status: 500, json: { error } }), { times: 1 });
  await page.getByRole('link', { name: 'Котировки' }).click();
  await shows(page.getByRole('alert'), 'На диске нет места');
  await press(page, 'Повторить');
  await shows(page.getByRole('row'), 'NQ');
});

test('every page is reached by keyboard, fits a phone and is accessible in the dark', async (t) => {
  const page = await openApp(t, server, '#/console/documents', { locale: 'en-GB', colorScheme: 'dark', viewport: { width: 360, height: 740 } });
  for (const name of ['Documents', 'Unanswered', 'Conversations', 'Leads', 'Price bars', 'Model', 'Widget']) {
    await shows(page.locator('.console-tabs [aria-current]:focus'), name);
    await page.waitForFunction(() => !document.querySelector('.console .loading'));
    assert.equal(await page.locator('.console .failed').count(), 0, name);
    assert.ok(await page.locator('.console').evaluate((element) => element.scrollWidth <= element.clientWidth), name);
    await assertAccessible(page);
    if (name === 'Widget') break;
    await page.keyboard.press('Tab');
    await page.keyboard.press('Enter');
  }
});

test('a table is shown as it was understood, and a column can be hidden and shown again', async (t) => {
  const page = await openApp(t, server, '#/console/documents/clinic');
  await choose(page, file('goods.csv', `Товар;Дилеру;Цена, руб.\nЩётки;;\nМягкая ${MARKUP};61;190\nЖёсткая;64;210\n`));
  await press(rowWith(page, 'goods.csv'), /^goods$/);
  const dialog = page.getByRole('dialog');
  await shows(dialog.getByRole('row'), /Жёсткая.*64.*210/);
  await shows(dialog.getByRole('row'), 'Щётки');
  assert.equal(await dialog.locator('img').count(), 0);
  await assertAccessible(page);

  await press(dialog, 'Скрыть от посетителей столбец «Дилеру»');
  await shows(dialog, 'Скрытые столбцы');
  assert.doesNotMatch(await dialog.innerText(), /64/);
  await press(dialog, /Дилеру/);
  await shows(dialog.getByRole('row'), /Жёсткая.*64.*210/);
});
