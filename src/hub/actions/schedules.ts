export const scheduleActions = {};
