import { mkdirSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, join } from 'node:path';
import type { Machines } from '../../team/machines/machines.ts';
import type { Hub } from '../hub.ts';

/** Called once for each hub. */
export function machinesOf(hub: Hub): Machines {
  return {
    whyAway({ id, machines = [] }) {
      const names = ['*', 'local', hub.device.id, hostname().toLowerCase()];
      if (machines.length === 0 || machines.some((name) => names.includes(name.trim().toLowerCase()))) return;
      return `${id} runs only on ${machines.join(', ')}, and the host is ${hostname()}. Change \`machines\` in its file.`;
    },
    subscribe: () => () => {},
    think: (_agent, wanted, request) => hub.brains.think(wanted, request),
    async workbench(_agent, _machine, scope, watching) {
      const folder = scope.folder || join(hub.site.scratch, basename(scope.by));
      if (!scope.folder) mkdirSync(folder, { recursive: true });
      return (await import('../../workbench/open.ts')).openWorkbench(
        hub.site,
        { ...scope, folder },
        watching,
      );
    },
  };
}
