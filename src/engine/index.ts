export { z } from 'zod';
export {
  type Author,
  type Cause,
  type Change,
  type Draft,
  type FileChange,
  type Follower,
  USER,
} from './changes/change.ts';
export type { Folder } from './changes/folder.ts';
export type { Diagnostic } from './diagnostic.ts';
export { type Document, type Format, readDocument } from './documents/document.ts';
export { patchFields } from './documents/patch.ts';
export { CrewfoldError } from './errors.ts';
export { type Content, textOf } from './files/content.ts';
export type { FileDiff, History, LogEntry } from './history/history.ts';
export { mergeText, type Overlap } from './merge/merge.ts';
export { type OpenFolder, type OpenOptions, openFolder } from './open-folder.ts';
export { type Collection, defineCollection, type Item, type ItemOf } from './views/collection.ts';
export type { Views } from './views/views.ts';
export type { Withhold } from './withholding/hold.ts';
