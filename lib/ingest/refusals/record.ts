export { flushTallies as flushRefusals } from "../tallies";
