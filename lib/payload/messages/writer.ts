export type { Writer } from "./words";
