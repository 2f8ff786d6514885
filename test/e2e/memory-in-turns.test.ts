import { expect, test } from 'vitest';
import { newTeam } from '../support/crewfold.ts';
import { lastOf } from '../support/dialogs.ts';
import { startEmbeddingServer } from '../support/embedding-server.ts';
import { otherFacts } from '../support/memory-hub.ts';

const [NUTS, HOME] = ['У пользователя аллергия на орехи.', '用户住在杭州。'];

test('what one bot was told in Russian and another in Chinese, each knows when asked in other words', async () => {
  const team = await newTeam(otherFacts(300));
  const model = await team.addBrain((request) => {
    const text = { 'Учти: у меня аллергия на орехи': NUTS, 我住在杭州: HOME }[
      lastOf(request).split('\n').at(-1) ?? ''
    ];
    return text && request.toolResults.length === 0
      ? { calls: [{ name: 'remember', input: { text } }] }
      : { text: 'OK' };
  });
  const sent = async (bot: string, text: string) => {
    await team.json('say', bot, text);
    return JSON.stringify(model.requests.at(-1)?.messages);
  };
  const shown = async (bot: string, text: string) =>
    JSON.stringify((await team.json('prompt', bot, text)).messages);
  await sent('assistant', 'Учти: у меня аллергия на орехи');
  await sent('researcher', '我住在杭州');
  expect(await sent('researcher', 'Можно мне торт с орехами?')).toContain(NUTS);
  expect(await sent('assistant', '我现在住在哪个城市？')).toContain(HOME);

  // Long enough to recall by themselves, with no stem of either fact.
  const [snack, address] = [
    'Подбери, пожалуйста, перекус в дорогу, чтобы хватило надолго',
    '请帮忙把这份快递单上的收货地址填写完整',
  ];
  expect(await shown('researcher', snack)).not.toContain(NUTS);
  const server = await startEmbeddingServer();
  const status = await team.json('memory', 'embeddings', '--url', server.url, '--model', 'scripted');
  expect(status).toMatchObject({ on: true, embedded: 302, pending: 0 });
  await expect.poll(() => shown('researcher', snack)).toContain(NUTS);
  await expect.poll(() => shown('assistant', address)).toContain(HOME);
  team.expectCleanRepository();
});
