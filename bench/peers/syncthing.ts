import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Corpus } from '../corpus/corpus.ts';
import { tempFolder } from '../harness/cleanup.ts';
import { freePort, jsonClient, LOOPBACK } from '../harness/network.ts';
import { Program, run, withPath } from '../harness/program.ts';
import { until } from '../harness/timing.ts';

const FOLDER = 'bench';
const API_KEY = randomUUID();
/** How many looks in a row must find nothing new before the two count as in sync. */
const CALM_LOOKS = 4;

interface Instance {
  id: string;
  home: string;
  root: string;
}

interface Ports {
  port: number;
  apiPort: number;
}

interface FolderStatus {
  state: string;
  localFiles: number;
  needTotalItems: number;
  sequence: number;
  remoteSequence: Record<string, number> | null;
}

/** Two instances that share a folder, with the lowest delays that Syncthing accepts and its flushes left on. */
export class SyncthingPair {
  private constructor(
    readonly first: Instance,
    readonly second: Instance,
    private readonly files: number,
  ) {}

  /** Both start with the files, since Syncthing's first sync is not what is measured. */
  static async create(corpus: Corpus): Promise<SyncthingPair> {
    const instance = async (): Promise<Instance> => {
      const home = tempFolder();
      await run(...syncthing(home, 'generate', '--no-port-probing'));
      const id = (await run(...syncthing(home, 'device-id'))).trim();
      return { id, home, root: corpus.writeTo(join(home, 'folder')) };
    };
    const pair = new SyncthingPair(await instance(), await instance(), corpus.files.length);
    for (const program of await pair.start()) await program.stop();
    return pair;
  }

  /** Resolves once both are connected, in sync and idle. */
  async start(): Promise<[Program, Program]> {
    const withPorts = async (it: Instance) => ({ ...it, port: await freePort(), apiPort: await freePort() });
    const both = [await withPorts(this.first), await withPorts(this.second)] as const;
    // One after the other: a first dial that finds nobody is repeated only much later.
    const first = await launch(both[0], both);
    const second = await launch(both[1], both);

    let [last, calm] = ['', 0];
    const inSync = async () => {
      const [a, b] = [await first.status(), await second.status()];
      const idle = [a, b].every(
        (it) => it.state === 'idle' && it.needTotalItems === 0 && it.localFiles === this.files,
      );
      const told =
        a.remoteSequence?.[this.second.id] === b.sequence && b.remoteSequence?.[this.first.id] === a.sequence;
      const seen = `${a.sequence} ${b.sequence}`;
      calm = idle && told && seen === last && (await first.isConnected(this.second.id)) ? calm + 1 : 0;
      last = seen;
      return calm >= CALM_LOOKS;
    };
    await until('Syncthing is in sync', inSync, { everyMs: 250, withinMs: 1_800_000 });
    return [first.program, second.program];
  }
}

/** `STMONITORED` leaves out the supervising process, so that there is one process to measure. */
const syncthing = (home: string, ...args: string[]) =>
  [
    ['syncthing', ...args, '--home', join(home, 'state')],
    withPath({ HOME: home, STMONITORED: 'yes' }),
  ] as const;

async function launch(self: Instance & Ports, both: readonly (Instance & Ports)[]) {
  writeFileSync(join(self.home, 'state/config.xml'), configOf(self, both));
  const program = new Program(
    ...syncthing(self.home, 'serve', '--no-browser', '--no-restart', '--no-upgrade'),
  );
  const api = jsonClient(`http://${LOOPBACK}:${self.apiPort}/rest`, { 'x-api-key': API_KEY });
  const status = () => api<FolderStatus>(`db/status?folder=${FOLDER}`);
  await until('Syncthing answers', () => {
    program.requireRunning();
    return status().then(Boolean, () => false);
  });
  const isConnected = async (id: string) => {
    const all = await api<{ connections: Record<string, { connected: boolean }> }>('system/connections');
    return all.connections[id]?.connected;
  };
  return { program, status, isConnected };
}

function configOf(self: Instance & Ports, both: readonly (Instance & Ports)[]): string {
  const path = self.root.replace(/[&<"]/g, (character) => `&#${character.charCodeAt(0)};`);
  const off = [
    'globalAnnounceEnabled',
    'localAnnounceEnabled',
    'announceLANAddresses',
    'relaysEnabled',
    'natEnabled',
    'crashReportingEnabled',
    'startBrowser',
    'setLowPriority',
  ];
  const device = ({ id, port }: Instance & Ports) =>
    `<device id="${id}"><address>tcp://${LOOPBACK}:${port}</address></device>`;
  return `<configuration version="51">
  <folder id="${FOLDER}" path="${path}" type="sendreceive" fsWatcherEnabled="true" fsWatcherDelayS="0.01">
    ${both.map(({ id }) => `<device id="${id}"/>`).join('')}
    <pullerDelayS>0</pullerDelayS>
  </folder>
  ${both.map(device).join('')}
  <gui enabled="true" tls="false"><address>${LOOPBACK}:${self.apiPort}</address><apikey>${API_KEY}</apikey></gui>
  <options>
    <listenAddress>tcp://${LOOPBACK}:${self.port}</listenAddress>
    ${off.map((name) => `<${name}>false</${name}>`).join('')}
    <stunKeepaliveStartS>0</stunKeepaliveStartS>
    <urAccepted>-1</urAccepted>
    <autoUpgradeIntervalH>0</autoUpgradeIntervalH>
  </options>
</configuration>`;
}
