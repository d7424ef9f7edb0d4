import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertAccessible, openApp, openPage, startServer } from './harness.js';
import { press, type } from './steps.js';

const MARKUP = '<img src=x onerror=alert(1)>';
const AT = '2025-03-04T10:00:00Z';

const server = await startServer({
  assistants: {
    'shop/assistant.toml': 'skills = ["consult"]\npublic = true\nbooking = true\n',
    'shop/knowledge/delivery.md': '## Доставка\n\n### Коротко\nПривозим заказы каждый день.\n',
    'talk/assistant.toml': 'skills = ["chat"]\npublic = true\n',
  },
});

const places = {
  app: (t, assistant, options) => openApp(t, server, `#/new/${assistant}`, options),
  widget: (t, assistant, options) => openPage(t, `${server.url}/widget/${assistant}`, options),
};

/** Sends the first message, and returns the body that its chat was made with. */
async function begin(page, text) {
  await page.locator('[role=log]').waitFor({ state: 'attached' });
  await page.getByRole('textbox').fill(text);
  const [request] = await Promise.all([page.waitForRequest((sent) => sent.method() === 'POST'), page.getByRole('textbox').press('Enter')]);
  await page.getByRole('log').getByRole('article').last().waitFor();
  return request.postDataJSON();
}

for (const [place, open] of Object.entries(places)) {
  for (const language of ['ru', 'en']) {
    test(`${place}: the consent line stands until the first message, and is reported as ${language}`, async (t) => {
      const { consent } = await server.api('GET', 'public/shop');
      const page = await open(t, 'shop', { locale: language });
      await page.locator('.consent').waitFor();
      assert.equal(await page.locator('.consent').textContent(), consent[language]);
      await assertAccessible(page);
      assert.equal((await begin(page, 'Есть доставка?')).consentShown, language);
      await page.locator('.consent').waitFor({ state: 'hidden' });
    });
  }

  test(`${place}: an assistant that takes no leads has no consent line`, async (t) => {
    const page = await open(t, 'talk');
    await page.locator('[role=log]').waitFor({ state: 'attached' });
    assert.ok(await page.locator('.consent').isHidden());
    assert.equal((await begin(page, 'Привет')).consentShown, undefined);
  });
}

test('a lead from the widget is listed with its consent', async (t) => {
  const widget = await places.widget(t, 'shop');
  await widget.locator('.consent').waitFor();
  await type(widget, 'Запишите меня, я Пётр, +7 916 555-01-02');
  await widget.locator('article').waitFor();
  const page = await openApp(t, server, '#/console/leads');
  await page.locator('.console-list > li', { hasText: '+79165550102' }).getByText('показан до получения телефона').waitFor();
  assert.ok(await page.locator('.console-undelivered').isHidden());
});

test('a lead shows its wishes, other phones and cancellation, and unfolds its history', async (t) => {
  const first = { name: 'Ольга', phone: '+79160000001', otherPhones: [], request: 'Чистка', wishes: [], status: 'open' };
  const last = { ...first, phone: '+79160000002', otherPhones: ['+79160000003'], wishes: ['после 18:00', MARKUP], status: 'cancelled' };
  const history = [first, last].map((state) => ({ at: AT, ...state }));
  const leads = [{ id: 'a', chatId: 'c', assistant: 'shop', ...last, consent: { text: 'Вы соглашаетесь.', shown: 'after' }, createdAt: AT, updatedAt: AT, history }];
  const page = await openApp(t, server, '#/console/widget');
  await page.route(/\/api\/leads\?/, (route) => route.fulfill({ json: { leads } }));
  await page.getByRole('link', { name: 'Заявки' }).click();
  const row = page.locator('.console-list > li', { hasText: 'Ольга' });
  assert.match(await row.innerText(), /\+79160000002\s+отменена.*после 18:00; <img.*Другие телефоны: \+79160000003.*показан после/s);
  assert.doesNotMatch(await row.innerText(), /\+79160000001/);
  await row.getByText('История изменений').click();
  await row.getByText('+79160000001').waitFor();
  await assertAccessible(page);
});

test('undelivered alerts stand above the leads until they are retried or dismissed', async (t) => {
  const alert = (id, destination) => ({ id, assistant: 'shop', chatId: 'c', destination, text: `Заявка ${id} ${MARKUP}`, error: 'Connection refused.', failedAt: AT });
  let undelivered = [alert('a', 'webhook'), alert('b', 'telegram')];
  const calls = [];
  const page = await openApp(t, server, '#/console/widget');
  await page.route(/\/api\/undelivered/, (route) => {
    const [method, path] = [route.request().method(), new URL(route.request().url()).pathname];
    if (method === 'GET') return route.fulfill({ json: { undelivered } });
    calls.push(`${method} ${path}`);
    undelivered = undelivered.filter(({ id }) => id !== path.split('/')[3]);
    return route.fulfill({ status: 204 });
  });
  await page.getByRole('link', { name: 'Заявки' }).click();
  const section = page.locator('.console-page > .console-undelivered:first-child');
  const row = section.getByRole('listitem').filter({ hasText: 'Заявка a' });
  assert.match(await row.innerText(), /<img.*Connection refused.*Вебхук/s);
  await assertAccessible(page);
  await press(row, 'Повторить');
  await row.waitFor({ state: 'detached' });
  await press(section, 'Скрыть');
  await section.waitFor({ state: 'hidden' });
  assert.deepEqual(calls, ['POST /api/undelivered/a/retry', 'DELETE /api/undelivered/b']);
});
