export const recallActions = {};
