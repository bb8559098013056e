import { afterAll, inject } from "vitest";
import { dropDatabases } from "./database";

afterAll(() => dropDatabases(inject("clusterUrl")));
