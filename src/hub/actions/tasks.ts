export const taskActions = {};
