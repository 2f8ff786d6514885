import type { Environment } from '../../brains/settings.ts';

/** How far a command goes: its folders, the network too, or wherever the user can. */
export type Reach = 'folder' | 'network' | 'outside';

const EVERYWHERE =
  /^(LANG|LANGUAGE|LC_[A-Z]+|TZ|USER|LOGNAME|JAVA_HOME|GOROOT|RUSTUP_HOME|RUSTUP_TOOLCHAIN|VIRTUAL_ENV|PYENV_VERSION|SystemRoot)$/;
const ONLINE = /^((https?|all|no)_proxy|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS)$/i;
const OUTSIDE = /^(SSH_AUTH_SOCK|DBUS_SESSION_BUS_ADDRESS|XDG_[A-Z]+_(HOME|DIR)|TMPDIR)$/;
const WITH_PASSWORD = /:[^/]*@/;

/** Built from a list, so that no key of the hub's is in it. Nothing in it waits for a person. */
export function environmentFor(given: Environment, reach: Reach, own: Environment): Environment {
  const isPassed = ([name, value = '']: [string, string | undefined]) =>
    EVERYWHERE.test(name) ||
    (reach !== 'folder' && ONLINE.test(name) && !WITH_PASSWORD.test(value)) ||
    (reach === 'outside' && OUTSIDE.test(name));
  return {
    ...{ LANG: process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8', TERM: 'dumb', NO_COLOR: '1' },
    ...{ PAGER: 'cat', GIT_EDITOR: 'true', GIT_TERMINAL_PROMPT: '0' },
    ...Object.fromEntries(Object.entries(given).filter(isPassed)),
    ...own,
  };
}
