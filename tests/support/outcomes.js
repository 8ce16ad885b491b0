import assert from "node:assert/strict";

/** Demands a failure that prints no result and matches each pattern on standard error, which it returns. */
export async function fails(running, ...patterns) {
  const { code, stdout, stderr } = await running;
  assert.deepEqual(
    { code, stdout },
    { code: 1, stdout: "" },
    `It did not fail (${code}):\n${stdout}${stderr}`,
  );
  for (const pattern of patterns) assert.match(stderr, pattern);
  return stderr;
}

/** The named fields of each row. */
export function pick(rows, ...fields) {
  return rows.map((row) => Object.fromEntries(fields.map((field) => [field, row[field]])));
}
