import { isIP } from 'node:net';
import type { Duplex } from 'node:stream';
import { connect } from 'node:tls';
import { fingerprintOf } from '../device/certificate.ts';
import { CrewfoldError, messageOf } from '../engine/errors.ts';
import type { Endpoint } from './api-client.ts';

const HANDSHAKE_MS = 10_000;

/**
 * The `createConnection` of a request or socket to an HTTPS endpoint. It hands the connection over only once
 * the certificate has passed, so no token is ever written to another server. A pinned certificate must match,
 * whoever signed it; any other gets the usual checks.
 */
export function secureConnection({ origin, fingerprint }: Endpoint, signal?: AbortSignal) {
  return (_options: unknown, done: (error: Error | null, socket: Duplex) => void): undefined => {
    const url = new URL(origin);
    const host = url.hostname.replace(/^\[|\]$/g, '');
    const socket = connect({
      host,
      port: Number(url.port || 443),
      servername: isIP(host) ? undefined : host,
      rejectUnauthorized: !fingerprint,
    }).setNoDelay();
    const giveUp = () => socket.destroy(new Error('no answer'));
    const timer = setTimeout(giveUp, HANDSHAKE_MS);
    const settle = (error: Error | null) => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', giveUp);
      done(error, socket);
    };
    const fail = (error: Error) => {
      if (error instanceof CrewfoldError) return settle(error);
      settle(socket.authorizationError ? untrusted(origin, error) : noTls(origin, error));
    };
    signal?.addEventListener('abort', giveUp);
    socket.once('error', fail).once('secureConnect', () => {
      const certificate = socket.getPeerX509Certificate();
      if (fingerprint && (!certificate || fingerprintOf(certificate) !== fingerprint)) {
        socket.destroy(notPinned(origin));
        return;
      }
      socket.off('error', fail);
      settle(null);
    });
  };
}

function notPinned(origin: string): CrewfoldError {
  const message = `The server at ${origin} does not have the certificate that the pairing link named, so nothing was sent to it. If the host has a new one, run \`crewfold pair\` there, and join again.`;
  return new CrewfoldError('failed', 'wrong-certificate', message);
}

function untrusted(origin: string, error: Error): CrewfoldError {
  const message = `The certificate at ${origin} is not trusted (${messageOf(error)}), so nothing was sent to it. Use the whole pairing link, or name your own certificate authority in NODE_EXTRA_CA_CERTS.`;
  return new CrewfoldError('failed', 'wrong-certificate', message);
}

function noTls(origin: string, error: Error): CrewfoldError {
  return new CrewfoldError('unavailable', 'unreachable', `No hub answers at ${origin}.`, messageOf(error));
}
