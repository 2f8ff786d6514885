import { expect } from 'vitest';
import { newTeam, TestDevice } from './crewfold.ts';

export const agentFile = (id: string, fields: string) => ({
  [`agents/${id}.md`]: `---\n${fields}\n---\nHelp.\n`,
});

/** A serving host, and a device called `laptop` that has joined it and is not serving yet. */
export async function hostAndLaptop(files: Record<string, string> = {}, ...serveFlags: string[]) {
  const host = await newTeam(files);
  const hub = await host.serve(...serveFlags);
  const laptop = new TestDevice();
  await laptop.json('join', (await host.json('pair')).url, '--name', 'laptop');
  const headers = { authorization: `Bearer ${(await host.json('token')).token}` };
  /** Waits until the host sees the laptop so. */
  const sees = (expected: object) =>
    expect
      .poll(
        async () => ((await (await fetch(`${hub.origin}/api/machines`, { headers })).json()) as object[])[1],
      )
      .toMatchObject(expected);
  return { host, hub, laptop, sees, headers };
}
