import type { Kind } from "./kind";
import { generic } from "./kinds/generic";

const LIST = { generic };

export type KindName = keyof typeof LIST;

/** Every kind of source. REST, OpenAPI, the page and the manual's table follow from this. */
export const KINDS: Record<KindName, Kind> = LIST;
export const KIND_NAMES = Object.keys(LIST) as [KindName, ...KindName[]];
