#!/usr/bin/env node
import { runProgram } from '../program.ts';
import { withPrompt } from '../tasks/typed.ts';
import { call, callProgram } from './call.ts';

const program = callProgram(
  'pi-call',
  'Ask one model of Pi, by default read-only, and print its last reply.',
  'off',
);
withPrompt(program.argument('<model>', 'as provider/model')).action(
  (dir, model, words, { allowWrite = false }) => call(program, dir, words, { model, write: allowWrite }),
);
await runProgram(program);
