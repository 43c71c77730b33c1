import type { FastifyInstance } from 'fastify';
import type { BotConfig } from '../config/schema.ts';
import type { FloodLimit } from './faults/flood.ts';
import type { FaultInput } from './faults/schema.ts';
import type { HostRoute, RealHosts } from './hosts.ts';

/** Why a fault could hit nothing, and what to do instead. */
export type Objection = [cause: string, fix: string];

/** What the faults need to know of a service's calls. */
export interface CallRules {
  /** The calls that a bot can make, as faults and the traffic log name them. */
  methods: readonly string[];
  /** What an error says in place of a list of the methods, where they are many. */
  methodsSummary?: string;
  /** The methods that belong to no thread. */
  threadless?: readonly string[];
  /** What the traffic log calls its deliveries, if it makes any. */
  deliveries?: readonly string[];
  /** Whether it reports on each send, in a delivery that is named `status`. */
  sendsStatuses?: boolean;
  floodLimits?: readonly FloodLimit[];
  /** Gives any reason of its own why a fault could not hit that bot. */
  objectTo?(fault: FaultInput, bot: string): Objection | undefined;
}

/** Something that bots call and the gateway answers. A platform is a service that has chats. */
export interface Service extends CallRules {
  id: string;
  hosts: RealHosts;
  /** Which of that bot's calls come to the plugin. */
  routesFor(bot: BotConfig): HostRoute[];
  /** A Fastify plugin, whose handlers pass each call to `serveCall`. */
  plugin(app: FastifyInstance): Promise<void>;
}
