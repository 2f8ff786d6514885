/** Stands where a secret would: a variable, a template, a mask or an instruction. */
const STAND_IN =
  /^[<[{(]|^\$[A-Za-z_]+$|^\$[A-Z_{(]+[A-Z\d_]*$|\$[{(]|\{\{|\0|^%\w+%$|^%s$|\*{3}|•|\.{3}|…|x{5}|X{5}|^x+$|^[ -/:-@[-`{-~]+$/;
const INSTRUCTION = /(?:^|[\W_])(?:your|insert|replace|redacted|here$)|example|placeholder|change[_-]?me/i;
/** What documentation uses for a password, and what people may still have chosen. */
const STOCK = /pass|p[@a]ssw|secret|test|demo|sample|dummy|fake|mock|admin|default|abc123|123456/i;

export const isStandIn = (value: string): boolean => STAND_IN.test(value) || INSTRUCTION.test(value);

/** Long, and unlike words or a name in a program. */
export function looksRandom(value: string): boolean {
  if (value.length < 16 || !/^[\w+/=.~:|$!@#%^&*-]+$/.test(value)) return false;
  const changes = value.match(/\d[A-Za-z]|[A-Za-z]\d|[a-z][A-Z]{2}|[a-z][A-Z][a-z][A-Z]/g) ?? [];
  return changes.length >= 3;
}

/** Too good a password to be somebody's example of one. */
export const looksChosen = (value: string): boolean =>
  looksRandom(value) || (value.length >= 8 && /\d/.test(value) && /\p{L}/u.test(value) && !STOCK.test(value));
