// Every format, by the name that a target gives it.
export { apprise } from "./apprise";
export { discord } from "./discord";
export { email } from "./email";
export { envelope } from "./envelope";
export { gotify } from "./gotify";
export { matrix } from "./matrix";
export { ntfy } from "./ntfy";
export { pushover } from "./pushover";
export { slack } from "./slack";
export { telegram } from "./telegram";
export { template } from "./template";
