import { z } from 'zod';
import { Entry } from '../../device/vault-file.ts';
import { CrewfoldError } from '../../engine/errors.ts';
import { checkedPath } from '../../engine/files/paths.ts';
import { SECRET_KINDS } from '../../team/secrets/finding.ts';
import { MAX_SECRET_CHARACTERS, SECRET_NAME } from '../../team/secrets/placeholder.ts';
import type { Hub } from '../hub.ts';
import { DEPOSITS_PER_CALL, GIVEN_UP_PER_CALL } from '../vault/courier.ts';
import { moveSecrets } from '../vault/move-secrets.ts';
import { noteClashes } from '../vault/name-taken.ts';
import { type Call, defineAction } from './action.ts';
import { FolderPath } from './files.ts';

const Name = z
  .string('say which secret')
  .regex(SECRET_NAME, 'use up to 64 Latin letters, digits, underscores, dots and dashes');

const Secret = z.object({
  name: z.string(),
  kind: z.string(),
  created: z.string(),
  formerNames: z.array(z.string()).describe('They still work.'),
  from: z.string().optional().describe('The device that sent it.'),
  unsent: z.boolean().describe('This is a replica, and its host does not have the value yet.'),
});

const described = ({ name, kind, created, formerNames, from, owed }: Entry) => ({
  ...{ name, kind, created, formerNames, from },
  unsent: owed !== undefined,
});

/** With the host away, what is owed waits. */
const tellHost = (hub: Hub, { signal }: Call) => hub.link?.sync(signal).catch(() => {});

async function afterTelling(hub: Hub, call: Call, { name }: Entry) {
  await tellHost(hub, call);
  return described(hub.secrets.vault.require(name));
}

const listSecrets = defineAction({
  method: 'GET',
  route: 'vault',
  summary: "List this device's secrets, without their values.",
  input: z.object({}),
  output: z.array(Secret),
  run: ({ secrets }) => secrets.vault.entries.map(described),
});

const getSecret = defineAction({
  method: 'GET',
  route: 'vault/get',
  summary: "Get a value from this device's vault. No other device can.",
  input: z.object({ name: Name }),
  output: z.object({ name: z.string(), value: z.string() }),
  run: ({ secrets }, { name }) => ({ name, value: secrets.vault.require(name).value }),
});

const setSecret = defineAction({
  method: 'POST',
  route: 'vault/set',
  summary: 'Store a value under a name, in place of any that has it. A replica also sends it to its host.',
  input: z.strictObject({
    name: Name,
    value: z
      .string()
      .min(1, 'the value is empty')
      .max(MAX_SECRET_CHARACTERS, 'a value can have at most 65,536 characters')
      .refine((value) => !value.includes('\0'), 'the value is not text'),
  }),
  output: Secret,
  run: (hub, { name, value }, call) => afterTelling(hub, call, hub.secrets.vault.set(name, value)),
});

const renameSecret = defineAction({
  method: 'POST',
  route: 'vault/rename',
  summary: 'Give a secret a new name. The old one goes on working.',
  input: z.strictObject({ name: Name, to: Name }),
  output: Secret,
  run: (hub, { name, to }, call) => afterTelling(hub, call, hub.secrets.vault.rename(name, to)),
});

const removeSecret = defineAction({
  method: 'POST',
  route: 'vault/remove',
  summary: "Remove a secret from this device's vault, for good.",
  input: z.strictObject({ name: Name }),
  output: z.object({ name: z.string(), hostKeeps: z.boolean().describe('The host has a copy of its own.') }),
  run({ secrets, role }, { name }) {
    const { owed } = secrets.vault.remove(name);
    return { name, hostKeeps: role === 'replica' && !owed };
  },
});

const sendSecrets = defineAction({
  method: 'POST',
  route: 'vault/send',
  summary: "Send everything in a replica's vault to its host, as after another device has taken over.",
  input: z.object({}),
  output: z.object({ sent: z.int(), unsent: z.int() }),
  async run(hub, _input, call) {
    if (!hub.link)
      throw new CrewfoldError(
        'failed',
        'not-replica',
        'This device is no replica, so it has no host to send to.',
      );
    const { vault } = hub.secrets;
    vault.mark(vault.entries, true);
    await tellHost(hub, call);
    const unsent = vault.entries.filter(({ owed }) => owed).length;
    return { sent: vault.entries.length - unsent, unsent };
  },
});

const depositSecrets = defineAction({
  method: 'POST',
  route: 'vault/deposit',
  summary: "Put a replica's values in the host's vault. The answer tells nothing about what is there.",
  callers: ['replica'],
  input: z.strictObject({
    deposits: z
      .array(
        Entry.pick({ id: true, created: true, owed: true }).extend({
          name: Name,
          kind: z.enum(SECRET_KINDS),
          value: z.string().min(1),
        }),
      )
      .max(DEPOSITS_PER_CALL),
    givenUp: z
      .array(Entry.shape.id)
      .max(GIVEN_UP_PER_CALL)
      .default([])
      .describe('Ids of values that the replica has replaced or removed. A deposit replaces no other.'),
  }),
  output: z.object({}),
  async run(hub, { deposits, givenUp }, { caller }) {
    hub.requireHost();
    if (caller.kind === 'replica')
      await noteClashes(hub.team.queue, hub.secrets.vault.receive(deposits, caller.device, givenUp));
    return {};
  },
});

const allowFile = defineAction({
  method: 'POST',
  route: 'vault/allow',
  summary: 'Sync and commit a held-back file with what it holds now. A further secret holds it back again.',
  input: z.strictObject({ path: FolderPath }),
  output: z.object({ path: z.string() }),
  async run(hub, { path }, call) {
    await hub.team.allow(checkedPath(path));
    await tellHost(hub, call);
    return { path };
  },
});

const moveFromFile = defineAction({
  method: 'POST',
  route: 'vault/move',
  summary: "Move a file's secrets to the vault, and leave their names in it.",
  input: z.strictObject({ path: FolderPath }),
  output: z.object({ path: z.string(), names: z.array(z.string()) }),
  async run(hub, { path }, call) {
    const names = await moveSecrets(hub.team.queue, hub.secrets, checkedPath(path));
    await tellHost(hub, call);
    return { path, names };
  },
});

export const vaultActions = {
  ...{ listSecrets, getSecret, setSecret, renameSecret, removeSecret },
  ...{ sendSecrets, depositSecrets, allowFile, moveFromFile },
};
