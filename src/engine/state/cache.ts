/** Derived data that makes a start quick. Any entry may be missing, old or damaged, and no answer changes. */
export interface Cache {
  /** `undefined` if the entry is missing or fails its checksum. */
  read(name: string): Promise<Uint8Array | undefined>;
  /** Never rejects: a cache that cannot be written only makes the next start slower. */
  write(name: string, bytes: Uint8Array): Promise<void>;
}

export const noCache: Cache = { read: async () => undefined, write: async () => {} };
