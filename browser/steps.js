// What a user does in a chat, shared by the tests.

export const press = (scope, name) => scope.getByRole('button', { name }).first().click();

/** Waits until `text` has been answered, and returns the last reply. */
export async function settled(page, text) {
  await page.locator('.thread[aria-busy=false] .bubble', { hasText: text }).last().waitFor();
  return page.locator('.message.assistant').last();
}

export async function type(page, text) {
  await page.getByRole('textbox', { name: 'Сообщение' }).fill(text);
  await page.keyboard.press('Enter');
}

export async function say(page, text) {
  await type(page, text);
  return settled(page, text);
}

/** Presses a button in `scope`, and returns the path of the file that it saves. */
export async function downloadBy(page, name, scope = page) {
  const [download] = await Promise.all([page.waitForEvent('download'), press(scope, name)]);
  return download.path();
}
