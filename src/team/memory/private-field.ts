import type { Fields, Finding } from '../../engine/views/collection.ts';
import { asBoolean, spellingOf } from '../../engine/views/loose-values.ts';

/** As `private`: no agent has this id, so only the user sees the fact. */
export const USER_ONLY = 'user';

const KEY = 'private';
const slips = [...KEY].flatMap((letter, at) => {
  const [before, after] = [KEY.slice(0, at), KEY.slice(at + 1)];
  return [`${before}.?${after}`, `${before}.${letter}${after}`, before + after.replace(/^./, `$&${letter}`)];
});
const LIKE_THE_KEY = new RegExp(`^(?:${slips.join('|')})$|priva[tc]|приват|私[密有人]`);
/** Under a forgotten or mistyped fence, the field is part of the body. */
const IN_THE_BODY = /^[ \t]*private[ \t]*[:=：][ \t]*\S+[ \t]*$/im;

const AFTER_A_TITLE = /\sprivate: *\S+$/i;

/** An export has the private facts too, wherever it is saved. */
export const isExport = (text: string): boolean =>
  /^\W*(?:format\W+)?crewfold-memory\b/.test(text.slice(0, 100));

/** Who alone may see the fact. Whatever may have been meant as `private` hides it from every agent. */
export function readPrivate(fact: { text: string }): { owner?: string; finding?: Finding } {
  const fields: Fields = fact;
  const hidden = (cause: string, field?: string) => {
    const message = `${cause}, so no agent sees this fact; write private: <agent> in the frontmatter, or remove it`;
    const finding: Finding = { severity: 'warning', code: 'private-unclear', message };
    return { owner: USER_ONLY, finding: field ? { ...finding, field } : finding };
  };
  const given = asBoolean(fields.private);
  if (typeof given === 'string' && !/^[[{]|,/.test(given)) return { owner: given.replace(/^@/, '') };
  if (given !== undefined) return given === false ? {} : hidden('private does not name one agent', KEY);
  const stray = Object.keys(fields).find((key) =>
    /^(?:visibility|scope|access)$/i.test(key)
      ? LIKE_THE_KEY.test(spellingOf(String(fields[key])))
      : LIKE_THE_KEY.test(spellingOf(key)) && asBoolean(fields[key]) !== false,
  );
  if (stray) return hidden(`${stray} may mean private`, stray);
  if (isExport(fact.text)) return hidden('this is an export, which may have private facts');
  const indented = Object.keys(fields).find(
    (key) => key !== 'text' && AFTER_A_TITLE.test(String(fields[key])),
  );
  if (indented) return hidden(`private is indented, and so a part of ${indented}`, indented);
  return IN_THE_BODY.test(fact.text.slice(0, 1000)) ? hidden('private is outside the frontmatter') : {};
}
