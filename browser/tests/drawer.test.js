import assert from 'node:assert/strict';
import { json } from 'node:stream/consumers';
import { test } from 'node:test';
import { changedLeaves, diffLines } from '../../crates/server/web/app/drawer/diff.js';
import { assertAccessible, listen, openApp, startServer } from './harness.js';

const PRICE = 'Сколько стоит чистка зубов?';
const MARKUP = '<img src=x onerror=alert(1)>';

/** Misquotes the price, and gets it right when asked again. */
const provider = await listen(async (request, response) => {
  const { messages } = await json(request);
  const price = messages.at(-1).content.includes('rejected') ? '5 900' : '9 999';
  const content = `Комплексная чистка обеих челюстей стоит ${price} ₽ [1].`;
  const chunk = { choices: [{ delta: { content }, finish_reason: 'stop' }], usage: { prompt_tokens: 400, completion_tokens: 20 } };
  response.writeHead(200, { 'content-type': 'text/event-stream' }).end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
});
const server = await startServer();

async function openDrawer(t, chat, { on = server, ...options } = {}) {
  const page = await openApp(t, on, `#/chat/${chat}`, options);
  await page.getByRole('button', { name: 'Pipeline' }).click();
  await page.locator('.trace-summary').waitFor();
  return page;
}

async function expand(page, name) {
  const section = page.locator(`[data-section=${name}]`);
  await section.locator('> summary').press('Enter');
  return section;
}

const shows = (locator, text) => locator.filter({ hasText: text }).first().waitFor();

/** Changes each report on its way to the page. */
const doctorReports = (page, change) =>
  page.route('**/pipeline-debug', async (route) => {
    const report = await (await route.fetch()).json();
    change(report);
    await route.fulfill({ json: report });
  });

test('consult: names the source, the ranked passages and the topics', async (t) => {
  const page = await openDrawer(t, await server.chat('clinic', PRICE));
  await shows(page.locator('.trace-summary'), /Ответ найден в документах.*«Стоимость чистки».*модель не подключена/);
  await shows((await expand(page, 'search')).locator('.trace-ranking li'), /Стоимость чистки\s*в ответе/);
  await shows((await expand(page, 'topics')).locator('.badge.ok'), 'Стоимость чистки');
  for (const name of ['prompt', 'profile', 'state']) await expand(page, name);
  await page.getByLabel('Температура').waitFor();
  await assertAccessible(page);
});

test('consult: says which words the documents lack, and shows an earlier reply on request', async (t) => {
  const page = await openDrawer(t, await server.chat('clinic', PRICE, 'Какая погода на Марсе?'));
  await shows(page.locator('.trace-summary'), /Ответ не найден.*«погода»/);
  await page.getByRole('button', { name: 'Почему такой ответ' }).first().press('Enter');
  await shows(page.locator('.trace-summary'), 'Ответ найден в документах');
});

test('analyze: shows the change to the query, and to the prompt', async (t) => {
  const page = await openDrawer(t, await server.chat('markets', 'Самые волатильные дни за 2024 год', 'топ 5'), { colorScheme: 'dark' });
  assert.deepEqual(await (await expand(page, 'query')).locator('td').allTextContents(), ['top_n', '10', '5']);
  await shows((await expand(page, 'comparison')).locator('ins'), 'топ 5');
  await assertAccessible(page);
});

test('draft: lists the missing fields, in English on a phone', async (t) => {
  const chat = await server.chat('contracts', 'Нужен договор аренды квартиры', 'плата 50 000 рублей в месяц');
  const page = await openDrawer(t, chat, { locale: 'en-GB', viewport: { width: 360, height: 740 } });
  await shows(page.locator('.trace-summary'), 'Missing: стороны');
  const fields = await expand(page, 'fields');
  await shows(fields.locator('.badge.warn'), 'Стороны');
  await shows(fields.locator('.badge.ok'), 'Плата');
  assert.ok(await page.locator('.trace').evaluate((trace) => trace.scrollWidth <= trace.clientWidth));
  await assertAccessible(page);
});

test('chat: the prompt is redacted, and its markup stays text', async (t) => {
  const page = await openDrawer(t, await server.chat('chat', `${MARKUP} +7 916 123-45-67`));
  const prompt = await expand(page, 'prompt');
  await prompt.locator('.trace-messages summary').last().click();
  await shows(prompt.locator('pre'), `${MARKUP} [phone]`);
  assert.equal(await page.locator('.trace img').count(), 0);
});

