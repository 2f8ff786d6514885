import { expect, onTestFinished, test } from 'vitest';
import { openFolder } from '../../../src/engine/open-folder.ts';
import { findAgent } from '../../../src/team/agents/definitions.ts';
import { addressOf } from '../../../src/team/conversations/address.ts';
import type { Message } from '../../../src/team/conversations/transcript.ts';
import { teamCollections } from '../../../src/team/team.ts';
import { linesOf, nextTold, type Told } from '../../../src/team/turns/situation.ts';
import { thinkingOf } from '../../../src/team/turns/thinking.ts';
import { botFiles } from '../../support/dialogs.ts';
import { tempFolder } from '../../support/temp.ts';

test('the time is told again after ten minutes, and everything once its message has left the window', async () => {
  const root = tempFolder({ ...botFiles('cook'), 'settings.json': '{"timezone": "Asia/Shanghai"}' });
  const team = await openFolder(root, { collections: teamCollections, watch: false });
  onTestFinished(() => team.close());
  const place = { team, agent: findAgent(team, 'cook') as never, conversation: addressOf(team, 'cook') };
  const window: Message[] = [];
  let told: Told[] = [];
  const at = (minute: number) => {
    window.push({ role: 'user', at: String(minute), text: 'hi' });
    told = nextTold(
      told,
      window,
      place,
      { working: [], online: ['here'], tasks: [] },
      new Date(Date.UTC(2027, 2, 1, 23, minute)),
    );
    return told.filter((it) => it.at === String(minute)).flatMap(linesOf);
  };
  expect(at(0)).toEqual([
    '[Now: Tuesday 2027-03-02 07:00, Asia/Shanghai]',
    expect.stringContaining('[You now]'),
  ]);
  expect(at(9)).toEqual([]);
  expect(at(10)).toEqual(['[Now: Tuesday 2027-03-02 07:10, Asia/Shanghai]']);
  window.length = 0;
  expect(at(11)).toHaveLength(2);
});

test.each([
  [{}, 'Спасибо!', { depth: 'fast' }],
  [{}, 'Thanks, and book it', {}],
  [{}, 'Think hard about this', { depth: 'deep' }],
  [{ model: 'opus', effort: 'low' }, 'Why?', { model: 'opus', effort: 'low' }],
  [{ model: 'opus', thinking: { dialog: { mode: 'balanced' as const } } }, 'hi', { depth: 'balanced' }],
  [{ thinking: { dialog: { model: 'x' }, tasks: { effort: 'high' } } }, 'hi', { exactModel: 'x' }],
])('an agent with %j thinks about "%s" with %j', (agent, text, wish) => {
  expect(thinkingOf(agent, 'dialog', text).wish).toEqual(wish);
});

test('a chosen brain goes first, and the others can still take over', () => {
  const thinking = { dialog: { brain: 'pi' } };
  expect(thinkingOf({ thinking }, 'dialog', '').wanted).toEqual(['pi', '*']);
  expect(thinkingOf({ thinking, brains: ['codex'] }, 'dialog', '').wanted).toEqual(['pi', 'codex']);
});
