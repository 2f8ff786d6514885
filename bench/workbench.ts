import type { Corpus } from './corpus/corpus.ts';
import { tempFolder } from './harness/cleanup.ts';
import type { Peers } from './peers/find.ts';
import { SyncthingPair } from './peers/syncthing.ts';
import type { Build } from './product/build.ts';
import { Device, pairingLink } from './product/device.ts';
import { libraryOpener } from './product/library.ts';

function once<T>(make: () => T): () => T {
  let made: { value: T } | undefined;
  return () => {
    made ??= { value: make() };
    return made.value;
  };
}

/** What the rows share. Folders are set up on first use and kept; each row starts its own processes on them. */
export class Workbench {
  constructor(
    readonly corpus: Corpus,
    readonly build: Build,
    readonly peers: Peers,
  ) {}

  readonly newDevice = (): Device => new Device(this.build.cli);

  /** A host with the corpus, and a replica that has joined it. */
  readonly devices = once(async () => {
    const [host, replica] = [this.newDevice(), this.newDevice()];
    this.corpus.writeTo(host.root);
    const hub = await host.serve();
    await replica.run('join', await pairingLink(hub));
    await hub.program.stop();
    return { host, replica };
  });

  /** The corpus, for peers that keep nothing in the folder. */
  readonly plainFolder = once(() => this.corpus.writeTo(tempFolder()));

  readonly syncthing = once(async () =>
    this.peers.Syncthing.missing ? undefined : SyncthingPair.create(this.corpus),
  );

  private readonly opener = once(() => libraryOpener(this.build.library, this.corpus));
  readonly openLibrary = () => this.opener()();
}
