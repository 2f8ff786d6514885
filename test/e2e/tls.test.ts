import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { type AddressInfo, connect, createServer as createTcpServer, type Server } from 'node:net';
import { join } from 'node:path';
import { createServer } from 'node:tls';
import { generate } from 'selfsigned';
import { expect, onTestFinished, test } from 'vitest';
import { newCertificate } from '../../src/device/certificate.ts';
import { newTeam, TestDevice } from '../support/crewfold.ts';
import { tempFolder } from '../support/temp.ts';

const ANY_PORT = '127.0.0.1:0';
const failure = (code: number, text: string) => ({ code, stderr: expect.stringContaining(text) });

async function listening(server: Server, port: string | number = 0): Promise<number> {
  await once(server.listen(Number(port), '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return (server.address() as AddressInfo).port;
}

async function certificateFiles() {
  const altNames = [{ type: 7 as const, ip: '127.0.0.1' }];
  const extensions = [{ name: 'subjectAltName' as const, altNames }];
  const made = await generate(undefined, { keyType: 'ec', algorithm: 'sha256', extensions });
  const folder = tempFolder({ cert: made.cert, key: made.private });
  return { cert: join(folder, 'cert'), key: join(folder, 'key') };
}

test('--listen adds TLS with a pinned certificate, and is remembered until --no-listen', async () => {
  const host = await newTeam();
  let hub = await host.serve('--listen', ANY_PORT);
  const { url } = await host.json('pair');
  expect(url).toMatch(/^https:\/\/127\.0\.0\.1:\d+\/pair#[\w-]+\.[\w-]{43}$/);
  await expect(fetch(url.replace('https', 'http'))).rejects.toThrow();
  const laptop = new TestDevice();
  await laptop.json('join', url);
  await laptop.serve();

  await hub.stop();
  laptop.write({ 'a.md': 'A' });
  hub = await host.serve();
  await expect.poll(() => host.read('a.md')).toBe('A');
  expect(new URL((await laptop.json('pair')).url).origin).toBe(new URL(url).origin);

  await hub.stop();
  hub = await host.serve('--no-listen');
  expect(new URL((await host.json('pair')).url).origin).toBe(hub.origin);
  await expect(once(connect(Number(new URL(url).port), '127.0.0.1'), 'connect')).rejects.toThrow('REFUSED');
});

test('a server with another certificate is refused before a byte is sent to it', async () => {
  const host = await newTeam();
  const hub = await host.serve('--listen', ANY_PORT);
  const laptop = await host.joinedBy();
  const { url } = await host.json('pair');
  await hub.stop();
  let received = 0;
  const other = createServer(await newCertificate(), (socket) =>
    socket.on('error', () => {}).on('data', (bytes) => (received += bytes.length)),
  );
  await listening(other, new URL(url).port);

  const refusal = 'does not have the certificate that the pairing link named';
  expect(await new TestDevice().run('join', url)).toMatchObject(failure(1, refusal));
  await laptop.serve();
  await expect.poll(async () => (await laptop.json('status')).problem).toContain(refusal);
  expect(await laptop.run('pair')).toMatchObject(failure(1, refusal));
  expect(received).toBe(0);

  await host.serve();
  expect((await host.json('status')).problem).toContain('another program has that port');
});

test.each(['--tls-cert', '--public-url'])('with %s the certificate gets the usual checks', async (flag) => {
  const { cert, key } = await certificateFiles();
  const host = await newTeam({ 'a.md': 'A' });
  if (flag === '--tls-cert') await host.serve('--listen', ANY_PORT, flag, cert, '--tls-key', key);
  else {
    const proxy = createServer({ cert: readFileSync(cert), key: readFileSync(key) }, (outer) => {
      const inner = connect(Number(new URL(hub.origin).port), '127.0.0.1').on('error', () => {});
      outer
        .on('error', () => {})
        .pipe(inner)
        .pipe(outer);
    });
    const hub = await host.serve(flag, `https://127.0.0.1:${await listening(proxy)}`);
  }
  const { url } = await host.json('pair');
  const laptop = new TestDevice();
  expect(await laptop.run('join', url)).toMatchObject(failure(1, 'is not trusted'));
  laptop.env.NODE_EXTRA_CA_CERTS = cert;
  await laptop.json('join', url);
  expect(laptop.read('a.md')).toBe('A');
});

test('an address or certificate that cannot be used is named, and not remembered', async () => {
  const host = await newTeam();
  const taken = await listening(createTcpServer());
  for (const [flags, code, text] of [
    [['--listen', '4748'], 2, 'Use an address of this machine'],
    [['--public-url', 'http://127.0.0.1'], 2, 'Use an HTTPS origin'],
    [['--tls-cert', 'cert.pem'], 2, 'together'],
    [['--listen', `127.0.0.1:${taken}`], 1, 'another program has that port'],
    [['--listen', ANY_PORT, '--tls-cert', 'no.pem', '--tls-key', 'no.key'], 1, 'no.pem'],
  ] as const) {
    expect(await host.run('serve', '--port', '0', ...flags)).toMatchObject(failure(code, text));
  }
  expect((await host.json('pair')).url).toMatch(/^http:/);
});
