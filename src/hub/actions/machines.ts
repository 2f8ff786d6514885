export const machineActions = {};
