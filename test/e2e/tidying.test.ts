import { expect, test } from 'vitest';
import { newTeam } from '../support/crewfold.ts';
import { MOVED, RETIRE } from '../team/memory/tidy/host.ts';

test('a tidying that is killed loses nothing, and a replica has the host do it', async () => {
  const host = await newTeam(MOVED);
  const [name, input] = RETIRE;
  const model = await host.addBrain(({ index, toolResults }) => {
    if (toolResults.length === 0) return { calls: [{ name, input }] };
    return index === 1 ? { fail: 'hang' } : { text: 'Done.' };
  });
  const killed = host.start('memory', 'tidy');
  await expect.poll(() => model.requests.length).toBe(2);
  killed.child.kill('SIGKILL');
  await killed.ended;
  expect(host.read('memory/places/berlin.md')).toBe(MOVED['memory/places/berlin.md']);

  await host.serve();
  const laptop = await host.joinedBy();
  const { stdout } = await laptop.run('memory', 'tidy');
  expect(stdout).toMatch(/Retired places\/berlin for places\/lisbon.*crewfold undo t-/s);
  expect(laptop.read('memory/places/berlin.md')).toContain('replacedBy: places/lisbon');
});
