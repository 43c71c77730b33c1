import { posix } from 'node:path';
import { z } from 'zod';
import { asWord, best, isPlainPath, type Detection, type Project } from './project.ts';

const CargoToml = z.object({
  package: z.object({ name: z.string(), 'default-run': z.string() }).partial().optional(),
  dependencies: z.record(z.string(), z.unknown()).default({}),
  bin: z.array(z.object({ name: z.string() })).default([]),
});

const isBot = (name: string) => /bot/i.test(name);

export function detectGo(project: Project): Detection {
  const manifest = project.read('go.mod');
  if (!manifest) return { dependencies: [] };
  const withoutVersion = (path: string) => path.replace(/[/.]v\d+$/, '');
  const required = manifest.matchAll(/^[ \t]*(?:require[ \t]+)?"?([\w./-]+)"?[ \t]+v\d/gm);
  const programs = project.sources
    .filter(({ path, text }) => path.endsWith('.go') && isPlainPath(path) && /^func main\(/m.test(text))
    .map(({ path }) => posix.dirname(path));
  const program = best(
    programs,
    (path) => !/example|tools/.test(path),
    (path) => path === '.',
    isBot,
  );
  return {
    name: /^module\s+"?([\w./-]+)/m.exec(manifest)?.[1]?.replace(/\/v\d+$/, ''),
    dependencies: Array.from(required, ([, path = '']) => withoutVersion(path)),
    command: `go run ${program && program !== '.' ? asWord(`./${program}`) : '.'}`,
    origin: 'go.mod',
    isSlow: true,
  };
}

export function detectRust(project: Project): Detection {
  if (!project.has('Cargo.toml')) return { dependencies: [] };
  const { package: own, dependencies, bin } = project.readToml('Cargo.toml', CargoToml);
  const programs = [
    ...(own?.name && project.has('src/main.rs') && bin.length === 0 ? [own.name] : []),
    ...bin.map(({ name }) => name),
    ...project.list('src/bin').map(({ name }) => name.replace(/\.rs$/, '')),
  ].filter((name) => /^[\w-]+$/.test(name));
  // Cargo refuses to choose among several.
  const program = new Set(programs).size > 1 && !own?.['default-run'] && best(programs, isBot);
  return {
    name: own?.name,
    dependencies: Object.keys(dependencies),
    command: program ? `cargo run --bin ${program}` : 'cargo run',
    origin: 'Cargo.toml',
    isSlow: true,
  };
}
