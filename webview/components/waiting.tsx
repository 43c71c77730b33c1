import { useEffect, useState } from 'preact/hooks';
import type { Outgoing } from '../protocol.ts';

/** A gateway that is well answers sooner, so nothing flickers. */
const PATIENCE_MS = 1000;

/** Says that the gateway is slow to answer, and shows what the user has sent meanwhile. */
export function Waiting({ entries }: { entries: Outgoing[] }) {
  const [isLate, setLate] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setLate(true), PATIENCE_MS);
    return () => clearTimeout(timer);
  }, []);
  if (!isLate) return null;
  return (
    <div class="outbox" role="status" aria-label="Waiting for the gateway">
      <strong>Waiting for the gateway</strong>
      {entries.map(({ text }, index) => (
        <p key={index} dir="auto">
          {text}
        </p>
      ))}
    </div>
  );
}
