export const vaultActions = {};
