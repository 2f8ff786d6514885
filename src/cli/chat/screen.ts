import { clearScreenDown, createInterface, cursorTo, type Interface, moveCursor } from 'node:readline';
import { styleText } from 'node:util';
import { inert } from '../terminal.ts';

type Style = Parameters<typeof styleText>[0];

const PROMPT = '> ';
const WIDEST = 100;

/** The chat's output, which stays above the line that the user is typing. */
export class Screen {
  readonly input: Interface;
  readonly isTerminal = Boolean(process.stdin.isTTY && process.stdout.isTTY);
  /** The end of a reply, up to where it has come. */
  private unfinished = '';
  private isClosed = false;

  constructor(completions: () => string[]) {
    const completer = (line: string) => {
      const word = /\S*$/.exec(line)?.[0] ?? '';
      return [
        word
          ? completions().filter((it) => it.startsWith(word) || it.replace(/<\w+:/, '').startsWith(word))
          : [],
        word,
      ];
    };
    this.input = createInterface({
      input: process.stdin,
      ...(this.isTerminal && { output: process.stdout, prompt: PROMPT, completer, historySize: 200 }),
    }).on('close', () => {
      this.isClosed = true;
    });
  }

  line(text = '', style?: Style): void {
    const lines = inert(text).split('\n');
    this.show(
      [...(this.unfinished ? [this.unfinished] : []), ...lines.map((line) => this.styled(line, style))],
      '',
    );
  }

  stream(text: string): void {
    const lines = (this.unfinished + inert(text)).split('\n').flatMap((line) => this.wrapped(line));
    this.show(lines.slice(0, -1), lines.at(-1) ?? '');
  }

  endLine(): void {
    if (this.unfinished) this.show([this.unfinished], '');
  }

  styled(text: string, style?: Style): string {
    return style && this.isTerminal && process.stdout.hasColors() ? styleText(style, text) : text;
  }

  /** Readline has left a copy of its whole prompt on the screen. */
  entered(): void {
    this.show([], '', 0);
  }

  private wrapped(line: string): string[] {
    const width = Math.min(process.stdout.columns || WIDEST, WIDEST) - 1;
    const lines: string[] = [];
    let rest = line;
    while (this.isTerminal && rest.length > width) {
      const space = rest.lastIndexOf(' ', width);
      const end = space > 0 ? space + 1 : width - Number(!rest.slice(0, width).isWellFormed());
      lines.push(rest.slice(0, end));
      rest = rest.slice(end);
    }
    return [...lines, rest];
  }

  /** The unfinished line is part of the prompt, so that readline redraws both. */
  private show(lines: string[], unfinished: string, rows?: number): void {
    const text = lines.map((line) => `${line}\n`).join('');
    this.unfinished = unfinished;
    if (!this.isTerminal || this.isClosed) return void process.stdout.write(text);
    const up = rows ?? this.input.getCursorPos().rows;
    moveCursor(process.stdout, 0, -up);
    cursorTo(process.stdout, 0);
    clearScreenDown(process.stdout);
    // Readline goes up by as many rows before it draws.
    process.stdout.write(text + '\n'.repeat(up));
    this.input.setPrompt(unfinished ? `${unfinished}\n${PROMPT}` : PROMPT);
    this.input.prompt(true);
  }
}
