const MIB = 1024 * 1024;

/** A larger file stays on disk, but is neither read, synced nor committed. */
export const MAX_FILE_BYTES = 32 * MIB;

/** A larger file is synced and committed whole, and is not parsed, searched or merged. */
export const MAX_TEXT_BYTES = 8 * MIB;

/** Folders nested deeper are left alone. */
export const MAX_PATH_DEPTH = 64;

export const inMebibytes = (bytes: number): string => `${Math.ceil((bytes / MIB) * 10) / 10} MiB`;
