import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

// Time limits only catch a test that hangs; speed is measured in bench/.
const limits = {
  testTimeout: 120_000,
  hookTimeout: 120_000,
  expect: { poll: { timeout: 60_000, interval: 10 } },
};

const clis = { ...limits, name: 'clis', include: ['test/clis/*.test.ts'], globalSetup: 'test/e2e/build.ts' };

export default defineConfig({
  test: {
    // Most of them wait on other processes.
    maxWorkers: Math.max(2, availableParallelism() - 1),
    projects: [
      { test: { ...limits, name: 'unit', include: ['test/**/*.test.ts'], exclude: ['test/{e2e,clis}/**'] } },
      {
        test: {
          ...limits,
          name: 'e2e',
          include: ['test/e2e/**/*.test.ts'],
          globalSetup: 'test/e2e/build.ts',
        },
      },
      // Only `npm run test:clis` sets the variable, having installed the CLIs and cut off the network.
      ...(process.env.TEST_CLIS ? [{ test: clis }] : []),
    ],
  },
});
