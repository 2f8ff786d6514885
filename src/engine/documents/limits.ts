/** Longer frontmatter is an error. Counted in UTF-16 units; the body has no such limit. */
export const MAX_FRONTMATTER_LENGTH = 1024 * 1024;

/** Lists and maps inside one another, in YAML and in JSON. */
export const MAX_NESTING = 64;

/** What all YAML aliases of a file may stand for together: one for each value and each character. */
export const MAX_ALIAS_EXPANSION = 100_000;

/** Further warnings about one file are left out. An error never is. */
export const MAX_WARNINGS = 100;
