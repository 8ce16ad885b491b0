// biome-ignore-all lint/suspicious/noTemplateCurlyInString: they are Fitout's references.
import assert from "node:assert/strict";
import { join } from "node:path";
import { connectAzure, PLANTED, writeAzureState, writeDnsChart } from "./support/azure-state.js";
import { ECHO, writeChart } from "./support/charts.js";
import { fails, journey, json, ok } from "./support/index.js";

const stored = (world, ...release) => json(world.helm("get", "values", ...release, "-o", "json"));

journey("references take their values from state, and other ${…} is the chart's own", async (world) => {
  await connectAzure(world);
  const chart = await writeChart(world, "echo");
  const install = async (text) =>
    world.fitout("install", "echo", chart, "--yes", "-f", await world.write("values.yaml", text));

  await fails(
    install("host: ${tf:output.regoin}"),
    /host: State has no output.regoin/,
    /Use \$\{tf:output.region\}/,
  );
  assert.deepEqual(await json(world.helm("list", "-o", "json")), []);

  const others = "${env:HOME} $${X} $${tf:output.region}";
  await ok(
    install(
      `host: \${cluster:name}.\${tf:azurerm_dns_zone.shop.name}\nports: \${tf:output.ports}\nothers: ${others}`,
    ),
  );
  const wanted = {
    host: "fjord.shop.test",
    ports: [80, 443],
    others: "${env:HOME} $${X} ${tf:output.region}",
  };
  assert.deepEqual(await stored(world, "echo"), wanted);

  await writeAzureState(world, { ports: { value: [8443] } });
  await ok(world.fitout("install", "echo", chart, "--yes"));
  assert.deepEqual(await stored(world, "echo"), wanted);
  assert.match((await world.fitout("release", "drift", "echo")).stdout, /ports.*\$\{tf:output.ports\}/s);
});

journey(
  "a sensitive reference stays masked under any key, in any revision, on any machine",
  async (world) => {
    await connectAzure(world);
    const chart = await writeChart(world, "plain", {
      "templates/map.yaml":
        "apiVersion: v1\nkind: ConfigMap\nmetadata: { name: plain }\ndata: { to: {{ .Values.to }} }",
      "templates/NOTES.txt": "Goes to {{ .Values.to }}",
    });
    const values = await world.write("values.yaml", "to: x-${tf:output.database}");
    const installed = await world.fitout("install", "plain", chart, "--yes", "-f", values);
    assert.deepEqual(await stored(world, "plain"), { to: `x-${PLANTED}` });
    await ok(world.helm("upgrade", "plain", chart, "--reuse-values"));

    const env = { FITOUT_HOME: join(world.home, "colleague") };
    const show = (...args) =>
      ok(world.run(join(process.env.FITOUT_BIN, "fitout"), ["release", ...args], { env }));
    const shown = await Promise.all(["values", "manifest", "notes"].map((view) => show(view, "plain")));
    for (const text of [installed.stdout + installed.stderr, ...shown]) {
      assert.ok(text.includes("••••") && !text.includes(PLANTED), text);
    }
    assert.match(await show("values", "plain", "--reveal"), new RegExp(PLANTED));
    assert.equal((await world.run("grep", ["-r", PLANTED, world.env.FITOUT_HOME])).code, 1);
  },
);

journey("a chart's settings are listed, and a slip or a missing value is named", async (world) => {
  await connectAzure(world);
  const chart = await writeChart(world, "shop", {
    "values.yaml": "# -- How many\nreplicaCount: 1\ntls:\n  enabled: false\n  host: ''\n",
    "templates/echo.yaml": `${ECHO}{{ if .Values.tls.enabled }}# {{ required "Give a name" .Values.tls.host }}{{ end }}`,
  });
  const [first] = await json(world.fitout("values", chart, "--json"));
  assert.deepEqual(
    [first.path, first.type, first.default, first.description],
    [["replicaCount"], "number", 1, "How many"],
  );

  const dryRun = async (text) =>
    world.fitout("install", "shop", chart, "--dry-run", "-f", await world.write("values.yaml", text));
  assert.match(await ok(dryRun("replicas: 2")), /replicas: .*Did you mean replicaCount\?/);
  await fails(dryRun("tls: { enabled: true }"), /Give a name/, /the value tls\.host/);
});

