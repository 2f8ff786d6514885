import { describe } from 'vitest';
import { conformance } from '../brains/conformance.ts';
import { CLIS, signIn } from './clis.ts';

describe.each(CLIS)('$name', (cli) => {
  conformance({
    ...cli,
    prepare: (url, home) => ({
      settings: { name: cli.name, kind: cli.name },
      env: signIn(cli, url, home).env,
    }),
  });
});
