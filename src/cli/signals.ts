const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

/** The first signal ends things in order; a second one, at once, which loses nothing either. Returns a way to stop listening. */
export function stopOnSignal(stop: () => void): () => void {
  for (const signal of SIGNALS) process.once(signal, stop);
  return () => {
    for (const signal of SIGNALS) process.off(signal, stop);
  };
}
