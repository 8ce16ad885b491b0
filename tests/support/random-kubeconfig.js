/** Names that YAML, a shell or a command line could take for something else. */
export const NAMES = [
  ...["dev", "prod-eu", "no", "123", "1e3", "null", "~", "0755", "2024-01-01", "港 🚢", "it's", 'say "hi"'],
  ...[
    "arn:aws:eks:eu-west-1:1:cluster/shop",
    "admin@kind",
    "a: b",
    "a #b",
    "*star",
    "[x]",
    "a,b",
    "--flag",
    "C:\\k",
  ],
];

/** A small generator that gives the same choices for the same seed. */
export class Random {
  #state;

  constructor(seed) {
    this.#state = Math.imul(seed, 2654435761) >>> 0;
  }

  below(limit) {
    this.#state = (Math.imul(this.#state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.#state / 2 ** 32) * limit);
  }

  choose(items) {
    return items[this.below(items.length)];
  }

  shuffle(items) {
    const rest = [...items];
    return items.map(() => rest.splice(this.below(rest.length), 1)[0]);
  }
}

/** The text of a kubeconfig, in one of the styles that people and tools write. */
export function randomKubeconfig(random) {
  const someNames = () => random.shuffle(NAMES).slice(0, 2 + random.below(3));
  const [clusters, users, contexts] = [someNames(), someNames(), someNames()];
  const context = () => ({
    cluster: random.choose(clusters),
    user: random.choose(users),
    ...random.choose([{}, { namespace: "shop" }, { namespace: "007" }]),
  });
  const plugin = {
    exec: { apiVersion: "client.authentication.k8s.io/v1beta1", command: "login", args: ["-x", "1"] },
  };
  const fields = {
    apiVersion: "v1",
    kind: "Config",
    ...random.choose([{}, { "current-context": "" }, { "current-context": contexts[0] }]),
    clusters: clusters.map((name) => ({
      name,
      cluster: { server: `https://c${random.below(1000)}.invalid` },
    })),
    contexts: contexts.map((name) => ({ name, context: context() })),
    users: users.map((name) => ({
      name,
      user: random.choose([{ token: `t${random.below(1000)}` }, plugin]),
    })),
  };
  const config = Object.fromEntries(random.shuffle(Object.entries(fields)));
  const text =
    random.below(4) === 0 ? JSON.stringify(config, null, random.choose([0, 2, 4])) : yaml(config, random);
  return (text + random.choose(["\n", "\n", ""])).replaceAll("\n", random.choose(["\n", "\r\n"]));
}

/** Comments stand between the entries, so that each must outlive any edit. */
function yaml(config, random) {
  const step = " ".repeat(random.choose([2, 4]));
  const listIndent = random.choose(["", step]);
  let comments = 0;
  const comment = () => `# note ${comments++}: it's - [kept]`;
  const scalar = (text) => {
    const quoted = [JSON.stringify(text), `'${text.replaceAll("'", "''")}'`];
    return random.choose(/^(?!no$|null$)[a-z][\w@:/.-]*$/.test(text) ? [text, text, ...quoted] : quoted);
  };
  const flow = (value) => JSON.stringify(value).replaceAll(/"([a-zA-Z]+)":/g, "$1: ");
  const map = (object) =>
    random.shuffle(Object.entries(object)).flatMap(([key, value]) => {
      if (typeof value === "string") return `${key}: ${scalar(value)}`;
      if (Array.isArray(value) || random.below(4) === 0) return `${key}: ${flow(value)}`;
      return [`${key}:`, ...map(value).map((line) => step + line)];
    });
  const item = (entry) => {
    const lines = random.below(5) === 0 ? [flow(entry)] : map(entry);
    const before = random.choose([[], [], [""], [comment()]]);
    return [...before, ...lines.map((line, index) => `${listIndent}${index === 0 ? "-" : " "} ${line}`)];
  };
  const field = ([key, value]) => {
    const after = random.choose(["", `  ${comment()}`]);
    return Array.isArray(value)
      ? [`${key}:${after}`, ...value.flatMap(item)]
      : `${key}: ${scalar(value)}${after}`;
  };
  return [
    comment(),
    ...random.choose([[], ["---"]]),
    ...Object.entries(config).flatMap(field),
    comment(),
  ].join("\n");
}
