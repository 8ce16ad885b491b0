import { Badge } from "../../components/Status";
import type { DefaultChange } from "../../wire";
import styles from "./Review.module.css";

export function Defaults({ changes }: { changes: DefaultChange[] }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it.
    <section className={styles.defaults} aria-label="Changed defaults" tabIndex={0}>
      <table>
        <thead>
          <tr>
            <th>Setting</th>
            <th>Old default</th>
            <th>New default</th>
            <th>Yours</th>
          </tr>
        </thead>
        <tbody>
          {changes.map(({ path, effect, before, after, yours }) => (
            <tr key={path}>
              <th scope="row">
                <code>{path}</code>
              </th>
              <Cell value={before} />
              <Cell value={after} />
              <td>
                {yours !== null && (
                  <>
                    <code title={yours}>{yours}</code>
                    {effect === "orphaned" ? (
                      <Badge tone="warning">No longer listed</Badge>
                    ) : (
                      <Badge>Stays</Badge>
                    )}
                  </>
                )}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

function Cell({ value }: { value: string | null }) {
  return <td>{value === null ? <span className="muted">None</span> : <code title={value}>{value}</code>}</td>;
}
