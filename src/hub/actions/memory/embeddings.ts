export const embeddingActions = {};
