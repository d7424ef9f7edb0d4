import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertAccessible, openApp, openPage, startServer } from './harness.js';
import { press, type } from './steps.js';

const QUESTION = 'размер неустойки за просрочку?';
const contract = (name, rate) => `# Договор с ООО «${name}»\n## Ответственность\n4.1. Неустойка за просрочку оплаты — ${rate}% в день.`;
const server = await startServer({
  assistants: {
    'legal/assistant.toml': 'skills = ["consult"]\npublic = true\n',
    'legal/knowledge/alpha.md': contract('Альфа', '0,1'),
    'legal/knowledge/omega.md': contract('Омега', '0,5'),
  },
});

const places = {
  app: (t) => openApp(t, server, '#/new/legal'),
  widget: (t) => openPage(t, `${server.url}/widget/legal`),
};

for (const [place, open] of Object.entries(places)) {
  test(`${place}: a question’s options stand once, as buttons, and stay in the history`, async (t) => {
    const page = await open(t);
    const log = page.getByRole('log');
    await page.locator('[role=log]').waitFor({ state: 'attached' });
    await type(page, QUESTION);
    await log.getByRole('listitem').getByRole('button', { name: 'Альфа', disabled: false }).waitFor();
    assert.equal(await page.locator('main').getByText('Альфа').count(), 1);
    await assertAccessible(page);

    await press(log, 'Омега');
    await log.getByText('0,5%').waitFor();
    await page.locator(':is(textarea, input):focus').waitFor();
    await log.getByRole('button', { name: 'Альфа', disabled: true }).waitFor();
    await page.reload();
    await log.getByRole('button', { name: 'Альфа', disabled: true }).waitFor();
    assert.deepEqual((await log.locator('ol li').allInnerTexts()).toSorted(), ['Договор с ООО «Альфа»', 'Договор с ООО «Омега»']);
  });
}
