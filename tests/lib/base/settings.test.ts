import { isAbsolute } from "node:path";
import { expect, test } from "vitest";
import { readSettings, SETTING_NAMES } from "@/lib/base/settings";

test("an empty variable is the same as an unset one", () => {
  expect(readSettings(Object.fromEntries(SETTING_NAMES.map((name) => [name, ""])))).toEqual(readSettings({}));
});

test("reads numbers, lists, switches and paths", () => {
  const settings = readSettings({
    PORT: "8080",
    TIERHOOK_EGRESS_CIDRS: "10.0.0.0/8, fd00::/8",
    TIERHOOK_REQUIRE_HTTPS: "1",
    TIERHOOK_DATA_DIR: "data",
  });
  expect(settings).toMatchObject({
    PORT: 8080,
    TIERHOOK_EGRESS_CIDRS: ["10.0.0.0/8", "fd00::/8"],
    TIERHOOK_REQUIRE_HTTPS: true,
  });
  expect(isAbsolute(settings.TIERHOOK_DATA_DIR)).toBe(true);
});

test.each([
  ["PORT", "http", /whole number/],
  ["PORT", "70000", /65535/],
  ["DATABASE_URL", "mysql://nas/db", /postgresql:/],
  ["TIERHOOK_SECRET_KEY", "c2hvcnQ=", /32 bytes/],
  ["TIERHOOK_ADMIN_TOKEN", "short", /24 characters/],
  ["TIERHOOK_ADMIN_TOKEN", "a token with spaces cannot be sent", /without spaces/],
  ["TIERHOOK_RETENTION_DAYS", "0", /above 0/],
  ["TIERHOOK_RETENTION_DAYS", "forever", /number of days/],
  ["TIERHOOK_EGRESS_CIDRS", "10.0.0.0/8,nas", /"nas"/],
  ["TIERHOOK_EGRESS_HOSTS", "https://nas/hook", /host names/],
  ["TIERHOOK_REQUIRE_HTTPS", "maybe", /true or false/],
  ["TIERHOOK_URL", "nas:3000", /http/],
])("refuses %s=%s by name", (name, value, reason) => {
  expect(() => readSettings({ [name]: value })).toThrow(new RegExp(`^${name} .*${reason.source}`));
});

test("names every bad setting at once, and never a secret's value", () => {
  const read = () => readSettings({ TIERHOOK_SECRET_KEY: "hunter2", TIERHOOK_ADMIN_EMAIL: "me@example.com" });
  expect(read).toThrow(/TIERHOOK_SECRET_KEY .*\nTIERHOOK_ADMIN_PASSWORD must be set/);
  expect(read).not.toThrow(/hunter2/);
});
