import { expect, test } from "vitest";
import { changedFields, rebase, resetting, toDraft, toEntry } from "@/components/target-form/draft";
import { plainWords } from "@/lib/base/validate";
import { targetSchema } from "@/lib/config/fields";

test("what was read is saved as it was, false and 0 included", () => {
  const entry = {
    name: "bus",
    url: "http://nas/hook?a=%2F",
    events: [],
    fields_remove: ["signature", "when"],
    enabled: false,
    breaker_threshold: 0,
    headers: { "X-Empty": "" },
    auth: { mode: "jwt", algorithm: "HS256", key: null, key_set: true, extra_claims: { roles: ["a"] } },
    batch: { max_events: 5, max_wait_seconds: 0 },
  };
  expect(toEntry(toDraft(entry))).toEqual(entry);
});

test("empty boxes and rows are left out, and typed numbers and claims are read", () => {
  const draft = {
    name: " bus ",
    when: " ",
    max_attempts: "",
    timeout_seconds: "0.5",
    events_add: [],
    headers: [["", ""]],
    signature: "",
    auth: { mode: "jwt", issuer: "", ttl_seconds: "60", extra_claims: '{"a":1}', key: "007" },
  };
  expect(toEntry(draft)).toEqual({
    name: "bus",
    timeout_seconds: 0.5,
    auth: { mode: "jwt", ttl_seconds: 60, extra_claims: { a: 1 }, key: "007" },
  });
});

test("what cannot be read goes as typed, so that it is refused and not lost", () => {
  const draft = { max_attempts: "many", auth: { mode: "jwt", extra_claims: "{", key_env: "" } };
  expect(toEntry(draft)).toEqual(draft);
});

test("a number typed again is no change", () => {
  expect(changedFields({ max_attempts: 3 }, { max_attempts: "3", when: "" })).toEqual([]);
});

test("after a conflict, only the fields changed here go over the other save", () => {
  const original = { url: "http://a", max_attempts: 3, when: "x" };
  const mine = { url: "http://a", max_attempts: "4" };
  const theirs = { url: "http://b", max_attempts: 9, when: "x", ordered: true };
  expect(toEntry(rebase(original, mine, theirs))).toEqual({ url: "http://b", max_attempts: 4, ordered: true });
});

test("a space in the box of a stored secret keeps the secret", () => {
  const auth = { mode: "bearer", token: null, token_set: true };
  expect(toEntry({ auth: { ...auth, token: " " } })).toEqual({ auth });
});

test("Reset beside a URL on another host takes along what was said for that host", () => {
  const forHost = { auth: { mode: "none" }, fields_remove: ["signature"], headers_remove: ["X-Key"] };
  const reset = (url, inherited) => {
    const draft = toDraft({ url, max_attempts: 3, ...forHost });
    return toEntry({ ...draft, ...resetting("url", draft, inherited) });
  };
  expect(reset("http://other/hook", "http://first/hook")).toEqual({ max_attempts: 3 });
  expect(reset("mqtt://other/topic", "mqtt://first/topic")).toEqual({ max_attempts: 3 });
  expect(reset("http://first/other", "http://first/hook")).toEqual({ max_attempts: 3, ...forHost });
});

test("a limit on a length of time is given in days as well as in seconds", () => {
  const entry = { name: "phone", max_attempts: 1e7, max_age_seconds: 400 * 86_400, timeout_seconds: 0 };
  const { issues } = targetSchema.safeParse(entry, { error: plainWords }).error;
  expect(issues.map(({ message }) => message)).toEqual([
    "Use at least 0.001 s.",
    "Use at most 1000000.",
    "Use at most 365 days (31536000 s).",
  ]);
});
