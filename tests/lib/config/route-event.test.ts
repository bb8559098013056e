import { expect, test } from "vitest";
import { routeEvent } from "@/lib/config/route-event";
import { configurationFromToml } from "@/lib/config-edit/toml/import";
import { EXAMPLE_EVENTS, EXAMPLE_TOML } from "@/tests/support/examples";
import { ACCOUNT, configurationOf, target, WORK } from "../../support/levels";

const NOBODY = { pair: null, account: null };

test("the sample events reach exactly the targets that want them", () => {
  const configuration = configurationFromToml(EXAMPLE_TOML);
  const got = {};
  for (const [index, line] of EXAMPLE_EVENTS.entries()) {
    const { event, scope } = JSON.parse(line);
    const subject = { pair: scope.pair_id ?? null, account: scope.account?.email ? scope.account : null };
    for (const { name, include_paths } of routeEvent(configuration, event, subject).targets) {
      got[name] = [...(got[name] ?? []), include_paths ? index + 1 : `${index + 1} without paths`];
    }
  }
  expect(got).toEqual({
    "ops-bus": [2, 3, 4, 9],
    "home-assistant": [2, "5 without paths", 9],
    compliance: [3, 8],
    "photo-indexer": [6],
  });
});

test("an event about an unnamed pair loses its paths only where a level below its own guards them", () => {
  const other = { provider: "gdrive", email: "other@example.com" };
  const configuration = configurationOf(
    { global: { targets: [target({ events: ["*"] })] }, "pair:a": { defaults: { include_paths: false } } },
    { accounts: [WORK, other] },
  );
  const paths = (type, subject) => routeEvent(configuration, type, { ...NOBODY, ...subject }).targets[0].include_paths;
  expect(paths("conflict.detected", {})).toBe(false);
  expect(paths("conflict.detected", { account: WORK })).toBe(false);
  expect(paths("conflict.detected", { account: other })).toBe(true);
  expect(paths("conflict.detected", { pair: "b" })).toBe(true);
  expect(paths("order.created", {})).toBe(true);
  expect(routeEvent(configuration, "conflict.detected", NOBODY).notes).toEqual([
    expect.stringMatching(/producer named no pair.*pair:a/),
  ]);
});

test("a known pair stays under its own account, and an unknown one goes under the event's", () => {
  const configuration = configurationOf({ [ACCOUNT]: { targets: [target({ define: true })] } });
  const route = (pair, email) => routeEvent(configuration, "sync.failed", { pair, account: { ...WORK, email } });
  expect(route("a", "other@example.com")).toMatchObject({ account: WORK, targets: [{ name: "bus" }] });
  expect(route("new", "WORK@example.com")).toMatchObject({ account: WORK, targets: [{ name: "bus" }] });
  expect(route("new", "Other@example.com")).toMatchObject({ account: { email: "other@example.com" }, targets: [] });
});

test("each target that passes an event over says why", () => {
  const targets = [
    target({ name: "off", enabled: false }),
    target({ name: "other" }),
    target({ name: "all", events: ["*"], events_remove: ["file.moved"] }),
  ];
  const reasons = (type) =>
    routeEvent(configurationOf({ global: { targets } }), type, NOBODY).passed_over.map(({ reason }) => reason);
  expect(reasons("file.moved")).toEqual([
    "disabled at global",
    "file.moved is not among its events at global",
    "file.moved is excluded from its events at global",
  ]);
  expect(reasons("tierhook.target.down")[2]).toMatch(/does not cover Tierhook's own/);
});

test("a pair with no account on record takes the event's only until a person configures it", () => {
  const pairs = [
    { uid: "seen", account_id: "", discovered: true },
    { uid: "made", account_id: "" },
  ];
  const configuration = configurationOf({ [ACCOUNT]: { targets: [target({ define: true })] } }, { pairs });
  const routes = pairs.map(({ uid }) => routeEvent(configuration, "sync.failed", { pair: uid, account: WORK }));
  expect(routes.map(({ targets }) => targets.length)).toEqual([1, 0]);
});

test("an email without a provider means the one account that has it", () => {
  const configuration = configurationOf({ [ACCOUNT]: { targets: [target({ define: true })] } });
  const route = (provider) => routeEvent(configuration, "sync.failed", { pair: null, account: { ...WORK, provider } });
  expect(route("")).toMatchObject({ account: WORK, targets: [{ name: "bus" }] });
  expect(route("box").targets).toEqual([]);
});
