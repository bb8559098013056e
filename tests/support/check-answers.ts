import { expect } from "vitest";
import { routes } from "@/server/api/routes";

// Importing this makes a test fail when a route answers with anything but what OpenAPI promises for it.
for (const route of routes) {
  const { handle, result, resultType } = route;
  route.handle = async (call) => {
    const answer = await handle(call);
    if (route.status === 204 || (resultType && resultType !== "application/json")) return answer;
    const sent = JSON.parse(resultType ? answer : JSON.stringify(answer));
    const declared = result.safeParse(sent);
    const where = `the answer of ${route.method} ${route.path}, against its result schema`;
    if (!declared.success) expect.soft(declared.error.issues, where).toEqual([]);
    // Parsing drops the members that the schema does not declare.
    else if (JSON.stringify(declared.data).length !== JSON.stringify(sent).length)
      expect.soft(sent, where).toEqual(declared.data);
    return answer;
  };
}
