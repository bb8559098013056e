export { flushTallies } from "../tallies";
