export const transferActions = {};
