export { storeWatches } from "./watches";
