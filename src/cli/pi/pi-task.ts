#!/usr/bin/env node
import { newProgram, runProgram } from '../program.ts';
import { runningCommands } from '../tasks/running.ts';
import { trackingCommands } from '../tasks/tracking.ts';
import { PI } from './dialect.ts';

const program = newProgram('pi-task', '`crewfold task`, with Pi as the brain unless told otherwise.');
runningCommands(program, PI);
trackingCommands(program, PI);
await runProgram(program);
