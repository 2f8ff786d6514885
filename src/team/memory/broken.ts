import type { Team } from '../team.ts';

/** The paths of the facts whose file has an error. The views show their last good value, if they had one. */
export const brokenFacts = ({ views }: Pick<Team, 'views'>): Set<string> =>
  new Set(views.diagnostics('facts').flatMap(({ severity, path }) => (severity === 'error' ? path : [])));
