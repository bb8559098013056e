import { Validator } from "@seriousme/openapi-schema-validator";
import { expect, test } from "vitest";
import { routes } from "@/server/api/routes";
import { startApp } from "@/tests/support/app";

test("the document is valid OpenAPI 3.1", async () => {
  const validator = new Validator();
  expect(await validator.validate(await (await startApp()).ok("GET", "/api/openapi.json"))).toEqual({ valid: true });
  expect(validator.version).toBe("3.1");
});

test("it has every route once, with its role, its path's parameters and its result", async () => {
  const { paths } = await (await startApp()).ok("GET", "/api/openapi.json");
  for (const { method, path, role, status = 200, result, resultType } of routes) {
    const operation = paths[path][method.toLowerCase()];
    const inPath = operation.parameters?.filter((parameter) => parameter.in === "path") ?? [];
    expect.soft(operation["x-role"]).toBe(role);
    expect
      .soft(
        inPath.map(({ name }) => `{${name}}`),
        path,
      )
      .toEqual(path.match(/\{\w+\}/g) ?? []);
    expect.soft(Boolean(status === 204 || result || resultType), `${method} ${path} declares a result`).toBe(true);
  }
  const operationIds = Object.values(paths).flatMap((item) =>
    Object.values(item).map(({ operationId }) => operationId),
  );
  expect(new Set(operationIds).size).toBe(routes.length);
});

test("a flag in a query is a boolean", async () => {
  const { paths } = await (await startApp()).ok("GET", "/api/openapi.json");
  const flags = Object.values(paths)
    .flatMap((item) => Object.values(item).flatMap(({ parameters = [] }) => parameters))
    .filter(({ name }) => /^(dry_run|rename|remove_dependants|replay|removed|unwanted|at_once)$/.test(name));
  expect(new Set(flags.map(({ name }) => name)).size).toBe(7);
  expect(new Set(flags.map(({ schema }) => schema.type))).toEqual(new Set(["boolean"]));
});
