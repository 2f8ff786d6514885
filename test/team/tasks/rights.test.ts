import { expect, test } from 'vitest';
import type { Agent } from '../../../src/team/agents/agent.ts';
import type { Order } from '../../../src/team/tasks/order.ts';
import { rightsOf } from '../../../src/team/tasks/rights.ts';

const BACKGROUND = { origin: { conversation: 'cook', background: 'schedules/menu' } };
const ALL = 'read write edit bash fetch web_search';
const READING = 'read fetch web_search';

test.each<[Partial<Agent> | undefined, Partial<Order>, string]>([
  [undefined, {}, ALL],
  [undefined, BACKGROUND, READING],
  [{}, { write: false, web: false }, 'read'],
  [{}, BACKGROUND, READING],
  [{ initiative: 2 }, BACKGROUND, ALL],
  [{ policy: 'Read Only' }, {}, READING],
  [{ tools: ['remember', 'tasks'] }, {}, ALL],
  [{ tools: ['Read', 'Edit', 'WebSearch'] }, {}, 'read edit web_search'],
  [{ tools: ['Bash(git log:*)'] }, {}, ''],
  [{ tools: ['tasks'], disallowedTools: ['Bash(rm:*)', 'WebFetch'] }, {}, 'read write edit web_search'],
  [{ disallowedTools: ['fetch'] }, {}, 'read write edit bash web_search'],
  [{ disallowedTools: ['Bsah'] }, {}, READING],
])('the worker %j with the order %j has the tools "%s"', (fields, order, expected) => {
  const worker = fields && { id: 'cook', path: 'agents/cook.md', body: '', ...fields };
  const { write, web, allows } = rightsOf({ dir: '', round: 1, ...order }, worker);
  const offered = [
    'read',
    ...(write ? ['write', 'edit', 'bash'] : []),
    ...(web ? ['fetch', 'web_search'] : []),
  ];
  expect(offered.filter(allows).join(' ')).toBe(expected);
});
