// The library, with the kinds of file that the hub opens it with.
export { openFolder } from '../../src/engine/index.ts';
export { rank } from '../../src/team/memory/recall/rank.ts';
export { teamCollections } from '../../src/team/team.ts';
