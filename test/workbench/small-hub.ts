// Runs one command as a hub would, in a process that a test can kill or give to another user.
import { Approvals } from '../../src/workbench/approvals.ts';
import { runCommand } from '../../src/workbench/run-command.ts';

const { site, user, ...request } = JSON.parse(process.argv[2] ?? '');
if (user) {
  process.setgroups?.([]);
  process.setgid?.(user);
  process.setuid?.(user);
}
const approvals = new Approvals({ read: () => [], write: () => {} });
const order = { ...request, write: true, timeoutSeconds: 600, signal: new AbortController().signal };
process.stdout.write((await runCommand({ ...site, approvals, secret: () => undefined }, order)).output);
