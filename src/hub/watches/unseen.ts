/** Where people keep files, and so where a sandbox shows nothing. */
const USERS_PATH =
  /(?<=^|[\s"'=<(])(?:~|\$HOME|\$\{HOME\}|\/(?:tmp|var|run|home|root|Users|Volumes|mnt|media|srv))(?![\w.-])[^\s"';|&)]*/g;

/** A path in the command that the sandbox hides. `test -f` on it would fail for ever, and look like "not yet". */
export function unseenPath(command: string, folders: string[]): string | undefined {
  const isShown = (at: number) => folders.some((folder) => command.startsWith(folder, at));
  return [...command.matchAll(USERS_PATH)].find(({ index }) => !isShown(index))?.[0];
}
