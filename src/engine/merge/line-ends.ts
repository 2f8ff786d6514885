const BOM = '\uFEFF';

/** Gives `text` the byte order mark and the prevailing line ends of `model`. */
export function inStyleOf(model: string, text: string): string {
  const bare = text.startsWith(BOM) ? text.slice(1) : text;
  const end = model.includes('\r\n') ? '\r\n' : '\n';
  return (model.startsWith(BOM) ? BOM : '') + bare.replace(/\r?\n/g, end);
}
