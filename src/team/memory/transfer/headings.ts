import { DEFAULT_GROUP, knownGroup } from '../groups.ts';

/** Beside the groups' own names: whole headings, folder names and Claude Code's memory types that leave no doubt. */
const PLAIN: Record<string, RegExp> = {
  you: /^((about )?(the )?user( profile)?|profile|关于我|用户)$/,
  preferences: /^((my|user|personal) preferences|likes( and dislikes)?|偏好|喜好)$/,
  people: /^(contacts|family|friends|colleagues|семья|контакты|人物|家人|联系人)$/,
  places: /^(locations?|地点)$/,
  projects: /^((current|active) projects|matters|项目)$/,
  timeline: /^(events|journal|diary|daily( notes)?|дневник|时间线|日记)$/,
  'how-you-like-things': /^(feedback|(code|coding|writing|communication) (style|conventions))$/,
};

const wordsOf = (heading: string) => (heading.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join(' ');

/** By the innermost name that stands for a group. */
export function groupFor(names: readonly string[]): string | undefined {
  const groups = names.map(
    (name) =>
      knownGroup(wordsOf(name)) ?? Object.keys(PLAIN).find((group) => PLAIN[group]?.test(wordsOf(name))),
  );
  return groups.findLast((group) => group && group !== DEFAULT_GROUP);
}

/** It names the file or one of the groups, and adds nothing to what stands under it. */
export const isLabel = (heading: string): boolean =>
  /^((my|project|auto|long term) )?(memory|memories|claude|agents)( local)?( md| index)?$|^(память|记忆)$/.test(
    wordsOf(heading),
  ) || knownGroup(wordsOf(heading)) !== undefined;
