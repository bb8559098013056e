import { expect, test } from "vitest";
import { withNames } from "@/components/config/scopes";

test("a sentence gets names for its scopes, also where one scope starts another", () => {
  const scopes = [
    { scope: "pair:1", label: "$& One" },
    { scope: "pair:12", label: "Twelve" },
  ];
  expect(withNames("pair:12 and pair:1.", scopes)).toBe("pair Twelve and pair $& One.");
});
