import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { describe, expect, onTestFinished, test } from 'vitest';
import { runCommand } from '../../src/workbench/run-command.ts';
import { describeSandbox } from '../../src/workbench/sandbox/choose.ts';
import { processesIn } from '../brains/harness.ts';
import { tempFolder, writeFiles } from '../support/temp.ts';
import { benchAt, newBench, newSite, PRIVATE, SANDBOXES, waitingAt, watcher } from './bench.ts';

const NOBODY = 65534;
const STRAYS =
  'setsid sleep 600 & nohup sleep 600 >/dev/null 2>&1 & (setsid sh -c "touch up; exec sleep 600" &);';
const UP = 'until [ -e up ]; do sleep 0.01; done';
const WITH_NODE = { PATH: dirname(process.execPath) };

const asking = (target: object) =>
  `node -e 'http.get(${JSON.stringify(target)}, (it) => it.pipe(process.stdout)).on("error", (it) => console.log(it.code))'`;

async function listening(at: object) {
  const server = createServer((_, response) => response.end('reached')).listen(at);
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  return server.address() as AddressInfo;
}

function smallHub(request: object, temp: string) {
  const script = fileURLToPath(new URL('small-hub.ts', import.meta.url));
  const env = { TMPDIR: temp, TSX_DISABLE_CACHE: '1' };
  return spawn(process.execPath, ['--import', 'tsx', script, JSON.stringify(request)], {
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
}

test.runIf(process.env.TEST_SANDBOXES)('the sandboxes that this machine should have all work', () => {
  expect(SANDBOXES.join()).toBe(process.env.TEST_SANDBOXES);
});

describe.each(SANDBOXES.filter((name) => name !== 'sandbox-exec'))('in %s', (name) => {
  const env = { CREWFOLD_SANDBOX: name };

  test('a command changes its folders, keeps its HOME and /tmp for the task, and changes nothing else', async () => {
    const out = join(tempFolder(), "it's a $(place)");
    const { bash, home, folder } = await newBench({}, { outputs: [out] }, env);
    const before = readdirSync(home);
    const quoted = `"${out.replace('$', '\\$')}"`;
    expect(
      await bash(
        `echo a > a; echo b > ${quoted}/b; echo c > ~/c; echo d > /tmp/d; echo e > /dev/stderr; exit 3`,
      ),
    ).toBe('e\n[Exit code 3.]');
    expect(await bash('cat a ~/c /tmp/d')).toBe('a\nc\nd');
    expect([readdirSync(folder), readdirSync(out)]).toEqual([['a'], ['b']]);
    expect(await bash(`echo x > ../new; echo x > ${home}/diary.md`)).toMatch(/Read-only.*Read-only/s);
    const writable =
      'for it in / /usr /etc /etc/hosts /proc/sys/kernel/core_pattern; do test -w $it && echo $it; done; :';
    expect(await bash(writable)).toBe('');
    expect([readdirSync(home), readFileSync(join(home, 'diary.md'), 'utf8')]).toEqual([before, PRIVATE]);
    expect(await (await newBench({}, {}, env)).bash('ls ~/c /tmp/d 2>/dev/null')).toBe('[Exit code 2.]');
  });

  test('a command sees no home, data, state, key, socket or other process, and has no powers', async () => {
    const { bash, home } = await newBench({}, { network: true }, { ...env, ...WITH_NODE });
    const socketPath = join(tempFolder(), 'socket');
    await listening({ path: socketPath });
    expect(await bash(`ls -A ${home}; grep -rs zebra ${home}; :`)).toBe('project');
    expect(await bash('env; cat /proc/[0-9]*/environ')).not.toContain(PRIVATE);
    expect(await bash('cat /proc/[0-9]*/comm')).toMatch(/^sh\n(bash|cat)$/);
    expect(await bash(asking({ socketPath }))).toBe('ENOENT');
    expect(await bash('test -r /etc/shadow -a -s /etc/shadow')).toBe('[Exit code 1.]');
    expect(await bash('grep -E "^(CapEff|CapBnd|NoNewPrivs)" /proc/self/status')).toMatch(
      /^CapEff:\s0+\nCapBnd:\s0+\nNoNewPrivs:\s1$/,
    );
  });

  test('toolchains in the home folder run, and the logins beside them stay hidden', async () => {
    const place = newSite();
    const { home } = place;
    const programs = {
      '.tool/bin/one': '#!/bin/sh\ncat ~/.tool/lib/word',
      '.local/share/two/bin/two': '#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/../lib/word"',
      'bin/three': '#!/bin/sh\necho three',
    };
    writeFiles(home, { ...programs, '.tool/lib/word': 'one\n', '.local/share/two/lib/word': 'two\n' });
    writeFiles(home, { '.tool/credentials': PRIVATE, '.local/share/other/login': PRIVATE });
    for (const path of Object.keys(programs)) chmodSync(join(home, path), 0o755);
    mkdirSync(join(home, '.local/bin'));
    symlinkSync('../share/two/bin/two', join(home, '.local/bin/two'));
    symlinkSync(join(home, 'diary.md'), join(home, '.local/bin/diary'));
    const PATH = ['.tool/bin', '.local/bin', 'bin', '', 'state/device', 'missing']
      .map((it) => join(home, it))
      .join(':');
    const { bash } = await benchAt({ ...place, site: { ...place.site, env: { ...env, HOME: home, PATH } } });
    expect(await bash(`one; two; three; grep -Rs zebra ${home}; test -w ${home}/bin`)).toBe(
      'one\ntwo\nthree\n[Exit code 1.]',
    );
  });

  test('the network and the rest of the machine take a yes to that very command, each time', async () => {
    const { bash, site, home, events } = await newBench({}, {}, { ...env, ...WITH_NODE });
    const online = asking({
      host: '127.0.0.1',
      port: (await listening({ host: '127.0.0.1', port: 0 })).port,
    });
    const answered = async (command: string, needs: string, yes: boolean) => {
      const result = bash(command, { needs, reason: 'To publish.' });
      const asked = await waitingAt(site);
      expect(asked).toMatchObject({
        kind: 'command',
        what: command,
        why: 'To publish.',
        by: 'tasks/t',
        once: true,
      });
      expect(events.at(-1)).toMatchObject({
        message: expect.stringContaining(`crewfold approve ${asked.id}`),
      });
      site.approvals.answer(asked, yes);
      return result;
    };
    expect(await bash(online)).toMatch(/ECONNREFUSED|ENETUNREACH/);
    expect(await bash(online, { needs: 'network' })).toMatch(/give a `reason`/);
    expect(await bash('rm x\r# harmless', { needs: 'outside', reason: 'Why not' })).toMatch(
      /no control characters/,
    );
    expect(await answered(`${online}; ls -A ${home}`, 'network', true)).toBe('reachedproject');
    expect(events.map(({ type }) => type)).toEqual(['waiting', 'resumed', 'outside']);

    const outside = 'rm ~/diary.md; cd; grep -rls zebra';
    expect(await answered(outside, 'outside', false)).toMatch(/said no/);
    expect(existsSync(join(home, 'diary.md'))).toBe(true);
    expect(await answered(outside, 'outside', true)).toBe('.ssh/id');
    expect(existsSync(join(home, 'diary.md'))).toBe(false);
  });

  test('a scratch folder is the only part of the state that a command sees', async () => {
    const place = newSite({ '../state/work/t/a': '', '../state/work/other/b': '' }, env);
    const { bash } = await benchAt(place, { folder: join(place.site.scratch, 't') });
    expect(await bash('touch c; cd ../..; find . -type f | sort')).toBe('./work/t/a\n./work/t/c');
  });

  test.runIf(process.getuid?.() === 0)('it holds a user who is not root too', async () => {
    const [{ site, home, folder }, temp] = [newSite({}, env), tempFolder()];
    execFileSync('chown', ['-R', `${NOBODY}:${NOBODY}`, dirname(home), temp]);
    const hidden = 'git init -q sub; touch sub/.git/hooks/pre-push; chmod 500 sub/.git/hooks; chmod 100 sub';
    const command = `id -u; touch a ../b; ls -A ..; mkdir -p ~/cache/d; chmod 0 ~/cache; ${hidden}`;
    const { stdout } = smallHub({ site, folder, command, user: NOBODY }, temp);
    expect(await text(stdout)).toMatch(/^65534\n.*Read-only file system\nproject\n$/);
    expect(['a', 'sub/.git/hooks/pre-push'].map((path) => existsSync(join(folder, path)))).toEqual([
      true,
      false,
    ]);
    expect(readdirSync(temp).filter((it) => it.startsWith('crewfold'))).toEqual([]);
  });

  test("a watch's command reads its folder, and tells how it ended", async () => {
    const { site, folder } = newSite({ a: 'one\n' }, env);
    const run = (command: string, more: object) =>
      runCommand(site, { command, timeoutSeconds: 60, signal: watcher().signal, ...more });
    expect(await run('cat a; touch b', { folder })).toMatchObject({
      end: 'exit',
      code: 1,
      output: expect.stringMatching(/^one\n.*Read-only/),
    });
    expect(await run('touch b', {})).toMatchObject({ end: 'exit', code: 0 });
    expect(await run('sleep 600', { timeoutSeconds: 0.05 })).toMatchObject({
      end: 'timeout',
      code: undefined,
    });
    expect(await run('cat ~/diary.md ~/state/*/* 2>&-', { unsandboxed: true })).toMatchObject({
      output: PRIVATE,
    });
  });
});

describe.runIf(process.platform === 'linux').each([...SANDBOXES, 'none'])(
  'with %s, no process outlives',
  (name) => {
    const env = { CREWFOLD_SANDBOX: name };
    const approving = async () => {
      const made = await newBench({}, {}, env);
      const { approvals } = made.site;
      approvals.subscribe(() =>
        approvals.list().forEach((it) => void (it.state === 'waiting' && approvals.answer(it, true))),
      );
      return made;
    };

    test.each(['its command', 'a cancel', 'a close', 'endless output'])('%s', async (cause) => {
      const { bash, bench, folder, stopper } = await approving();
      const last = { 'its command': 'echo done', 'endless output': 'echo first; yes' }[cause];
      const result = bash(`${STRAYS} ${UP}; ${last ?? 'sleep 600'}`);
      await expect.poll(() => existsSync(join(folder, 'up'))).toBe(true);
      if (!last) expect(processesIn(folder).length).toBeGreaterThan(3);
      if (cause === 'a cancel') stopper.abort(new Error('cancelled'));
      if (cause === 'a close') await bench.close();
      expect(await result).toMatch(
        /^done$|^Error: (cancelled|the task has ended)|^first\ny\n.*bytes are left out.*64 MiB of output/s,
      );
      expect((await result).length).toBeLessThan(31_000);
      await expect.poll(() => processesIn(folder)).toEqual([]);
    });

    test('a timeout', async () => {
      const { bash, folder } = await approving();
      expect(await bash(`trap '' TERM; ${STRAYS} sleep 600`, { timeout: 0.5 })).toMatch(
        /Stopped after 0.5 s/,
      );
      await expect.poll(() => processesIn(folder)).toEqual([]);
    });

    test('a killed hub', async () => {
      const [{ site, folder }, temp] = [newSite({}, env), tempFolder()];
      const hub = smallHub(
        { site, folder, command: `${STRAYS} sleep 600`, unsandboxed: name === 'none' },
        temp,
      );
      await expect.poll(() => existsSync(join(folder, 'up'))).toBe(true);
      hub.kill('SIGKILL');
      await expect
        .poll(() => [processesIn(folder), readdirSync(temp).filter((it) => it.startsWith('crewfold'))])
        .toEqual([[], []]);
    });
  },
);

test('with no sandbox, the user is told how to get one and is asked about every command', async () => {
  const env = { CREWFOLD_SANDBOX: 'none' };
  const { bash, bench, site, folder } = await newBench({}, {}, env);
  expect(bench.briefing).toContain('No sandbox works');
  expect(await describeSandbox(env)).toMatch(/No sandbox works.*To get one/);
  for (const yes of [false, true]) {
    const result = bash('touch a; echo "key: $SERVICE_KEY."');
    const asked = await waitingAt(site);
    expect(`${asked.terms} ${asked.why}`).toMatch(/with no sandbox.*To get one/);
    site.approvals.answer(asked, yes);
    expect([await result, existsSync(join(folder, 'a'))]).toEqual([
      yes ? 'key: .' : expect.stringMatching(/said no/),
      yes,
    ]);
  }
  const request = { command: 'true', timeoutSeconds: 60, signal: watcher().signal };
  await expect(runCommand(site, request)).rejects.toMatchObject({ code: 'no-sandbox' });
  await expect(describeSandbox({ CREWFOLD_SANDBOX: 'docker' })).rejects.toThrow(/Use one of bubblewrap/);
});
