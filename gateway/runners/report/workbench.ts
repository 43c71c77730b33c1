import type { CheckReport } from '../../api/runners.ts';
import { renderContent, renderReport, type Report } from './page.tsx';
import { recordingOf } from './recording.ts';
import { STYLE } from './style.ts';

/** The report as the workbench shows it inside its own page. */
export function renderForWorkbench(report: Report): CheckReport {
  const found = report.results.filter(({ finding }) => finding);
  return {
    page: renderReport(report),
    body: renderContent(report, {
      screen: (id) => `#open-screen-${id}`,
      finding: (result) => `#open-finding-${found.indexOf(result)}`,
    }),
    style: STYLE,
    findings: found.map(({ finding, ...result }) => ({
      recording: recordingOf({ ...result, finding: finding! }),
      scenario: finding!.scenario,
    })),
  };
}
