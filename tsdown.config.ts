import { defineConfig } from 'tsdown';

export default defineConfig({
  entry: { cli: 'src/cli/main.ts', engine: 'src/engine/index.ts' },
  platform: 'node',
  fixedExtension: false,
  dts: true,
  checks: { pluginTimings: false },
});
