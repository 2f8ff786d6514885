export const mcpActions = {};
