/* oxlint-disable no-underscore-dangle -- These are Node’s own names. */
import cluster from 'node:cluster';
import { readdirSync, writeFileSync } from 'node:fs';
import net from 'node:net';
import { join } from 'node:path';
import { removePath } from '../../remove-path.ts';

/**
 * Which port stands in for each fixed one that a run of a bot has asked for. Its processes must know that without
 * waiting, so each pair is an empty file, named as in "3000-41234". Python's preload keeps the same folder.
 */
export class MovedPorts {
  constructor(readonly folder: string) {}

  get pairs(): [asked: number, real: number][] {
    try {
      return readdirSync(this.folder).map((name) => name.split('-').map(Number) as [number, number]);
    } catch {
      // The run has ended.
      return [];
    }
  }

  realOf(port: number): number | undefined {
    return this.pairs.find(([asked]) => asked === port)?.[1];
  }

  askedOf(port: number): number | undefined {
    return this.pairs.find(([, real]) => real === port)?.[0];
  }

  add(asked: number, real: number): void {
    writeFileSync(join(this.folder, `${asked}-${real}`), '');
  }

  remove(asked: number, real: number): void {
    removePath(join(this.folder, `${asked}-${real}`));
  }
}

type Listen = (host: string | null, port: unknown, ...rest: unknown[]) => void;

type WorkerHandle = { getsockname?(name: { port: number }): number };
type GetServer = (
  server: unknown,
  query: unknown,
  done: (error: number, handle?: WorkerHandle) => void,
) => void;

/** A worker takes a handle on another port than it asked for to mean that the port is in use. */
function showAskedPortInWorker(moved: MovedPorts): void {
  const worker = cluster as unknown as { _getServer: GetServer };
  const { _getServer: getServer } = worker;
  worker._getServer = (server, query, done) =>
    getServer(server, query, (error, handle) => {
      const getsockname = handle?.getsockname?.bind(handle);
      if (handle && getsockname)
        handle.getsockname = (name) => {
          const result = getsockname(name);
          name.port = moved.askedOf(name.port) ?? name.port;
          return result;
        };
      done(error, handle);
    });
}

/** A server that asks for a fixed port gets a free one, and still sees the one that it asked for. */
export function movePorts(moved: MovedPorts): void {
  // Every way to listen ends in this method, which binds before it returns.
  const prototype = net.Server.prototype as net.Server & { _listen2: Listen; _handle: unknown };
  const { _listen2: listen, address } = prototype;
  prototype._listen2 = function (host, asked, ...rest) {
    // A cluster's worker already has a handle, for a port that its primary has moved.
    if (typeof asked !== 'number' || asked <= 0 || this._handle)
      return listen.call(this, host, asked, ...rest);
    // A second server meets the first, and so shares its port or fails, as it would have.
    const known = moved.realOf(asked);
    listen.call(this, host, known ?? 0, ...rest);
    if (known || !this._handle) return;
    const { port } = address.call(this) as net.AddressInfo;
    moved.add(asked, port);
    // A library may only be trying the port, for another program to take.
    this.once('close', () => moved.remove(asked, port));
  };
  prototype.address = function () {
    const real = address.call(this);
    return real && typeof real === 'object' ? { ...real, port: moved.askedOf(real.port) ?? real.port } : real;
  };
  if (cluster.isWorker) showAskedPortInWorker(moved);
}
