import { z } from 'zod';
import { USER } from '../../engine/changes/change.ts';
import { CrewfoldError } from '../../engine/errors.ts';
import type { Piece } from '../../engine/history/mirror/pieces.ts';
import type { Receiver } from '../../engine/history/mirror/receiver.ts';
import {
  CommitId,
  fromWire,
  Head,
  HOLD_MS,
  Shared,
  toWire,
  WirePiece,
  within,
} from '../history/host-calls.ts';
import { Transfers } from '../history/transfers.ts';
import { type Action, type Call, defineAction } from './action.ts';

const Index = z.int().min(0).describe('Pieces are numbered from 0, and go in order.');

const outgoing = new Transfers<AsyncGenerator<Piece>>();
const incoming = new Transfers<Receiver>();

const deviceOf = ({ caller }: Call): string => (caller.kind === 'replica' ? caller.device : '');

const head = defineAction({
  method: 'POST',
  route: 'mirror/head',
  summary: "Tell where the host's branch stands.",
  callers: ['replica'],
  input: z.strictObject({
    after: CommitId.optional().describe('Wait a while for the branch to move on from this commit.'),
    commit: z.boolean().optional().describe('First commit the edits that are pending.'),
  }),
  output: Head,
  async run(hub, { after, commit }, { signal }) {
    hub.requireHost();
    const { history, device, closed } = hub;
    // A commit that fails is the host's trouble, and its `status` tells of it.
    if (commit) await history.commitPending().catch(() => {});
    if (after) await within(HOLD_MS, [signal, closed], (stop) => history.movedFrom(after, stop));
    const { tip, branch = '' } = history.head();
    return {
      shallow: [],
      ...(tip && history.exchange.shipment(tip)),
      branch,
      term: device.data.host?.term ?? 0,
    };
  },
});

const shared = defineAction({
  method: 'POST',
  route: 'mirror/shared',
  summary: "Name the first of these commits that is in the host's history.",
  callers: ['replica'],
  input: z.strictObject({ commits: z.array(CommitId) }),
  output: Shared,
  async run(hub, { commits }) {
    hub.requireHost();
    return { commit: await hub.history.exchange.firstOnBranch(commits) };
  },
});

const fetch = defineAction({
  method: 'POST',
  route: 'mirror/fetch',
  summary: 'Give one piece of the git objects that lead from the known commits to a tip.',
  callers: ['replica'],
  input: z.strictObject({ tip: CommitId, known: z.array(CommitId).max(16), index: Index }),
  output: WirePiece,
  async run(hub, { tip, known, index }, call) {
    hub.requireHost();
    const { history } = hub;
    // Other branches and stashes are the user's own.
    if (index === 0 && tip !== history.head().tip && !(await history.exchange.firstOnBranch([tip]))) {
      throw new CrewfoldError('not-found', 'unknown-revision', `Commit ${tip} is not on the host's branch.`);
    }
    const start = () => history.exchange.send(tip, known);
    return outgoing.step(hub, { device: deviceOf(call), tip, index }, start, async (pieces) =>
      toWire((await pieces.next()).value),
    );
  },
});

const handOver = defineAction({
  method: 'POST',
  route: 'mirror/hand-over',
  summary: "Take one piece of a former host's commits. After the last, join them to the history by a merge.",
  callers: ['replica'],
  input: z.strictObject({ tip: CommitId, shallow: z.array(CommitId), index: Index, ...WirePiece.shape }),
  output: z.object({ last: z.boolean() }),
  run(hub, { tip, shallow, index, ...piece }, call) {
    hub.requireHost();
    const { history } = hub;
    const device = deviceOf(call);
    const start = () => history.exchange.receive({ tip, shallow }, [history.head().tip ?? []].flat());
    return incoming.step(hub, { device, tip, index }, start, async (receiver) => {
      await receiver.take(fromWire(piece));
      const cause = { author: { ...USER, device }, summary: "Merge the former host's history" };
      if (piece.last) await history.merge(tip, cause);
      return { last: piece.last };
    });
  },
});

export const mirrorActions: readonly Action[] = [head, shared, fetch, handOver];
