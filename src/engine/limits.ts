const MIB = 1024 * 1024;

/** A larger file stays on disk, and is left alone. */
export const MAX_LARGE_FILE_BYTES = 16 * 1024 * MIB;

/** A larger file is never held in memory. It is synced by its hash, and not committed. */
export const MAX_FILE_BYTES = 32 * MIB;

/** A larger file is synced and committed whole, and is not parsed, searched or merged. */
export const MAX_TEXT_BYTES = 8 * MIB;

/** Folders nested deeper are left alone. */
export const MAX_PATH_DEPTH = 64;

export const inMebibytes = (bytes: number): string => `${Math.ceil((bytes / MIB) * 10) / 10} MiB`;
