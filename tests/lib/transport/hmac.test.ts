import { createHmac } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { prepareHmac } from "@/lib/transport/http/signature";

const signed = fc.tuple(fc.string({ unit: "binary" }), fc.uint8Array({ maxLength: 2000, size: "max" }));

test.each(["sha256", "sha512"])("%s signs as OpenSSL does, with keys below, at and above its block", (algorithm) => {
  const keys = fc
    .constantFrom(1, 32, 63, 64, 65, 127, 128, 129, 300)
    .chain((n) => fc.uint8Array({ minLength: n, maxLength: n }));
  const property = fc.property(keys, fc.array(signed, { minLength: 2 }), (key, messages) => {
    const hmac = prepareHmac(algorithm, Buffer.from(key));
    for (const [prefix, body] of messages) {
      const expected = createHmac(algorithm, key).update(prefix).update(body).digest("hex");
      expect(hmac(prefix, Buffer.from(body), "hex")).toBe(expected);
    }
  });
  fc.assert(property, { seed: 2104 });
});
