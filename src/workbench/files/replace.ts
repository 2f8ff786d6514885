const withLf = (text: string) => text.replaceAll('\r\n', '\n');

/** Replaces every occurrence, whatever the line ends. New lines end as the line that they go into does. */
export function replaced(text: string, old: string, by: string): { result: string; count: number } {
  const [wanted, pieces] = [withLf(old), [] as string[]];
  const between = withLf(text).split(wanted);
  let at = 0;
  /** Takes from the file as much as these characters stand for. */
  const take = ({ length }: string) => {
    const start = at;
    for (let taken = 0; taken < length; taken++) at += text.startsWith('\r\n', at) ? 2 : 1;
    return text.slice(start, at);
  };
  const lastEnd = text.lastIndexOf('\n');
  let end = -1;
  for (const [index, kept] of between.entries()) {
    if (index > 0) {
      if (end < at && end < lastEnd) end = at > lastEnd ? lastEnd : text.indexOf('\n', at);
      pieces.push(text[end - 1] === '\r' ? withLf(by).replaceAll('\n', '\r\n') : withLf(by));
      take(wanted);
    }
    pieces.push(take(kept));
  }
  return { result: pieces.join(''), count: between.length - 1 };
}
