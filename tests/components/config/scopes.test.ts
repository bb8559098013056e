import { expect, test } from "vitest";
import { blockPath, withNames } from "@/components/config/scopes";

test("a block's path holds any uid or email", () => {
  expect(blockPath("pair:a/b:c?d", { dry_run: true })).toBe("/api/pairs/a%2Fb%3Ac%3Fd/webhooks?dry_run=true");
  expect(blockPath("account::a+b:c@nas")).toBe("/api/accounts/webhooks?email=a%2Bb%3Ac%40nas&provider=");
});

test("a sentence gets names for its scopes, also where one scope starts another", () => {
  const scopes = [
    { scope: "pair:1", label: "$& One" },
    { scope: "pair:12", label: "Twelve" },
  ];
  expect(withNames("pair:12 and pair:1.", scopes)).toBe("pair Twelve and pair $& One.");
});
