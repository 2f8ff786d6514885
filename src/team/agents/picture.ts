import { CrewfoldError } from '../../engine/errors.ts';
import { readGivenFile } from '../../engine/files/given-file.ts';
import { inMebibytes } from '../../engine/limits.ts';
import type { Work } from '../bots/operation.ts';

const MAX_PICTURE_BYTES = 10 * 1024 * 1024;

/** How each kind of file begins, in hex. */
const SIGNATURES = { png: /^89504e470d0a1a0a.{8}49484452/, jpg: /^ffd8ff/, webp: /^52494646.{8}57454250/ };

/** The pictures that Crewfold put beside a definition. */
export const isOwnPicture = (id: string, path: string | undefined): path is string =>
  Object.keys(SIGNATURES).some((type) => path === `agents/${id}.${type}`);

const badPicture = (message: string) => new CrewfoldError('usage', 'bad-picture', message);

function checkSize(name: string, size: number): void {
  if (size > MAX_PICTURE_BYTES)
    throw badPicture(
      `${name} is ${inMebibytes(size)}, and a picture can have ${inMebibytes(MAX_PICTURE_BYTES)}.`,
    );
}

/** Copies the given picture, if any, beside the definition, and returns its path there. */
export async function storePicture(
  { draft }: Work,
  id: string,
  { picture, image }: { picture?: string | undefined; image?: string | undefined },
): Promise<string | undefined> {
  const name = picture ?? image;
  if (name === undefined) return undefined;
  const bytes = picture
    ? await readGivenFile(picture, 'bad-picture', checkSize)
    : (await draft.read(name))?.bytes;
  if (!bytes) throw badPicture(`There is no file ${name} in the team's folder.`);
  checkSize(name, bytes.length);
  const start = Buffer.from(bytes.subarray(0, 16)).toString('hex');
  const [type] = Object.entries(SIGNATURES).find(([, signature]) => signature.test(start)) ?? [];
  if (!type) throw badPicture(`${name} is not a PNG, JPEG or WebP picture.`);
  draft.write(`agents/${id}.${type}`, bytes, { executable: false });
  return `agents/${id}.${type}`;
}
