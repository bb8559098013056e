import { expect, test } from "vitest";
import { destinationOf } from "@/components/sign-in/destination";

test("leads back to the page that was asked for", () => {
  expect(destinationOf("/config?scope=pair%3Aa")).toBe("/config?scope=pair%3Aa");
});

test.each([
  undefined,
  ["/a", "/b"],
  "https://other.test/",
  "//other.test",
  "/\\other.test",
  "/.//other.test",
  "javascript:1",
])("leads home from %j", (next) => expect(destinationOf(next)).toBe("/"));
