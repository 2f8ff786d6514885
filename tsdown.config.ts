import { defineConfig } from 'tsdown';

export default defineConfig({
  entry: {
    cli: 'src/cli/main.ts',
    keeper: 'src/cli/keeper.ts',
    'pi-task': 'src/cli/pi/pi-task.ts',
    'pi-run': 'src/cli/pi/pi-run.ts',
    'pi-call': 'src/cli/pi/pi-call.ts',
    engine: 'src/engine/index.ts',
  },
  platform: 'node',
  fixedExtension: false,
  dts: true,
  checks: { pluginTimings: false },
});
