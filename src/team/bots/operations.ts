import { edit } from '../agents/edit.ts';
import { addChannel, removeChannel } from '../channels/operations.ts';
import { scheduleOperations } from '../schedules/operations.ts';
import { give, share } from '../skills/give.ts';
import { watchOperations } from '../watches/operations.ts';
import { add } from './add.ts';
import { remove } from './delete.ts';
import type { Operation } from './operation.ts';
import { archive, makeMain, pin, promote, restore, unpin, unseat } from './seats.ts';

export const OPERATIONS: readonly Operation[] = [
  add,
  edit,
  promote,
  unseat,
  pin,
  unpin,
  makeMain,
  archive,
  restore,
  remove,
  give,
  share,
  addChannel,
  removeChannel,
  ...scheduleOperations,
  ...watchOperations,
];
