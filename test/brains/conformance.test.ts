import { describe } from 'vitest';
import { API_KINDS } from '../../src/brains/settings.ts';
import { conformance } from './conformance.ts';
import { KEY } from './harness.ts';

describe.each(API_KINDS)('a brain of kind %s', (kind) => {
  conformance({
    prepare: (url) => ({
      settings: { name: 'mind', kind, url, model: 'scripted', keyEnv: 'MIND_KEY' },
      env: { MIND_KEY: KEY },
    }),
    otherModel: ['other', 'other'],
    steers: true,
    countsTokens: true,
  });
});
