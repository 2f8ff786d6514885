import type { z } from 'zod';
import type { Action } from './action.ts';
import { approvalActions } from './approvals.ts';
import { backupActions } from './backup.ts';
import { brainActions } from './brains.ts';
import { channelActions } from './channels.ts';
import { conversationActions } from './conversations.ts';
import { answerDeletions, deletions } from './deletions.ts';
import { listDevices, renameDevice, revokeDevice, status, takeHost, token } from './devices.ts';
import { check, collectionActions, links, search, set } from './files.ts';
import { diff, history, restore, show, undo } from './history.ts';
import { inboxActions } from './inbox.ts';
import { machineActions } from './machines.ts';
import { embeddingActions } from './memory/embeddings.ts';
import { factActions } from './memory/facts.ts';
import { mcpActions } from './memory/mcp.ts';
import { recallActions } from './memory/recall.ts';
import { tidyActions } from './memory/tidy.ts';
import { transferActions } from './memory/transfer.ts';
import { mirrorActions } from './mirror.ts';
import { join, pair, redeem } from './pairing.ts';
import { scheduleActions } from './schedules.ts';
import { successionActions } from './succession.ts';
import { taskActions } from './tasks.ts';
import { teamActions } from './team.ts';
import { turnActions } from './turns.ts';
import { usage } from './usage.ts';
import { vaultActions } from './vault.ts';
import { watchActions } from './watches.ts';

const named = {
  ...{ search, check, links, set },
  ...{ history, show, diff, undo, restore },
  ...turnActions,
  ...conversationActions,
  ...brainActions,
  ...teamActions,
  ...vaultActions,
  ...embeddingActions,
  ...factActions,
  ...mcpActions,
  ...recallActions,
  ...tidyActions,
  ...transferActions,
  ...channelActions,
  usage,
  ...approvalActions,
  ...machineActions,
  ...scheduleActions,
  ...taskActions,
  ...watchActions,
  ...{ status, takeHost, token, pair, redeem, join, deletions, answerDeletions },
  ...{ listDevices, renameDevice, revokeDevice },
};

export const actions: readonly Action[] = [
  ...inboxActions,
  ...successionActions,
  ...mirrorActions,
  ...backupActions,
  ...Object.values(named),
  // Last, since their routes take any id.
  ...collectionActions,
];

export type ResultOf<Name extends keyof typeof named> = z.output<(typeof named)[Name]['output']>;
