import { ACTIONS, type DoorTimes } from '../doors/doors.ts';
import { figure, rounded } from './figures.ts';
import type { Judged, Report } from './report.ts';

const NONE = '–';

export function markdownOf(report: Report): string {
  const { results, doors, peers, failures } = report;
  const notes = [
    ...results.flatMap(({ measure, note }) => (note ? [`${measure}: ${note}`] : [])),
    ...peers.flatMap(({ name, missing }) => (missing ? [`${name} is not measured. ${missing}`] : [])),
    ...failures.map(({ row, message }) => `**${row} failed.** ${message}`),
  ];
  const parts = [
    results.length > 0 && targetsTable(results),
    notes.map((note) => `- ${note}`).join('\n'),
    doors && doorsTable(doors),
    conditionsOf(report),
  ];
  return parts.filter(Boolean).join('\n\n');
}

function table(head: string[], rows: string[][]): string {
  return [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

function targetsTable(results: Judged[]): string {
  const rows = results.map(({ measure, unit, crewfold, peer, ratio, target, verdict }) => {
    const limit = (value: number) => (target?.absolute ? figure(value, unit) : `${value}×`);
    return [
      measure,
      figure(crewfold, unit),
      `${peer.name}: ${peer.value === undefined ? 'not measured' : figure(peer.value, unit)}`,
      ratio === undefined ? NONE : `${rounded(ratio, 2)}×`,
      target ? limit(target.must) : NONE,
      target ? limit(target.goal) : NONE,
      verdict === 'missed' ? '**missed**' : (verdict ?? NONE),
    ];
  });
  return table(['Measure', 'Crewfold', 'Peer', 'Ratio', 'Must reach', 'Goal', 'Verdict'], rows);
}

function doorsTable({ doors, nodeStart }: DoorTimes): string {
  const cell = (ms: number | undefined) => (ms === undefined ? NONE : figure(ms, 'ms'));
  const rows = Object.entries(doors).map(([door, times]) => [door, ...ACTIONS.map((it) => cell(times[it]))]);
  return `${table(['Door, p50', ...ACTIONS], rows)}\n\n\`node -e 0\` takes ${cell(nodeStart)}.`;
}

function conditionsOf({ corpus, machine, peers, seconds }: Report): string {
  const { files, bytes, flat } = corpus;
  const versions = peers.flatMap(({ name, version }) => (version ? [`${name} ${version}`] : []));
  return [
    `${files.toLocaleString('en')} files of ${figure(bytes / files, 'bytes')}${flat ? ' in one folder' : ''}.`,
    `${machine.processor}, ${machine.cores} cores, ${figure(machine.memory, 'bytes')}, ${machine.system},`,
    `load ${machine.load.toFixed(1)} at the start.`,
    `Node ${machine.node}, ${versions.join(', ')}.`,
    `The run took ${Math.round(seconds)} s.`,
  ].join(' ');
}
