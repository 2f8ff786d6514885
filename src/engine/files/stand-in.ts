/** Content that is kept by its hash, outside memory. */
export interface BlobRef {
  hash: string;
  size: number;
}

const STAND_IN = /^\0crewfold blob ([0-9a-f]{40}) (\d{1,15})$/;
export const STAND_IN_BYTES = { least: 56, most: 71 };

/** The few bytes that travel in place of a large file's. They start with a zero, so they are never text. */
export function standInFor({ hash, size }: BlobRef): Uint8Array {
  return new TextEncoder().encode(`\0crewfold blob ${hash} ${size}`);
}

export function blobRefIn(bytes: Uint8Array | undefined): BlobRef | undefined {
  if (bytes?.[0] !== 0 || bytes.length > STAND_IN_BYTES.most) return undefined;
  const [, hash, size] = STAND_IN.exec(String.fromCharCode(...bytes)) ?? [];
  return hash ? { hash, size: Number(size) } : undefined;
}

export const sizeOf = (bytes: Uint8Array): number => blobRefIn(bytes)?.size ?? bytes.length;
