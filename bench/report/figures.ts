import type { Unit } from '../rows/row.ts';

const SCALES: Record<Unit, string[]> = { ms: ['ms', 's'], bytes: ['B', 'KB', 'MB', 'GB'] };

export const rounded = (value: number, digits: number): number => Number(value.toPrecision(digits));

export function figure(value: number, unit: Unit): string {
  const names = SCALES[unit];
  const scale = Math.max(
    0,
    names.findLastIndex((_, power) => value >= 1000 ** power),
  );
  return `${rounded(value / 1000 ** scale, value < 1 ? 2 : 3)} ${names[scale]}`;
}
