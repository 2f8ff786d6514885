export const factActions = {};
