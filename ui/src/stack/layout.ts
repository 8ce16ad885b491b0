type Step = { id: string; needs: string[]; depth: number };
export type Cell = { id: string; column: number; row: number };

/**
 * Puts each step in the column of its depth, near the steps that it needs. A line that passes a column keeps its row
 * there free, so it never runs behind a step. Steps come after their needs.
 */
export function layOut(steps: Step[]) {
  const reached = new Map<string, Set<string>>();
  const direct = new Map<string, string[]>();
  for (const { id, needs } of steps) {
    const implied = new Set(needs.flatMap((need) => [...(reached.get(need) ?? [])]));
    reached.set(id, new Set([...needs, ...implied]));
    direct.set(
      id,
      needs.filter((need) => !implied.has(need)),
    );
  }

  const cells = new Map<string, Cell>();
  const needsOf = (step: Step) => (direct.get(step.id) ?? []).flatMap((need) => cells.get(need) ?? []);
  const isNeeded = new Set(steps.flatMap((step) => step.needs));
  const wish = (step: Step) => Math.min(...needsOf(step).map(({ row }) => row), steps.length);
  for (let column = 0; steps.some(({ depth }) => depth === column); column++) {
    const taken = new Set(
      steps.filter(({ depth }) => depth > column).flatMap((step) => needsOf(step).map(({ row }) => row)),
    );
    const here = steps.filter(({ depth }) => depth === column);
    here.sort((a, b) => wish(a) - wish(b) || Number(isNeeded.has(b.id)) - Number(isNeeded.has(a.id)));
    for (const step of here) {
      let row = column === 0 ? 0 : wish(step);
      while (taken.has(row)) row++;
      taken.add(row);
      cells.set(step.id, { id: step.id, column, row });
    }
  }
  const lines = steps.flatMap((step) => {
    const to = cells.get(step.id);
    return to ? needsOf(step).map((from) => ({ from, to })) : [];
  });
  return { cells, lines };
}
