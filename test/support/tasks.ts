import { readdirSync } from 'node:fs';
import type { ResultOf } from '../../src/hub/actions/actions.ts';
import type { TaskActionEvent } from '../../src/hub/actions/tasks.ts';
import { callApi } from '../../src/hub/api-client.ts';
import type { TaskEvent } from '../../src/team/tasks/events.ts';
import { newTeam, type TestDevice } from './crewfold.ts';
import type { ModelRequest, Script } from './model-server.ts';
import { tempFolder } from './temp.ts';

type Input = Record<string, unknown>;
type Result = ResultOf<'taskRun'>;

export const isTask = ({ system }: ModelRequest): boolean => system.includes('You are doing a task');

export const promptOf = ({ messages }: ModelRequest): string =>
  messages.findLast(({ role }) => role === 'user')?.text ?? '';

/** The task actions of a device's hub, which answer many times in the time that a command takes to start. */
export class TaskHub {
  readonly dir = tempFolder();
  hub!: Awaited<ReturnType<TestDevice['serve']>>;
  private token = '';

  constructor(readonly device: TestDevice) {}

  async serve(): Promise<this> {
    this.hub = await this.device.serve();
    this.token ||= (await this.device.json('token')).token;
    return this;
  }

  get<T = ResultOf<'taskStatus'>>(route: string, input: Input = {}): Promise<T> {
    const endpoint = { origin: this.hub.origin, token: this.token };
    return callApi(endpoint, { method: 'GET', route: `tasks/${route}`, input });
  }

  post(route: string, input: Input, emit?: (event: TaskActionEvent) => void, signal?: AbortSignal) {
    const endpoint = { origin: this.hub.origin, token: this.token };
    return callApi<Result>(endpoint, { method: 'POST', route: `tasks/${route}`, input, emit, signal });
  }

  run(prompt: string, input: Input = {}): Promise<Result> {
    return this.post('run', { dir: this.dir, prompt, ...input });
  }

  async start(prompt: string, input: Input = {}): Promise<string> {
    return (await this.run(prompt, { ...input, wait: false })).id;
  }

  async stateOf(id: string): Promise<string> {
    return (await this.get('status', { id })).state;
  }

  async ids(route: 'list' | 'pending', input: Input = {}): Promise<string[]> {
    return (await this.get<ResultOf<'taskList'>>(route, input)).tasks.map(({ id }) => id);
  }

  file(id: string, name: string): string | undefined {
    return this.device.read(`tasks/${id}/${name}`);
  }

  events(id: string): TaskEvent[] {
    return (this.file(id, 'events.jsonl') ?? '')
      .split('\n')
      .flatMap((line) => (line ? JSON.parse(line) : []));
  }

  /** The lines of `runs/` for a key. */
  runs(key: string): { state: string }[] {
    return readdirSync(this.device.path('runs'), { recursive: true, encoding: 'utf8' })
      .flatMap((path) => (path.endsWith('.jsonl') && this.device.read(`runs/${path}`)?.split('\n')) || [])
      .flatMap((line) => (line ? JSON.parse(line) : []))
      .filter((run) => run.key === key);
  }
}

/** `script` answers tasks. Any other turn is answered with one word. */
export async function taskTeam(script: Script, files: Record<string, string> = {}, env = {}) {
  const device = await newTeam(files);
  Object.assign(device.env, env);
  const server = await device.addBrain((request) => (isTask(request) ? script(request) : { text: 'Noted.' }));
  const tasks = await new TaskHub(device).serve();
  const asked = () => server.requests.filter(isTask);
  const wakes = (id: string) => server.requests.filter((it) => !isTask(it) && promptOf(it).includes(id));
  return { device, server, tasks, asked, wakes };
}
