import { FIELD_LIST } from "./fields";

export * from "./fields";
export const ONLY_FOR = Object.fromEntries(FIELD_LIST.map(({ name, only }) => [name, only]));
