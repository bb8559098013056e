export { resolveHost } from "./dial";
