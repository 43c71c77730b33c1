import type { CheckEvent } from '../check/report.ts';
import type { Report } from './page.tsx';

export const emptyReport = (): Report => ({
  results: [],
  maps: [],
  unjudged: [],
  notSimulated: [],
  notAllowed: [],
});

/** Builds up the report on one bot and platform from the events of its check. */
export function collect(report: Report, event: CheckEvent): void {
  if (event.type === 'not-simulated') report.notSimulated.push(event);
  if (event.type === 'not-allowed') report.notAllowed.push(event);
  if (event.type === 'not-judged') report.unjudged.push(event);
  if (event.type === 'explored') report.maps.push(event.map);
  if (event.type !== 'drill-ended') return;
  // A finding takes the place of its drill's earlier pass.
  report.results = report.results.filter(({ id, finding }) => finding || id !== event.result.id);
  report.results.push(event.result);
}
