// Holds a bot's network namespace open, and makes sockets in it for the gateway. A socket stays in the namespace
// that it was made in, whichever process it is handed to. The helper ends with its channel to the gateway.
import type { SendHandle } from 'node:child_process';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { connect, createServer, isIPv6 } from 'node:net';

export interface SocketOrder {
  id: number;
  kind: 'server' | 'datagrams' | 'client';
  host?: string;
  port: number;
}

async function answer({ id, kind, host, port }: SocketOrder): Promise<void> {
  const send = (handle?: SendHandle) => new Promise((sent) => process.send?.({ id }, handle, {}, sent));
  try {
    if (kind === 'client') {
      const socket = connect({ host, port }).pause();
      await once(socket, 'connect');
      await send(socket);
    } else {
      const socket =
        kind === 'server'
          ? createServer().listen({ host, port })
          : createSocket(isIPv6(host ?? '') ? 'udp6' : 'udp4').bind(port, host);
      await once(socket, 'listening');
      await send(socket);
      socket.close();
    }
  } catch {
    await send();
  }
}

process.on('message', (order: SocketOrder) => void answer(order));
process.send?.({ id: 0 });
