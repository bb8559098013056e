const MIB = 1024 * 1024;

export const MAX_REQUEST_BYTES = 8 * MIB;
/** Of all the requests that one web process is reading or storing. */
export const MAX_BYTES_IN_FLIGHT = 32 * MIB;
export const MAX_EVENTS = 1000;
/** The event's own object is level 1. */
export const MAX_NESTING = 64;
