import { z } from 'zod';
import { CrewfoldError } from '../../engine/errors.ts';
import { Approval } from '../../workbench/approvals.ts';
import type { Hub } from '../hub.ts';
import { defineAction } from './action.ts';

const Id = z.string().trim().min(4, 'give four characters of the id or more');

function find({ site }: Hub, typed: string): Approval {
  const [only, another] = site.approvals.list().filter(({ id }) => id.startsWith(typed));
  if (another)
    throw new CrewfoldError(
      'usage',
      'ambiguous-id',
      `"${typed}" fits several requests. Give more of the id.`,
    );
  if (only) return only;
  const message = `There is no request ${typed} on this device. \`crewfold approve\` lists them, on the device that would do the work.`;
  throw new CrewfoldError('not-found', 'no-request', message);
}

const listApprovals = defineAction({
  method: 'GET',
  route: 'approvals',
  summary: 'List what waits for a yes on this device, and the answers that stand.',
  input: z.object({}),
  output: z.array(Approval),
  run: ({ site }) => site.approvals.list(),
});

const answerApproval = defineAction({
  method: 'POST',
  route: 'approvals/answer',
  summary: "Allow or refuse a request. Only this device's owner can, and no file or paired device.",
  input: z.strictObject({ id: Id, answer: z.boolean() }),
  output: Approval,
  run: (hub, { id, answer }) => hub.site.approvals.answer(find(hub, id), answer),
});

const forgetApproval = defineAction({
  method: 'POST',
  route: 'approvals/forget',
  summary: 'Take an answer back, so that the next use asks again.',
  input: z.strictObject({ id: Id }),
  output: Approval,
  run(hub, { id }) {
    const approval = find(hub, id);
    hub.site.approvals.forget(approval.id);
    return approval;
  },
});

const allowAddress = defineAction({
  method: 'POST',
  route: 'approvals/address',
  summary: 'Let agents on this device fetch pages from one private origin.',
  input: z.strictObject({
    url: z.url({ protocol: /^https?$/, error: 'use a URL such as http://nas.local:8080' }),
  }),
  output: Approval,
  run: ({ site }, { url }) =>
    site.approvals.grant({ kind: 'address', what: new URL(url).origin, by: 'user' }),
});

export const approvalActions = { listApprovals, answerApproval, forgetApproval, allowAddress };
