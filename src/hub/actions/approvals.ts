export const approvalActions = {};
