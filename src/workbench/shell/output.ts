import { stripVTControlCharacters } from 'node:util';

const HEAD_BYTES = 10_000;
const TAIL_BYTES = 20_000;
/** A command that prints more is taken to be endless. */
export const MOST_BYTES = 64 * 1024 * 1024;

/** The start and the end of what a command printed. */
export class Output {
  bytes = 0;
  private head: Buffer = Buffer.alloc(0);
  private tail: Buffer = Buffer.alloc(0);

  add(chunk: Buffer): void {
    const room = HEAD_BYTES - this.head.length;
    if (room > 0) this.head = Buffer.concat([this.head, chunk.subarray(0, room)]);
    this.tail = Buffer.concat([this.tail, chunk.subarray(room)]).subarray(-TAIL_BYTES);
    this.bytes += chunk.length;
  }

  get text(): string {
    if (this.bytes <= HEAD_BYTES + TAIL_BYTES) return plain(Buffer.concat([this.head, this.tail]));
    // Cut between lines or words, since the part of a secret would not be recognised.
    const end = ['\n', ' '].map((gap) => this.head.lastIndexOf(gap)).find((at) => at > 0);
    const start = ['\n', ' '].map((gap) => this.tail.subarray(0, -1).indexOf(gap) + 1).find((at) => at > 0);
    const [head, tail] = [this.head.subarray(0, end), this.tail.subarray(start)];
    return `${plain(head)}\n[${this.bytes - head.length - tail.length} bytes are left out.]\n${plain(tail)}`;
  }
}

const plain = (bytes: Buffer) => stripVTControlCharacters(bytes.toString()).replace(/[^\P{Cc}\t\n\r]/gu, '');
