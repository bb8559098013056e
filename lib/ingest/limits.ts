const MIB = 1024 * 1024;

export const MAX_REQUEST_BYTES = 8 * MIB;
/** Of all the requests that one web process is reading or storing. */
export const MAX_BYTES_IN_FLIGHT = 32 * MIB;
/** Bodies up to this size have more room, which larger ones cannot take from them. */
export const SMALL_BODY_BYTES = MIB;
export const ROOM_FOR_SMALL_BODIES = 16 * MIB;
export const MAX_EVENTS = 1000;
/** The event's own object is level 1. */
export const MAX_NESTING = 64;
