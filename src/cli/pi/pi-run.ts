#!/usr/bin/env node
import { runProgram } from '../program.ts';
import { withPrompt } from '../tasks/typed.ts';
import { call, callProgram } from './call.ts';

const program = callProgram(
  'pi-run',
  'Give Pi a short job with all of its tools, and print its last reply.',
  'high',
);
withPrompt(program).action((dir, words) => call(program, dir, words, { write: true }));
await runProgram(program);
