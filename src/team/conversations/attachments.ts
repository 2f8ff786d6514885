import type { BrainMessage } from '../../brains/brain.ts';
import { USER } from '../../engine/changes/change.ts';
import { CrewfoldError } from '../../engine/errors.ts';
import { textOf } from '../../engine/files/content.ts';
import { nameOf } from '../../engine/files/paths.ts';
import { inMebibytes } from '../../engine/limits.ts';
import { conversationFolder } from '../layout.ts';
import { shortId } from '../names.ts';
import type { Team } from '../team.ts';

export const MAX_ATTACHMENT_BYTES = 25 * 1024 * 1024;
/** As base64, the most that every model API takes. */
const MAX_IMAGE_BYTES = 3.75 * 1024 * 1024;
const INLINE_CHARACTERS = 20_000;
const IMAGE_TYPES: Record<string, string> = {
  png: 'png',
  jpg: 'jpeg',
  jpeg: 'jpeg',
  gif: 'gif',
  webp: 'webp',
};

/** Such a file is outside content, however an agent comes to read it. */
export const isAttachment = (path: string): boolean => /^conversations\/[^/]+\/attachments\//.test(path);

export function checkAttachmentSize(name: string, size: number): void {
  if (size <= MAX_ATTACHMENT_BYTES) return;
  const message = `${name} is ${inMebibytes(size)}, and an attachment can have ${inMebibytes(MAX_ATTACHMENT_BYTES)}.`;
  throw new CrewfoldError('usage', 'file-too-large', message);
}

/** Copies a file into the folder, and returns its path there. */
export async function attach(
  team: Team,
  owner: string,
  name: string,
  data: Uint8Array | string,
): Promise<string> {
  const safeName = name.replace(/[\p{Cc}<>:"|?*/\\]/gu, '_');
  const path = `${conversationFolder(owner)}/attachments/${shortId(6)}/${safeName}`;
  await team.queue.change({ author: USER }, (draft) => draft.write(path, data));
  return path;
}

export interface Shown {
  /** Text to put in the message, or else why there is none. */
  text: string;
  isContent?: boolean;
  image?: NonNullable<BrainMessage['images']>[number];
}

/** What a model gets of an attachment. */
export async function shownOf(team: Team, path: string): Promise<Shown> {
  const [content] = await team.queue.contents([path]);
  if (!content) return { text: 'It is no longer there.' };
  const type = IMAGE_TYPES[nameOf(path).split('.').at(-1)?.toLowerCase() ?? ''];
  if (typeof type === 'string' && !content.large && content.bytes.length <= MAX_IMAGE_BYTES)
    return { text: 'The picture is attached.', image: { mediaType: `image/${type}`, bytes: content.bytes } };
  const text = content.large ? undefined : textOf(content.bytes);
  if (text === undefined)
    return { text: 'You cannot be shown it: it is not text or a picture, or is too large.' };
  if (text.length > INLINE_CHARACTERS) return { text: `It has ${text.length} characters. Use read_file.` };
  return { text, isContent: true };
}
