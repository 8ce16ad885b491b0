// Many workspaces under one folder, `fleet`.

export function stateWith(...names) {
  const cluster = (name) => ({
    mode: "managed",
    type: "aws_eks_cluster",
    name,
    instances: [
      {
        attributes: { name, endpoint: `https://${name}.invalid`, certificate_authority: [{ data: "Y2E=" }] },
      },
    ],
  });
  const filler = (_, index) => ({
    mode: "managed",
    type: "aws_subnet",
    name: `subnet_${index}`,
    instances: [{ attributes: { id: `subnet-${index}`, policy: "x".repeat(1000) } }],
  });
  const resources = [...Array.from({ length: 100 }, filler), ...names.map(cluster)];
  return JSON.stringify({ version: 4, resources }, null, 2);
}

/** Workspaces that each hold a cluster. Returns their state files. */
export function workspaces(world, count) {
  const write = (_, index) =>
    world.write(
      `fleet/team-${index % 20}/terraform.tfstate.d/w${index}/terraform.tfstate`,
      stateWith(`c${index}`),
    );
  return Promise.all(Array.from({ length: count }, write));
}
