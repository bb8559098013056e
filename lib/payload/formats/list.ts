// Every format, by the name that a target gives it.
export { discord } from "./discord";
export { envelope } from "./envelope";
export { gotify } from "./gotify";
export { ntfy } from "./ntfy";
export { slack } from "./slack";
export { template } from "./template";
