import type { z } from 'zod';
import type { Action } from './action.ts';
import { backupActions } from './backup.ts';
import { answerDeletions, deletions } from './deletions.ts';
import { listDevices, renameDevice, revokeDevice, status, takeHost, token } from './devices.ts';
import { check, collectionActions, links, search, set } from './files.ts';
import { diff, history, restore, show, undo } from './history.ts';
import { inboxActions } from './inbox.ts';
import { mirrorActions } from './mirror.ts';
import { join, pair, redeem } from './pairing.ts';
import { successionActions } from './succession.ts';
import { addBrain, listBrains, removeBrain, say } from './turns.ts';

const named = {
  ...{ search, check, links, set },
  ...{ history, show, diff, undo, restore },
  ...{ say, listBrains, addBrain, removeBrain },
  ...{ status, takeHost, token, pair, redeem, join, deletions, answerDeletions },
  ...{ listDevices, renameDevice, revokeDevice },
};

export const actions: readonly Action[] = [
  ...inboxActions,
  ...successionActions,
  ...mirrorActions,
  ...backupActions,
  ...collectionActions,
  ...Object.values(named),
];

export type ResultOf<Name extends keyof typeof named> = z.output<(typeof named)[Name]['output']>;