test('each proposal has its verdict, and the tokens add up', async (t) => {
  const on = await startServer({ env: { SUFLER_LLM_URL: `${provider}/v1`, SUFLER_LLM_MODEL: 'mock' } });
  const page = await openDrawer(t, await on.chat('clinic', PRICE), { on });
  await shows(page.locator('.trace-summary'), /моделью mock.*со второй попытки.*800 → 40/);
  const proposals = await expand(page, 'proposals');
  assert.deepEqual(await proposals.locator('.badge').allTextContents(), ['отклонено', 'принято']);

  const prompt = await expand(page, 'prompt');
  await shows(prompt.locator('.trace-messages'), 'Исправление');
  await prompt.getByRole('combobox').selectOption({ index: 0 });
  assert.doesNotMatch(await prompt.locator('.trace-messages').textContent(), /Исправление/);
  await assertAccessible(page);
});

test('verifying asks the server again', async (t) => {
  const page = await openDrawer(t, await server.chat('clinic', PRICE));
  const prompt = await expand(page, 'prompt');
  const verify = prompt.getByRole('button', { name: 'Пересобрать и сверить' });
  await verify.click();
  await shows(prompt.getByRole('status'), 'хеш совпал');
  await doctorReports(page, (report) => report.generations.forEach((generation) => (generation.mismatch = 'a row has changed')));
  await verify.click();
  await shows(prompt.getByRole('status'), /Хеш не совпал: .*a row has changed/s);
});

test('a route is ranked, and an unknown step falls back on JSON', async (t) => {
  const page = await openApp(t, server, `#/chat/${await server.chat('clinic', PRICE)}`);
  const step = (name, outputJson) => ({ name, type: 'pre', status: 'done', durationMs: 1, outputJson });
  await doctorReports(page, ({ steps }) =>
    steps.push(step('route', { skill: 'consult', fits: { draft: 0.2, consult: 0.9 }, by: 'code' }), step('novelty', { answer: 42 })));
  await page.getByRole('button', { name: 'Pipeline' }).click();
  await shows((await expand(page, 'route')).locator('li:first-child'), /Консультация.*90%/);
  await page.locator('.trace-steps summary', { hasText: 'novelty' }).click();
  await shows(page.locator('.trace-steps pre'), '"answer": 42');
});

test('the chat’s own profile trims the next prompt, and can be reset', async (t) => {
  const chat = await server.chat('clinic', PRICE);
  await server.api('PUT', `chats/${chat}/profile`, { parameters: { seed: 7 } });
  const page = await openDrawer(t, chat);
  const profile = await expand(page, 'profile');
  await profile.getByLabel('История, сообщений').fill('0');
  await profile.getByRole('button', { name: 'Применить' }).click();
  await shows(profile.getByRole('status'), 'Сохранено');
  assert.equal((await server.api('GET', `chats/${chat}`)).profile.parameters.seed, 7, 'what the form doesn’t show is kept');

  await server.api('POST', `chats/${chat}/messages`, { text: 'да' });
  await page.reload();
  await page.getByRole('button', { name: 'Pipeline' }).click();
  await shows(await expand(page, 'prompt'), /2\sсообщения: лимит истории — 0/);
  await (await expand(page, 'profile')).getByRole('button', { name: 'Сбросить' }).click();
  await shows(profile.getByRole('status'), 'вернулся');
  assert.equal((await server.api('GET', `chats/${chat}`)).profile, null);
});

test('a diff of lines keeps what is shared', () => {
  const brief = (before, after) => diffLines([...before], [...after]).map(({ kind, text }) => ({ same: '', removed: '-', added: '+' })[kind] + text).join(' ');
  assert.equal(brief('abcd', 'axcde'), 'a -b +x c d +e');
  assert.equal(brief('', 'a'), '+a');
  assert.equal(brief('a', ''), '-a');
});

test('a diff of queries treats null and an empty list as absent', () => {
  const after = { top_n: null, filters: { months: [], conditions: [{ field: 'range', op: '>', value: 300 }] } };
  assert.deepEqual(changedLeaves({ top_n: 5, filters: null }, after), [
    { path: 'filters.conditions', before: undefined, after: 'range > 300' },
    { path: 'top_n', before: '5', after: undefined },
  ]);
});
