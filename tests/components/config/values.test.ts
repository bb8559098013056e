import { expect, test } from "vitest";
import { describeValue } from "@/components/config/values";

test("tells an account's email from a target's", () => {
  expect(describeValue("email", "work@example.com")).toBe("work@example.com");
  expect(describeValue("email", { from: "nas@example.com", to: ["me@example.com"] })).toBe(
    "From nas@example.com to me@example.com",
  );
});
