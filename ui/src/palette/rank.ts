type Candidate = { title: string; detail?: string };

/** The candidates that match every word of `query`, best first; equals keep their order. */
export function rank<T extends Candidate>(candidates: T[], query: string): T[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  return candidates
    .map((candidate) => ({ candidate, cost: words.reduce((sum, word) => sum + cost(candidate, word), 0) }))
    .filter(({ cost }) => Number.isFinite(cost))
    .sort((a, b) => a.cost - b.cost)
    .map(({ candidate }) => candidate);
}

function cost(candidate: Candidate, word: string) {
  const title = candidate.title.toLowerCase();
  if (title === word) return 0;
  if (title.startsWith(word)) return 1;
  if (title.split(/[\s\-_/:.]/).some((part) => part.startsWith(word))) return 2;
  if (title.includes(word)) return 3;
  if (candidate.detail?.toLowerCase().includes(word)) return 4;
  return isSubsequence(word, title) ? 5 : Number.POSITIVE_INFINITY;
}

function isSubsequence(word: string, text: string) {
  let from = 0;
  for (const letter of word) {
    from = text.indexOf(letter, from) + 1;
    if (from === 0) return false;
  }
  return true;
}
