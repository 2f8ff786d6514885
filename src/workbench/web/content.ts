import type { IncomingMessage } from 'node:http';
import { pipeline, type Readable } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import { CrewfoldError } from '../../engine/errors.ts';
import { inTime } from '../in-time.ts';

/** After unpacking. */
export const MOST_BYTES = 2 * 1024 * 1024;
const TEXTUAL = /^$|^text\/|[/+](json|xml|yaml|javascript|x-ndjson|x-sh|toml|octet-stream)$/;

export interface Content {
  /** The media type, without parameters. */
  type: string;
  text: string;
  /** The body was longer than is read. */
  isCut: boolean;
}

export async function contentOf(response: IncomingMessage, url: URL): Promise<Content> {
  const header = response.headers['content-type'] ?? '';
  const type = header.replace(/;.*/s, '').trim().toLowerCase();
  const notText = new CrewfoldError('failed', 'not-text', `${url.href} is ${type || 'binary'}, not text.`);
  if (!TEXTUAL.test(type)) throw notText;
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of unpacked(response)) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > MOST_BYTES) break;
  }
  const bytes = Buffer.concat(chunks).subarray(0, MOST_BYTES);
  const start = bytes.toString('latin1', 0, 2048);
  const isHtml = type.includes('html') || (!type && /<(!doctype )?html/i.test(start));
  const text = decoded(bytes, [header, isHtml || type.endsWith('xml') ? start : '']);
  if (text.includes('\0')) throw notText;
  return { type, text: isHtml ? await readable(text, url) : text, isCut: size > MOST_BYTES };
}

function unpacked(response: IncomingMessage): Readable {
  const packing = response.headers['content-encoding']?.toLowerCase() ?? '';
  if (!/^(gzip|deflate|br)$/.test(packing)) return response;
  return pipeline(response, packing === 'br' ? createBrotliDecompress() : createUnzip(), () => {});
}

/** A byte order mark beats the header, and that beats what the page says of itself. */
function decoded(bytes: Buffer, hints: string[]): string {
  const marked = { fffe: 'utf-16le', feff: 'utf-16be', efbb: 'utf-8' }[bytes.toString('hex', 0, 2)];
  const named = /(?:charset|<\?xml[^>]*encoding)=["']?([\w-]+)/i.exec(hints.join(' '))?.[1];
  try {
    return new TextDecoder(marked ?? named).decode(bytes);
  } catch {
    return bytes.toString();
  }
}

/** Links keep their full address, so that a model can follow them. */
export async function readable(html: string, base?: URL): Promise<string> {
  const { compile } = await import('html-to-text');
  const pathRewrite = (path: string) => (URL.canParse(path, base?.href) ? new URL(path, base).href : path);
  const skipped = ['img', 'svg', 'script', 'style', 'template', 'iframe'];
  const toText = compile({
    wordwrap: false,
    limits: { maxDepth: 200 },
    selectors: [
      { selector: 'a', options: { pathRewrite, hideLinkHrefIfSameAsText: true } },
      ...skipped.map((selector) => ({ selector, format: 'skip' })),
      ...[1, 2, 3, 4, 5, 6].map((level) => ({ selector: `h${level}`, options: { uppercase: false } })),
      { selector: 'tr', format: 'block', options: { leadingLineBreaks: 1, trailingLineBreaks: 1 } },
      ...['td', 'th'].map((selector) => ({ selector, format: 'inlineSurround', options: { suffix: ' | ' } })),
    ],
  });
  const text = inTime(() => toText(html), { seconds: 4, message: 'its HTML takes too long to read' });
  return text.replace(/ \| $/gm, '');
}
