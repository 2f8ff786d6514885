import { z } from 'zod';
import { CrewfoldError } from '../../engine/errors.ts';
import { checkedPath } from '../../engine/files/paths.ts';
import type { Fields, Item } from '../../engine/views/collection.ts';
import { type CollectionView, hasFields } from '../../engine/views/collection-view.ts';
import { changeFields } from '../../team/agents/change-fields.ts';
import { allAgents } from '../../team/agents/definitions.ts';
import { checkRoster } from '../../team/bots/check.ts';
import { AgentFacts, BotFacts, listAgents, listBots } from '../../team/bots/listing.ts';
import { collections } from '../../team/collections.ts';
import { standingOf } from '../../team/memory/standing.ts';
import { TOOLS } from '../../team/turns/toolbox.ts';
import type { Hub } from '../hub.ts';
import { recall } from '../memory/recall.ts';
import { checkSchedules } from '../schedules.ts';
import { shelfOf } from '../tasks.ts';
import { checkWatches } from '../watches/diagnostics.ts';
import { defineAction } from './action.ts';

export const FolderPath = z.string().describe('A path from the top of the data folder.');
export const Limit = z.coerce
  .number('use a whole number')
  .int('use a whole number')
  .min(0)
  .optional()
  .describe('The most to return.');

const Diagnostics = z.array(
  z.object({
    path: z.string(),
    line: z.int(),
    severity: z.enum(['error', 'warning']),
    code: z.string(),
    message: z.string(),
  }),
);

/** These two show more than their files do: built-in agents, and what the settings say of each. */
const ROSTER = {
  agents: { list: listAgents, facts: AgentFacts },
  bots: { list: listBots, facts: BotFacts },
};

async function viewOf(
  hub: Hub,
  name: keyof typeof collections,
): Promise<Pick<CollectionView, 'get' | 'list'>> {
  const { team } = hub;
  if (name === 'tasks') return shelfOf(hub).view();
  if (name !== 'agents' && name !== 'bots') return team.views.collection(name);
  const items: Item[] = ROSTER[name].list(team);
  return {
    get: (id) => items.find((item) => item.id === id),
    list: ({ where = {}, limit, offset } = {}) =>
      items
        .filter((item) => hasFields(item, where as Fields))
        .slice(offset)
        .slice(0, limit),
  };
}

export const collectionActions = (Object.keys(collections) as (keyof typeof collections)[]).flatMap(
  (name) => {
    const facts = name === 'agents' || name === 'bots' ? ROSTER[name].facts.shape : {};
    const Item: z.ZodType = z
      .object({ id: z.string(), path: z.string(), ...facts })
      .and(collections[name].schema);
    return [
      defineAction({
        method: 'GET',
        route: name,
        summary: `List ${name}, by id. Any other parameter is a field that must have, or hold, that value.`,
        input: z.object({ limit: Limit, offset: Limit.describe('How many to skip.') }).catchall(z.string()),
        output: z.array(Item),
        run: async (hub, { limit, offset, ...where }) =>
          (await viewOf(hub, name)).list({ where, limit, offset }),
      }),
      defineAction({
        method: 'GET',
        route: `${name}/{id}`,
        summary: `Get one of ${name}.`,
        input: z.object({ id: z.string() }),
        output: Item,
        async run(hub, { id }) {
          const item = (await viewOf(hub, name)).get(id);
          if (!item)
            throw new CrewfoldError(
              'not-found',
              'no-item',
              `There is nothing with the id "${id}" in ${name}.`,
            );
          return item;
        },
      }),
    ];
  },
);

export const search = defineAction({
  method: 'GET',
  route: 'search',
  summary: 'Search by words, in any script. Best first.',
  input: z.object({
    q: z.string('say what to search for'),
    in: z.string().optional().describe('A collection, or `files` for what is in none.'),
    limit: Limit,
  }),
  output: z.array(
    z.object({
      id: z.string(),
      path: z.string(),
      collection: z.string(),
      score: z.number(),
      standing: z.enum(['past', 'waiting']).optional().describe('Of a fact that does not hold now.'),
    }),
  ),
  async run(hub, { q, in: collection, limit }) {
    if (collection !== 'facts') return hub.team.views.search(q, { in: collection || undefined, limit });
    const { hits } = await recall(hub, { text: q, reader: 'user', limit: limit ?? 10, everything: true });
    return hits.map(({ fact, score }) => {
      const standing = standingOf(fact);
      return { id: fact.id, path: fact.path, collection, score, ...(standing !== 'true' && { standing }) };
    });
  },
});

export const check = defineAction({
  method: 'GET',
  route: 'check',
  summary: 'List everything that is wrong with any file.',
  input: z.object({}),
  output: Diagnostics,
  run: async (hub) => [
    ...hub.team.check(),
    ...(await checkRoster(hub.team, TOOLS)),
    ...(await checkSchedules(hub)),
    ...(await checkWatches(hub.team)),
    ...(hub.link?.diagnostics() ?? []),
  ],
});

const Links = z.array(z.object({ path: z.string(), line: z.int() }));

export const links = defineAction({
  method: 'GET',
  route: 'links',
  summary: 'List the links in a Markdown file, and the links to it.',
  input: z.object({ path: FolderPath }),
  output: z.object({ links: Links, backlinks: Links }),
  run: async ({ team: { views } }, { path }) => ({
    links: await views.links(checkedPath(path)),
    backlinks: await views.backlinks(path),
  }),
});

export const set = defineAction({
  method: 'POST',
  route: 'set',
  summary: 'Patch fields of one file, leaving every other byte alone.',
  input: z.strictObject({
    path: FolderPath,
    fields: z.record(z.string(), z.unknown()).default({}).describe('New values. A key may be a dotted path.'),
    unset: z.array(z.string()).default([]).describe('Keys to remove.'),
  }),
  conceals: ['fields', 'unset'],
  output: z.object({ path: z.string(), diagnostics: Diagnostics }),
  async run(hub, { path, fields, unset }) {
    const removed = Object.fromEntries(unset.map((key) => [key, undefined]));
    const builtIn = allAgents(hub.team).find((agent) => agent.builtIn && agent.path === path);
    if (builtIn) await changeFields(hub.team, builtIn, { ...fields, ...removed });
    const diagnostics = builtIn ? [] : await hub.team.set(path, { ...fields, ...removed });
    return { path, diagnostics };
  },
});
