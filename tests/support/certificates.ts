import { execFileSync } from "node:child_process";
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export function newKey(type = "ec", options = { namedCurve: "P-256" }) {
  const { privateKey, publicKey } = generateKeyPairSync(type, options);
  return { publicKey, pem: (form = "pkcs8") => privateKey.export({ type: form, format: "pem" }) };
}

/** A private CA, made by openssl in a folder. `issue` gives `{ cert, key }`. */
export function makeCaIn(dir) {
  const openssl = (command, input?) =>
    execFileSync("openssl", command.split(" "), { cwd: dir, input, stdio: "pipe", encoding: "utf8" });
  writeFileSync(join(dir, "ca.key"), newKey().pem());
  writeFileSync(join(dir, "ca.cnf"), "[req]\ndistinguished_name=dn\n[dn]\n[ca]\nbasicConstraints=critical,CA:true\n");
  openssl(`req -x509 -config ca.cnf -extensions ca -key ca.key -subj /CN=${randomUUID()} -days 2 -out ca.pem`);
  return {
    pem: readFileSync(join(dir, "ca.pem"), "utf8"),
    issue({ name = "receiver", hosts = "IP:127.0.0.1", days = 2 } = {}) {
      const key = newKey().pem();
      writeFileSync(join(dir, "leaf.key"), key);
      writeFileSync(join(dir, "leaf.cnf"), `subjectAltName=${hosts}\n`);
      const request = openssl(`req -new -config ca.cnf -key leaf.key -subj /CN=${name}`);
      const sign = `x509 -req -CA ca.pem -CAkey ca.key -CAcreateserial -days ${days} -extfile leaf.cnf`;
      return { cert: openssl(sign, request), key };
    },
  };
}
