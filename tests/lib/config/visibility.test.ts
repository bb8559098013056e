import { expect, test } from "vitest";
import { z } from "zod";
import { defaultsSchema, targetSchema } from "@/lib/config/fields";
import { maskBlock, maskMembers, maskTarget } from "@/lib/config/mask";
import { open } from "@/lib/config/visibility";
import { unloggable } from "@/lib/routing/scrub-configuration";

test("a new field or member with no word on it is for admins only, and is kept from the log", () => {
  const schema = targetSchema.extend({
    pin: z.string().optional(),
    chat: z.int().optional(),
    mail: open(z.object({ from: open(z.string()), to: z.array(z.string()) })).optional(),
  });
  const target = { name: "a", pin: "private-1", chat: 7, mail: { from: "me", to: ["private-2"] } };
  for (const role of ["viewer", "operator"]) {
    expect(maskMembers(schema.shape, target, role)).toEqual({ name: "a", pin: "[hidden]", mail: { from: "me" } });
  }
  expect(maskMembers(schema.shape, target, "admin")).toEqual(target);
  expect(unloggable(schema, target)).toEqual(["private-1", 7, "private-2"]);
});

test("the same goes for a new field in a block's defaults", ({ onTestFinished }) => {
  defaultsSchema.shape.pin = z.string().optional();
  onTestFinished(() => delete defaultsSchema.shape.pin);
  const defaults = { pin: "private", max_attempts: 3 };
  expect(maskBlock({ defaults }, "viewer")).toEqual({ defaults: { pin: "[hidden]", max_attempts: 3 } });
});

test("nobody reads a secret, or what Tierhook stores beside it", () => {
  const signature = { scheme: "standard", secret: "new", previous: { secret: "old", until: 1 }, in_file: true };
  const auth = { mode: "oauth2", token_url: "https://id.test/a?b", client_id: "me", client_secret: "private" };
  const masked = { ...auth, client_secret: null, client_secret_set: true };
  expect(maskTarget({ name: "a", signature, auth }, "admin")).toEqual({
    name: "a",
    signature: { scheme: "standard", secret: null, secret_set: true },
    auth: masked,
  });
  expect(maskTarget({ name: "a", auth }, "viewer").auth).toEqual({ ...masked, token_url: "https://id.test" });
});
