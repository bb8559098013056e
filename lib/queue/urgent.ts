import { CATALOGUE } from "@/lib/events/catalogue/catalogue";
import { levelOf } from "@/lib/events/level";

const TYPES = CATALOGUE.filter(({ type }) => levelOf({ type }) === "urgent").map(({ type }) => `'${type}'`);

/** SQL over `events`: whether `levelOf` gives `urgent`. */
export const IS_URGENT = `(level is not distinct from 'urgent' or type in (${TYPES}))`;
