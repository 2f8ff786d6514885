/** A fact costs at most this many bytes of vector, whatever the model. */
const MOST_DIMENSIONS = 1024;

/** One byte a dimension. */
export interface Vector {
  /** As the server sent it. */
  dimensions: number;
  values: Int8Array;
  /** Makes its length 1. */
  scale: number;
}

/** Further dimensions are added onto the first with scattered signs, which keeps angles about as they were. */
export function vectorOf(numbers: number[]): Vector {
  const folded = new Float64Array(Math.min(numbers.length, MOST_DIMENSIONS));
  numbers.forEach((value, at) => {
    const sign = at >= MOST_DIMENSIONS && Math.imul(at, 0x9e3779b1) < 0 ? -1 : 1;
    folded[at % MOST_DIMENSIONS] = (folded[at % MOST_DIMENSIONS] as number) + sign * value;
  });
  const largest = folded.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  const values = new Int8Array(folded.map((value) => Math.round((value / largest) * 127)));
  return { dimensions: numbers.length, values, scale: 1 / Math.sqrt(dot(values, values) || 1) };
}

/** The cosine, for two vectors of the same dimensions. */
export const similarity = (a: Vector, b: Vector): number => dot(a.values, b.values) * a.scale * b.scale;

function dot(a: Int8Array, b: Int8Array): number {
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum = (sum + Math.imul(a[at] as number, b[at] as number)) | 0;
  return sum;
}
