import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Secrets } from '../../src/hub/secrets.ts';
import { cardNumber, githubToken, privateKey } from '../support/secrets.ts';
import { tempFolder } from '../support/temp.ts';

test('a value has one name wherever it stands, after a restart too, and another name on another device', async () => {
  const folder = tempFolder();
  const text = await new Secrets(folder, false).conceal('Try hunter2! there. My password is hunter2!');
  const [, name = ''] =
    /^Try \{\{secret:(\S+)\}\} there\. My password is \{\{secret:\1\}\}$/.exec(text) ?? [];
  const restarted = new Secrets(folder, false);
  expect(restarted.get(name)).toBe('hunter2!');
  expect(await restarted.conceal('hunter2!')).toBe(`{{secret:${name}}}`);
  expect(await new Secrets(tempFolder(), true).conceal('My password is hunter2!')).not.toContain(name);
});

test('concealing loses nothing, and doing it again changes nothing', async () => {
  const secrets = new Secrets(tempFolder(), false);
  const pieces = [
    'password',
    ' is ',
    ': ',
    '=',
    ' ',
    '\n',
    '"',
    '@',
    '://a:',
    '密码是',
    'pin ',
    '4821',
    'hunter2!',
  ];
  const piece = fc.constantFrom(...pieces, githubToken(), cardNumber(), privateKey(), '{{', '}}');
  const property = fc.asyncProperty(fc.array(piece, { maxLength: 12 }), async (parts) => {
    const once = await secrets.conceal(parts.join(''));
    expect(await secrets.conceal(once)).toBe(once);
    expect(once.replace(/\{\{secret:([\w-]+)\}\}/g, (_, name) => secrets.get(name) ?? '')).toBe(
      parts.join(''),
    );
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

test('a text is refused if its secret cannot be stored, and a damaged vault is neither quoted nor overwritten', async () => {
  const missing = new Secrets(join(tempFolder(), 'gone'), false);
  await expect(missing.conceal(githubToken())).rejects.toThrow(/vault\.json/);
  expect(missing.vault.entries).toEqual([]);
  const folder = tempFolder();
  writeFileSync(join(folder, 'vault.json'), 'hunter2!');
  await expect(new Secrets(folder, false).conceal(githubToken())).rejects.toThrow(/^(?!.*hunter2).*damaged/);
});

test("a deposit that comes again does not undo what the host's owner has done since", () => {
  const [host, replica] = [new Secrets(tempFolder(), false).vault, new Secrets(tempFolder(), true).vault];
  host.receive([replica.set('REPLACED', 'first')], 'laptop');
  const deposits = ['REPLACED', 'REMOVED', 'RENAMED'].map((name) => replica.set(name, 'sent'));
  host.receive(deposits, 'laptop', replica.gone);
  expect(host.require('REPLACED').value).toBe('sent');
  host.set('REPLACED', 'newer');
  host.remove('REMOVED');
  host.rename('RENAMED', 'OTHER');
  const before = host.entries;
  host.receive(deposits, 'laptop', replica.gone);
  expect(host.entries).toEqual(before);
});
