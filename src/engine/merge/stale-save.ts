import { textEdits } from './edits.ts';

/** Whether `save` looks like it came from an editor that still held `earlier`. */
export function dropsWrite(earlier: string, written: string, save: string): boolean {
  const [edit] = textEdits(earlier, written);
  if (!edit || save === earlier) return false;
  if (edit.remove > 0) return save.includes(earlier.slice(edit.at, edit.at + edit.remove));
  return !save.includes(edit.insert);
}
