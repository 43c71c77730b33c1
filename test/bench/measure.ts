export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** How many milliseconds the work takes. */
export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/**
 * Gives each contestant's samples. They take turns, starting with another each round, so that a change in
 * the machine's load weighs on all alike. A contestant gives one sample or a list of them.
 */
export async function interleave(contestants, { rounds, warmUps = 1 }) {
  const names = Object.keys(contestants);
  const samples = Object.fromEntries(names.map((name) => [name, []]));
  for (let round = 0; round < warmUps + rounds; round++) {
    for (const turn of names.keys()) {
      const name = names[(round + turn) % names.length];
      const sample = await contestants[name]();
      if (round >= warmUps) samples[name].push(...[sample].flat());
    }
  }
  return samples;
}

export const mediansOf = (samples) =>
  Object.fromEntries(Object.entries(samples).map(([name, values]) => [name, median(values)]));

const rounded = (value) => (value >= 100 ? Math.round(value) : Number(value.toPrecision(3)));

/** Prints rows of `[what, value, unit, target?]`. A target is the greatest value that meets it. */
export function report(rows) {
  const width = Math.max(...rows.map(([what]) => what.length));
  for (const [what, value, unit, target] of rows) {
    const verdict = target === undefined ? '' : `target ${target}: ${value <= target ? 'met' : 'MISSED'}`;
    console.log(
      `      ${what.padEnd(width)} ${String(rounded(value)).padStart(7)} ${unit.padEnd(3)} ${verdict}`.trimEnd(),
    );
  }
}
