export const tidyActions = {};
