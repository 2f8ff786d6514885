export const GROUP_NAMES = new Map([
  ['you', 'You'],
  ['preferences', 'Preferences'],
  ['people', 'People'],
  ['places', 'Places'],
  ['projects', 'Projects'],
  ['timeline', 'Timeline'],
  ['how-you-like-things', 'How you like things'],
  ['notes', 'Notes'],
]);

/** Whole headings, folder names and Claude Code's memory types that leave no doubt. */
const PLAIN: Record<string, RegExp> = {
  you: /^(you|me|(about )?(the )?user( profile)?|about (me|you)|profile|обо мне|вы|关于我|用户)$/,
  preferences: /^((my |user |personal )?preferences|likes( and dislikes)?|предпочтения|偏好|喜好)$/,
  people: /^(people|person|contacts|family|friends|colleagues|люди|семья|контакты|人物|家人|联系人)$/,
  places: /^(places?|locations?|места|地点)$/,
  projects: /^(((current|active) )?projects?|matters|проекты?|项目)$/,
  timeline: /^(timeline|events|journal|diary|daily( notes)?|хроника|дневник|时间线|日记)$/,
  'how-you-like-things':
    /^(how (you|i) like things|feedback|((code|coding|writing|communication) )?(style|conventions)|стиль|风格)$/,
  notes: /^(notes|заметки|笔记)$/,
};

const wordsOf = (heading: string) => (heading.toLowerCase().match(/\p{L}+/gu) ?? []).join(' ');

/** By the innermost name that stands for a group. */
export function groupFor(names: readonly string[]): string | undefined {
  const groups = names.map((name) => Object.keys(PLAIN).find((group) => PLAIN[group]?.test(wordsOf(name))));
  return groups.findLast((group) => group && group !== 'notes');
}

/** It names the file or one of the groups, and adds nothing to what stands under it. */
export const isLabel = (heading: string): boolean =>
  /^((my|project|auto|long term) )?(memory|memories|claude|agents)( local)?( md| index)?$|^(память|记忆)$/.test(
    wordsOf(heading),
  ) || GROUP_NAMES.has(heading.toLowerCase().replaceAll(' ', '-'));
