import { clearScreenDown, createInterface, cursorTo, type Interface, moveCursor } from 'node:readline';
import { styleText } from 'node:util';
import { inert } from '../terminal.ts';

type Style = Parameters<typeof styleText>[0];

const PROMPT = '> ';
const MARK_PASTES = { on: '\x1b[?2004h', off: '\x1b[?2004l' };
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
      // Readline leaves its prompt on the screen, and so the unfinished line.
      if (this.isTerminal) this.unfinished = '';
      if (this.isTerminal) process.stdout.write('\r\x1b[K');
    });
  }

  line(text = '', style?: Style): void {
    if (this.unfinished) this.stream('\n');
    this.aside(text, style);
  }

  /** Goes above the line of a reply that is still coming. */
  aside(text: string, style?: Style): void {
    this.show(
      this.wrapped(inert(text)).map((line) => this.styled(line, style)),
      this.unfinished,
    );
  }

  stream(text: string): void {
    const lines = this.wrapped(this.unfinished + inert(text));
    this.show(
      lines.slice(0, -1).map((line) => this.marked(line)),
      lines.at(-1) ?? '',
    );
  }

  /** The commonest Markdown, as a terminal can show it. */
  private marked(line: string): string {
    if (!this.isTerminal) return line;
    if (/^#{1,6} /.test(line)) return this.styled(line, 'bold');
    return line.replace(/`[^`]+`|\*\*([^*]+)\*\*/g, (code, strong) =>
      strong ? this.styled(strong, 'bold') : this.styled(code, 'green'),
    );
  }

  private styled(text: string, style?: Style): string {
    return style && this.isTerminal && process.stdout.hasColors() ? styleText(style, text) : text;
  }

  /** Calls back on Enter, with the lines before it that were pasted or ended with a backslash. */
  onMessage(send: (text: string) => void): void {
    const lines: string[] = [];
    let isPasting = false;
    process.stdout.write(MARK_PASTES.on);
    this.input.on('close', () => process.stdout.write(MARK_PASTES.off));
    process.stdin.prependListener('keypress', (_, key?: { name?: string }) => {
      if (key?.name?.startsWith('paste-')) isPasting = key.name === 'paste-start';
    });
    this.input.on('line', (line) => {
      // Readline has left a copy of its whole prompt on the screen.
      this.show([], '', 0);
      lines.push(isPasting ? line : line.replace(/\\$/, ''));
      if (!isPasting && !line.endsWith('\\')) send(lines.splice(0).join('\n'));
    });
  }

  private wrapped(text: string): string[] {
    return text.split('\n').flatMap((line) => this.rowsOf(line));
  }

  private rowsOf(line: string): string[] {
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
