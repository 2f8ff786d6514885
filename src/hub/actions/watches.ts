export const watchActions = {};