journey(
  "a recipe fills an add-on in, asks between zones, and knows whom its identity trusts",
  async (world) => {
    await connectAzure(world);
    const chart = await writeDnsChart(world);
    await fails(
      world.fitout("values", chart, "--recipe"),
      /DNS zone: state has several/,
      /azurerm_dns_zone.blog/,
    );
    const filled = await ok(world.fitout("values", chart, "--recipe", "--choose", "azurerm_dns_zone.blog"));
    const install = ["install", "dns", chart, "-f", await world.write("values.yaml", filled)];

    assert.match(
      await ok(world.fitout(...install, "--dry-run")),
      /trusts the service account dns\/external-dns/,
    );
    const { stderr, code } = await world.fitout(...install, "-n", "dns", "--yes");
    assert.deepEqual([code, /trusts/.test(stderr)], [0, false], stderr);
    const { domainFilters, serviceAccount, txtOwnerId } = await stored(world, "dns", "-n", "dns");
    assert.deepEqual([domainFilters, txtOwnerId], [["blog.test"], "fjord"]);
    assert.deepEqual(serviceAccount.annotations, { "azure.workload.identity/client-id": "client-of-dns" });
  },
);

journey("random values reach a chart exactly as with helm -f", async (world) => {
  let seed = 6;
  const random = (below) => {
    seed = (seed * 48271) % 2147483647;
    return seed % below;
  };
  const any = (choices) => choices[random(choices.length)];
  const plain =
    "y No off ~ null 0755 089 0x1F 1_000 1.10 1e3 -0 .5 1000000 9007199254740993 12:30 2024-01-01 é港 a#b $x".split(
      " ",
    );
  const quoted = [
    "\\n",
    "\\t",
    "\\u0085",
    "\\u2028",
    "\\x7f",
    "😀",
    "/",
    "\\\\",
    '\\"',
    "'",
    " ",
    "no",
    "${A}",
    "$${",
    "{{ x }}",
    ": ",
  ];
  const scalar = () =>
    random(2) ? any(plain) : `"${Array.from({ length: random(4) }, () => any(quoted)).join("")}"`;
  const many = (item) => Array.from({ length: random(4) }, item).join(", ");
  const value = (depth) => {
    const kind = depth > 0 ? random(4) : 0;
    if (kind < 2) return scalar();
    if (kind === 2) return `[${many(() => value(depth - 1))}]`;
    return `{${many(() => `${any(["a", "b", "y", "1", '"c.d"'])}: ${value(depth - 1)}`)}}`;
  };
  const document = () => Array.from({ length: 400 }, (_, index) => `k${index}: ${value(3)}\n`).join("");

  await connectAzure(world);
  // Go's own printing tells an integer from a float, which JSON does not.
  const template = ECHO.replace("toJson .Values", 'printf "%#v" .Values');
  const chart = await writeChart(world, "echo", {
    "values.yaml": document(),
    "templates/echo.yaml": template,
  });
  const files = [await world.write("a.yaml", document()), await world.write("b.yaml", document())].flatMap(
    (file) => ["-f", file],
  );
  await ok(world.helm("install", "theirs", chart, ...files));
  await ok(world.fitout("install", "ours", chart, "--yes", ...files));
  const seen = async (name) => {
    const { binaryData } = await json(world.kubectl("get", "configmap", name, "-o", "json"));
    return Buffer.from(binaryData.values, "base64").toString().split(', "k');
  };
  assert.deepEqual(await seen("ours"), await seen("theirs"));
});
