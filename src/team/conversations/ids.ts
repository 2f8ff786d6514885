/** Any id makes a file name, and no two make the same one. */
export const letterId = (given: string): string =>
  given.replace(/[^a-z0-9-]/g, (sign) => `_${sign.charCodeAt(0).toString(16)}_`);

/** For one member's copy of a message to a group. They sort in the order of the members. */
export const copyId = (id: string, member: number): string => `${id}--${String(member).padStart(2, '0')}`;

export const retryId = (id: string): string => `${id}--again`;

/** The message that a copy or a retry was made from. */
export const originalOf = (id: string): string => id.replace(/(--\d\d)?(--again)*$/, '');

/** `<name>@<occasion>`: a schedule or a watch has fired. */
export const isFiring = (id: string): boolean => id.includes('@') && originalOf(id) === id;

/** `<task>#<round>`: a task has ended. */
export const isReport = (id: string): boolean => id.includes('#');
