import { CrewfoldError } from '../../engine/errors.ts';
import type { Agent } from '../../team/agents/agent.ts';
import type { Machines } from '../../team/machines/machines.ts';
import { thinkingOf } from '../../team/turns/thinking.ts';
import type { Hub } from '../hub.ts';
import { Binding } from './binding.ts';
import { openHere } from './open-here.ts';
import { Roster } from './roster.ts';

/** Called once for each hub. */
export function machinesOf(hub: Hub): Machines & { roster: Roster } {
  const roster = new Roster(hub.device, hub.closed);
  const of = (agent: Agent | undefined) => new Binding(roster, agent);
  const ownBrains = () => hub.brains.list().flatMap(({ absent, settings }) => (absent ? [] : settings.name));
  return {
    roster,
    list: () =>
      roster.list().map((machine) => (machine.host ? { ...machine, brains: ownBrains() } : machine)),
    find(agent, machine) {
      const found = of(agent).find(machine);
      if (found instanceof CrewfoldError) throw found;
      return found;
    },
    homeOf: (agent) =>
      of(agent)
        .home.map((found, at) =>
          found instanceof CrewfoldError ? agent.machines?.[at] : roster.labelOf(found.id),
        )
        .join(' or '),
    whyAway: (agent, machine, wanted = agent && thinkingOf(agent, 'dialog', '').wanted) =>
      of(agent).whyAway(machine, wanted),
    subscribe: (listener) => roster.subscribe(listener),
    think: (agent, wanted, request) => hub.brains.think(wanted, request, (name) => of(agent).lenders(name)),
    preview: (agent, wanted, request) => hub.brains.preview(wanted, request, of(agent).lenders),
    async workbench(agent, named, scope, watching) {
      const place = of(agent).placeFor(named, scope.folder);
      const machine = { id: place.id, name: roster.labelOf(place.id), host: place.host };
      const link = roster.linkTo(place);
      if (link) return { ...(await link.workbench(scope, watching)), machine };
      const bench = await openHere(hub.site, scope, watching);
      const { folder, briefing, tools } = bench;
      return {
        folder,
        briefing,
        tools,
        close: () => bench.close(),
        machine,
        lost: new AbortController().signal,
      };
    },
  };
}
