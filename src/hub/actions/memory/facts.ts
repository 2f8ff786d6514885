import { z } from 'zod';
import { definitionOf } from '../../../team/agents/definitions.ts';
import { changeFact, forgetFact } from '../../../team/memory/change.ts';
import { Fact } from '../../../team/memory/fact.ts';
import { GROUPS, groupFolder } from '../../../team/memory/groups.ts';
import { Amendment, FactId, Saying } from '../../../team/memory/input.ts';
import { dayAsOf } from '../../../team/memory/recall/as-of.ts';
import { answerFact, rememberFact } from '../../../team/memory/remember.ts';
import { Remembered } from '../../../team/memory/remembered.ts';
import { holds, standingOf } from '../../../team/memory/standing.ts';
import { pathOf, restoreFact, Version, versionsOf } from '../../../team/memory/versions.ts';
import { idOf, noFact, THE_USER } from '../../../team/memory/writer.ts';
import type { Hub } from '../../hub.ts';
import { defineAction } from '../action.ts';

const Flag = z.union([z.boolean(), z.stringbool()]).optional();
const Owner = z.string().min(1).describe('The one agent that may see it.');
const Which = z.strictObject({ id: FactId });

const Item = z.object({ id: z.string(), path: z.string(), group: z.string(), text: z.string() }).and(Fact);
const Problems = z.array(z.object({ path: z.string(), line: z.number(), message: z.string() }));
const Written = Remembered.extend({
  id: z.string(),
  path: z.string(),
  text: z.string(),
  isChanged: z.boolean(),
});

const writing = { method: 'POST', output: Written } as const;
const conceals = ['text', 'title', 'about', 'tags'];

const ownerOf = async ({ team }: Hub, name: string) => (await definitionOf(team, name)).id;

const placeOf = (group: string) => (GROUPS.includes(group) ? GROUPS.indexOf(group) : GROUPS.length);

const listFacts = defineAction({
  method: 'GET',
  route: 'memory/list',
  summary: 'List the facts that are true, by group.',
  input: z
    .object({
      group: z.string().optional(),
      asOf: z.string().optional().describe('Those that held on this day, or at the end of this month.'),
      past: Flag.describe('Those that are no longer true.'),
      waiting: Flag.describe('Those that wait for a yes.'),
    })
    .refine(
      ({ asOf, past, waiting }) => [asOf, past, waiting].filter(Boolean).length < 2,
      'give only one of as-of, past and waiting',
    ),
  output: z.object({
    facts: z.array(Item),
    waiting: z.number().describe('How many facts wait for a yes.'),
    problems: Problems.describe('What `check` says of the files in `memory/`.'),
  }),
  run({ team }, { group, asOf, past, waiting }) {
    const day = asOf === undefined ? undefined : dayAsOf(team, asOf);
    const standing = past ? 'past' : waiting ? 'waiting' : 'true';
    const all = team.views.collection('facts').list();
    const groups = new Set(all.map((fact) => fact.group));
    const wanted = [...groups].filter((it) => group === undefined || groupFolder(it) === groupFolder(group));
    return {
      facts: all
        .filter(
          (fact) => wanted.includes(fact.group) && (day ? holds(fact, day) : standingOf(fact) === standing),
        )
        .sort((a, b) => placeOf(a.group) - placeOf(b.group)),
      waiting: all.filter((fact) => standingOf(fact) === 'waiting').length,
      problems: team.views.diagnostics('facts'),
    };
  },
});

const showFact = defineAction({
  method: 'GET',
  route: 'memory/show',
  summary: 'Show a fact with its origin and its versions, a forgotten one too.',
  input: z.object({ id: FactId }),
  output: z.object({
    id: z.string(),
    state: Version.shape.state,
    fact: Item.nullable(),
    versions: z.array(Version).describe('Newest first.'),
    problems: Problems,
  }),
  async run({ team }, input) {
    const path = pathOf(team, input.id);
    const id = idOf(path);
    const fact = team.views.collection('facts').get(id) ?? null;
    const [versions, exists] = [await versionsOf(team, path), team.queue.files.has(path)];
    if (!exists && versions.length === 0) throw noFact(input.id);
    const problems = team.views.diagnostics('facts').filter((it) => it.path === path);
    const state = fact ? standingOf(fact) : exists ? ('unreadable' as const) : ('forgotten' as const);
    return { id, state, fact, versions, problems };
  },
});

export const factActions = {
  listFacts,
  showFact,
  rememberFact: defineAction({
    ...writing,
    conceals,
    route: 'memory/remember',
    summary: 'Remember a fact, unless it is known already.',
    input: z.strictObject({ ...Saying.shape, private: Owner.optional() }),
    run: async (hub, input) =>
      rememberFact(hub.team, THE_USER, {
        ...input,
        private: input.private && (await ownerOf(hub, input.private)),
      }),
  }),
  changeFact: defineAction({
    ...writing,
    conceals,
    route: 'memory/change',
    summary: 'Change a fact. With `private: null` it is shared, and with `until: null` it is true again.',
    input: z
      .strictObject({ ...Amendment.shape, until: Amendment.shape.until.nullable(), private: Owner.nullish() })
      .refine(
        (input) => Object.values(input).filter((it) => it !== undefined).length > 1,
        'say what to change',
      ),
    run: async (hub, input) =>
      changeFact(hub.team, THE_USER, {
        ...input,
        private: input.private && (await ownerOf(hub, input.private)),
      }),
  }),
  forgetFact: defineAction({
    ...writing,
    route: 'memory/forget',
    summary: 'Remove a fact. Its versions stay in history.',
    input: Which,
    run: ({ team }, { id }) => forgetFact(team, THE_USER, id),
  }),
  confirmFact: defineAction({
    ...writing,
    route: 'memory/yes',
    summary: 'Confirm a fact that waits.',
    input: Which,
    run: ({ team }, { id }) => answerFact(team, id, true),
  }),
  declineFact: defineAction({
    ...writing,
    route: 'memory/no',
    summary: 'Forget a fact that waits.',
    input: Which,
    run: ({ team }, { id }) => answerFact(team, id, false),
  }),
  restoreFact: defineAction({
    ...writing,
    route: 'memory/restore',
    summary: 'Bring back a version of a fact.',
    input: Which.extend({
      version: z.coerce
        .string()
        .optional()
        .describe('Its number or its commit. By default the last readable one.'),
    }),
    run: ({ team }, { id, version }) => restoreFact(team, id, version),
  }),
};
